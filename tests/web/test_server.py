"""Who is let in, and the command that starts it all."""

import http.client
import json
import socket
import threading
from urllib.parse import urlsplit

import pytest
from support.browser import serving
from support.running import cli

from stepdown.web import server
from stepdown.web.folder import Folder


@pytest.fixture(scope="module")
def address(bundle, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("work")) as address:
        yield address


def ask(address, path="/api/folder", body=b"{}", method="POST", **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)
    headers = {"Authorization": f"Bearer {parts.fragment.removeprefix('token=')}"} | headers
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read(), response.headers
    finally:
        connection.close()


def test_the_first_line_is_a_loopback_address_that_works(address):
    assert address.startswith("http://127.0.0.1:")
    status, body, _ = ask(address)
    assert (status, json.loads(body)["files"]) == (200, [])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong-é"}, 401),
        ({"Host": "example.test"}, 400),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),  # as through an SSH tunnel
    ],
)
def test_only_the_page_is_answered(address, headers, status):
    assert ask(address, **headers)[0] == status


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/folder", b"{", 400),
        ("/api/folder", b"[" * 100_000, 400),
        ("/api/folder", b"[]", 422),
        ("/api/nothing", b"{}", 422),
        ("/api/seek", b'{"step": 1}', 422),
        ("/api/folder", b" " * (server.MAX_REQUEST_BYTES + 1), 413),
    ],
    ids=["cut short", "nested", "a list", "unknown", "no run", "too large"],
)
def test_a_bad_request_is_refused(address, path, body, status):
    assert ask(address, path, body)[0] == status


def test_the_page_loads_nothing_from_elsewhere_and_cannot_be_framed(address):
    status, _, headers = ask(address, "/", None, "GET")
    assert status == 200
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert ask(address, "/../server.py", None, "GET")[0] == 404


def test_the_browsers_ticket_is_exchanged_once_for_the_token(bundle):
    listener = server.Server(Folder(), 0)
    thread = threading.Thread(target=listener.serve)
    thread.start()
    try:
        ticket = listener.address(listener.ticket)
        assert ask(ticket, "/api/machines")[2]["Stepdown-Token"] == listener.token
        assert ask(ticket, "/api/machines")[0] == 401
    finally:
        listener.stop()
        thread.join()


def test_without_the_bundle_it_says_what_is_missing(monkeypatch, tmp_path):
    monkeypatch.setattr(server, "BUNDLE", tmp_path)
    done = cli("web", cwd=tmp_path)
    assert done.status == 65
    assert "Node.js" in done.err


def test_a_missing_path_or_a_taken_port_is_explained(bundle, tmp_path):
    assert "no file or folder called nothing" in cli("web", "nothing", cwd=tmp_path).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on port" in cli("web", "--port", taken.getsockname()[1], cwd=tmp_path).err


def test_a_plug_ins_exception_is_told_to_the_page_at_its_line(bundle, tmp_path):
    (tmp_path / "more.py").write_text(
        "import stepdown\nstepdown.extend('mips').service(100)(lambda _: 1 // 0)\n"
    )
    (tmp_path / "p.s").write_text("main: li $v0, 100\nsyscall\n")
    asked = {"program": {"files": [{"path": "p.s", "role": "linked"}]}, "view": {"panes": []}}
    with serving("--plugin", "more.py", cwd=tmp_path) as address:
        assert ask(address, "/api/start", json.dumps(asked))[0] == 200
        status, body, _ = ask(address, "/api/move", json.dumps(asked | {"move": "continue"}))
    assert status == 422
    assert body.startswith(b"more.py:2:1: ZeroDivisionError")


def test_it_speaks_no_websocket_whatever_libraries_are_installed(address):
    offer = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    assert ask(address, "/", None, "GET", **offer, **{"Sec-WebSocket-Key": "A" * 22 + "=="})[0] == 200

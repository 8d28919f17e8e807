"""The workbench's limits on folders and pages, from both sides."""

import http.client
import json
from urllib.parse import urlsplit

import pytest
from support.browser import serving

from stepdown.web.folder import Folder


@pytest.mark.parametrize("count", [2000, 2001])
@pytest.mark.parametrize("kind", ["files", "folders"])
def test_the_list_says_when_it_leaves_something_out(kind, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(count - 1):  # the opened folder, or the last file, makes one more
        (tmp_path / f"{number:04}").mkdir() if kind == "folders" else (tmp_path / f"{number:04}.s").touch()
    last = f"{count - 2}/z.s" if kind == "folders" else "z.s"
    (tmp_path / last).touch()
    answer = Folder().describe()
    is_listed = last in [each["path"] for each in answer["files"]]
    assert answer["isComplete"] == is_listed == (count == 2000)


def ask(address, page, method, **parameters):
    parts = urlsplit(address)
    headers = {
        "Authorization": f"Bearer {parts.fragment.removeprefix('token=')}",
        "Stepdown-Session": str(page),
    }
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)
    try:
        connection.request(
            "POST", f"/api/{method}", json.dumps({"view": {"panes": []}, **parameters}), headers
        )
        return connection.getresponse().status
    finally:
        connection.close()


def test_a_ninth_page_ends_the_run_of_the_quietest(bundle, tmp_path):
    program = {"files": [{"path": "p.s", "role": "linked", "text": "main: li $v0, 10\nsyscall\n"}]}
    with serving(tmp_path) as address:
        assert [ask(address, page, "start", program=program) for page in range(8)] == [200] * 8
        assert [ask(address, page, "seek", step=1) for page in reversed(range(8))] == [200] * 8
        assert ask(address, 8, "start", program=program) == 200
        assert [ask(address, page, "seek", step=0) for page in (*range(7), 8, 7)] == [200] * 8 + [422]

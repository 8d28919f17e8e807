"""Send damaged HTTP requests to a workbench that this process serves on a loopback port.

In a request, TOKEN, FOLDER and LENGTH stand for the key, the opened folder and the body's size. They are
filled in after the damage, so that most requests get past the server's first checks.
"""

import contextlib
import http.client
import logging
import os
import socket
import threading
from functools import cached_property
from urllib.parse import urlsplit

from fuzzing.findings import GAVE_UP, Finding
from stepdown.web.folder import Folder
from stepdown.web.server import BUNDLE, LOOPBACK, Server

PATIENCE_SECONDS = 0.05  # the server rightly waits for the rest of a request that has been cut short
# uvicorn refuses a malformed chunk by itself, and then trips over the answer that was already under way.
ANSWERED_TWICE = "can't handle event type Response when role=SERVER"
SOUND_REQUEST = b"POST /api/look HTTP/1.1\nHost: localhost\nAuthorization: Bearer TOKEN\n\n"


class Served(logging.Handler):
    """The server starts with the first request. Whatever it logs is an exception that nothing caught."""

    def __init__(self) -> None:
        super().__init__()
        self._failures: list[BaseException] = []
        self._cleanup = contextlib.ExitStack()
        self._public = {path.read_bytes() for path in BUNDLE.rglob("*") if path.is_file()}

    def emit(self, record: logging.LogRecord) -> None:
        failure = (record.exc_info and record.exc_info[1]) or Finding(record.getMessage())
        if ANSWERED_TWICE not in str(failure):
            self._failures.append(failure)

    def close(self) -> None:
        self._cleanup.close()
        super().close()

    @cached_property
    def _server(self) -> Server:
        server = Server(Folder(), 0)
        logging.getLogger("uvicorn").handlers = logging.getLogger("asyncio").handlers = [self]
        thread = threading.Thread(target=server.serve, daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(server.stop)
        return server

    def ask(self, request: bytes) -> str:
        self._failures.clear()
        try:
            status, body = self._exchange(request, PATIENCE_SECONDS)
        except (OSError, http.client.HTTPException):
            status, body = 0, b""
        self._exchange(SOUND_REQUEST, None)  # it is answered only after whatever the other one started
        if self._failures:
            raise self._failures[0]
        if status >= 500 or (status == 422 and GAVE_UP.search(body.decode(errors="replace"))):
            raise Finding(f"HTTP {status}: {body[:200]!r}")
        if status == 200 and b"TOKEN" not in request and body not in self._public:
            raise Finding("it answers without the key")
        return f"HTTP {status or 'unanswered'}"

    def _exchange(self, request: bytes, seconds: float | None) -> tuple[int, bytes]:
        head, gap, body = request.replace(b"FOLDER", os.getcwdb()).partition(b"\n\n")
        head = head.replace(b"TOKEN", self._server.token.encode()).replace(b"LENGTH", b"%d" % len(body))
        with socket.create_connection((LOOPBACK, urlsplit(self._server.address("")).port), seconds) as line:
            line.sendall((head + gap).replace(b"\n", b"\r\n") + body)
            with http.client.HTTPResponse(line) as response:
                response.begin()
                return response.status, response.read()

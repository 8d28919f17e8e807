"""Carries the page's requests to its workbench over HTTP, and turns everyone else away.

The workbench reads and writes the user's files, so a request has to get past four things:

- The socket is on loopback, so it comes from this computer.
- Its Host is a loopback name, so it is not from a site whose own name has been pointed here.
- Its Origin, if it has one, is the workbench's own, so it is not from another page.
- It has the token made at this start, so it is not from another user of the computer.
"""

from __future__ import annotations

import asyncio
import json
import mimetypes
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from stepdown.web.folder import Folder
from stepdown.web.workbench import RequestFailed, Workbench

BUNDLE = Path(__file__).with_name("static")
LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 16 << 20
MAX_PAGES = 8  # beyond that, the page that has been quiet longest loses its run

HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-cache"),
]


class Server:
    """A browser is started with the `ticket`, as other users can see a command line. It works only once."""

    def __init__(self, folder: Folder, port: int) -> None:
        self.folder = folder
        self.token = secrets.token_urlsafe(24)
        self.ticket = secrets.token_urlsafe(24)
        self._socket = socket.create_server((LOOPBACK, port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._pages: dict[str, Workbench] = {}
        self._worker = ThreadPoolExecutor(1)  # the toolchain runs on one thread at a time
        mimetypes.add_type("text/javascript", ".js")  # which Windows' registry may have as plain text
        application = Starlette(
            routes=[
                Route("/api/{method}", self._request, methods=["POST"]),
                Mount("/", StaticFiles(directory=BUNDLE, html=True)),
            ],
            middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])],
        )
        config = uvicorn.Config(
            application,
            ws="none",  # or any WebSocket library that is installed would parse requests before our checks
            log_level="error",
            headers=HEADERS,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._http = uvicorn.Server(config)

    def address(self, secret: str) -> str:
        return f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/#token={secret}"

    def serve(self) -> None:
        """Until Ctrl-C or `stop`."""
        self._http.run([self._socket])

    def stop(self) -> None:
        self._http.should_exit = True

    async def _request(self, request: Request) -> Response:
        own = f"http://{request.headers['host']}"
        if request.headers.get("origin", own) != own:
            return PlainTextResponse("only the workbench's own page may ask", 403)
        secret, headers = request.headers.get("authorization", "").removeprefix("Bearer ").encode(), {}
        if secrets.compare_digest(secret, self.ticket.encode()):
            self.ticket, headers = self.token, {"Stepdown-Token": self.token}
        elif not secrets.compare_digest(secret, self.token.encode()):
            return PlainTextResponse("open the address that `stepdown web` printed", 401)
        page, method = request.headers.get("stepdown-session", ""), request.path_params["method"]
        if method == "interrupt":
            if workbench := self._pages.get(page):
                workbench.interrupt()
            return Response("null", headers=headers, media_type="application/json")
        body = bytearray()
        try:
            async for piece in request.stream():
                body += piece
                if len(body) > MAX_REQUEST_BYTES:
                    return PlainTextResponse(
                        f"the open files are over {MAX_REQUEST_BYTES >> 20} MiB in all", 413
                    )
        except ClientDisconnect:
            return Response(status_code=400)
        response = await asyncio.wrap_future(self._worker.submit(self._answer, page, method, body))
        response.headers.update(headers)
        return response

    def _answer(self, page: str, method: str, body: bytearray) -> Response:
        self._pages[page] = workbench = self._pages.pop(page, None) or Workbench(self.folder)
        if len(self._pages) > MAX_PAGES:
            self._pages.pop(next(iter(self._pages))).close()
        try:
            parameters = json.loads(body)
        except (ValueError, RecursionError):
            return PlainTextResponse("the request is not JSON", 400)
        try:
            # As ASCII, so that the stand-ins for bytes that are not UTF-8 survive.
            return Response(json.dumps(workbench.answer(method, parameters)), media_type="application/json")
        except RequestFailed as failure:
            return PlainTextResponse(str(failure).encode(errors="replace"), 422)

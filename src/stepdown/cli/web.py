"""`stepdown web`: open the workbench in a browser."""

from __future__ import annotations

import os
import threading
import webbrowser
from contextlib import suppress
from functools import partial

from stepdown import BuildError, Status
from stepdown.cli import report
from stepdown.cli.parser import Parser, checked
from stepdown.machines.settings import parse_number
from stepdown.source.diagnostics import error
from stepdown.source.files import is_inside
from stepdown.toolchain.plugins import load_plugin
from stepdown.web import server
from stepdown.web.folder import Folder

DEFAULT_PORT = 8642

DESCRIPTION = """\
Edit, build, run and debug in a browser, and see a program go all the way down.

The first line of output is the address. It holds a key that is new at each start, and works only on
this computer. The workbench can reach only the folder that you open, or the folder of the file."""

EXAMPLES = """
stepdown web
stepdown web lab3/sort.s
stepdown web lab3 --port 9000 --no-browser
"""


def main(arguments: list[str]) -> int:
    asked = _parser().parse(arguments)
    if not (server.BUNDLE / "main.js").is_file():
        message = "stepdown was installed without the workbench's page, which needs Node.js to build"
        help = "install Node.js 18 or later and install stepdown again, or install a wheel"
        report.failure("no-workbench", message, help)
        return Status.BUILD_FAILED
    for path in asked.plugin:
        load_plugin(path)
    folder = _enter(asked.path)
    listener = _listen(folder, asked.port)
    print(listener.address(listener.token), flush=True)
    report.remark(f"The workbench is open on {os.getcwd()}. Ctrl-C closes it.")
    if not asked.no_browser:
        threading.Thread(
            target=webbrowser.open, args=[listener.address(listener.ticket)], daemon=True
        ).start()
    with suppress(KeyboardInterrupt):
        listener.serve()
    return 0


def _enter(path: str) -> Folder:
    if not os.path.exists(path):
        raise BuildError(error("unreadable-file", f"there is no file or folder called {path}"))
    if os.path.isdir(path):
        os.chdir(path)
        return Folder()
    folder = os.path.dirname(path) or os.curdir
    folder, name = os.path.split(os.path.abspath(path) if is_inside(path, folder) else os.path.realpath(path))
    os.chdir(folder)
    return Folder(name)


def _listen(folder: Folder, port: int | None) -> server.Server:
    """The usual port comes first, as the browser keeps its settings and unsaved edits by address."""
    try:
        return server.Server(folder, DEFAULT_PORT if port is None else port)
    except OSError as problem:
        if port is None:
            return server.Server(folder, 0)
        message = f"cannot listen on port {port}: {os.strerror(problem.errno or 0).lower()}"
        raise BuildError(error("port-taken", message, help="choose another, or leave out --port")) from None


def _parser() -> Parser:
    parser = Parser("web", "[OPTION...] [FILE or FOLDER]", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("path", nargs="?", default=os.curdir, metavar="PATH", help="what to open (default: this folder)")
    add(
        "--port",
        type=checked(partial(parse_number, highest=65535)),
        metavar="N",
        help=f"listen here; 0 is any free port (default: {DEFAULT_PORT} if it is free)",
    )
    add("--no-browser", action="store_true", help="only print the address")
    add("--plugin", action="append", default=[], metavar="FILE.py", help="run this file to extend a machine")
    return parser

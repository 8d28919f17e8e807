"""Finds the command and reports its failures. A command is a module with `main(arguments) -> status`."""

from __future__ import annotations

import sys
from importlib import import_module

from stepdown.source.diagnostics import BuildError
from stepdown.source.render import render

COMMANDS = {
    "run": "run",
    "as": "assemble",
    "cc": "cc",
    "ld": "ld",
    "ar": "ar",
    "dump": "dump",
    "debug": "debug",
    "explain": "explain",
    "diff": "diff",
    "grade": "grade",
    "web": "web",
    "spim": "spim",
    "mars": "mars",
    "lc3as": "lc3as",
    "lc3sim": "lc3sim",
}


def main() -> int:
    try:
        status: int = import_module(f"stepdown.cli.{COMMANDS[sys.argv[1]]}").main(sys.argv[2:])
    except BuildError as failure:
        print(*map(render, failure.diagnostics), sep="\n\n", file=sys.stderr)
        return 65
    return status

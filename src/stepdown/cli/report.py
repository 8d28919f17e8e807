"""What stepdown itself has to say. It all goes to standard error, as text or as lines of JSON."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from stepdown.source.diagnostics import Diagnostic, error

_style = {"form": "text", "colour": "auto"}
_terminal = {"is_mid_line": False}


def configure(form: str = "text", colour: str = "auto") -> None:
    _style.update(form=form, colour=colour)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed when we started
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a listing may hold what the console cannot show


def diagnostics(all: Iterable[Diagnostic]) -> None:
    for each in all:
        diagnostic(each)


def diagnostic(one: Diagnostic) -> None:
    from stepdown.source.render import as_json, render

    if _style["form"] == "json":
        _say_json(as_json(one))
    else:
        _say(render(one, colour=_wants_colour()) + "\n" * bool(one.labels))


def failure(code: str, message: str, help: str = "") -> None:
    diagnostic(error(code, message, help=help))


def remark(text: str, **facts: object) -> None:
    """A line that is no diagnostic, such as a statistic. In JSON it is `facts`, or else a `remark`."""
    if _style["form"] == "json":
        _say_json(facts or {"remark": text})
    else:
        _say(text)


def relay(stream: TextIO, data: bytes) -> None:
    """A guest's output. Where it shares a terminal with ours, what we say next starts its own line."""
    stream.buffer.write(data)
    stream.buffer.flush()
    if data and stream.isatty():
        _terminal["is_mid_line"] = not data.endswith(b"\n")


def flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()


def _say(text: str) -> None:
    is_mid_line, _terminal["is_mid_line"] = _terminal["is_mid_line"] and sys.stderr.isatty(), False
    print("\n" * is_mid_line + text, file=sys.stderr, flush=True)


def _say_json(value: object) -> None:
    import json

    _say(json.dumps(value))


def _wants_colour() -> bool:
    if _style["colour"] != "auto":
        return _style["colour"] == "always"
    # Windows' older console shows the codes themselves; Windows Terminal announces itself.
    is_capable = "WT_SESSION" in os.environ if os.name == "nt" else os.environ.get("TERM") != "dumb"
    return is_capable and not os.environ.get("NO_COLOR") and sys.stderr.isatty()

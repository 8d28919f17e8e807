"""A debugger that runs backwards, as a library. Start with `Session`."""

from stepdown.checker.atlas import Line
from stepdown.debugger.calling import Call, Caller
from stepdown.debugger.checking import Finding
from stepdown.debugger.errors import Refusal
from stepdown.debugger.events import Breakpoint, Change, Event, Hit
from stepdown.debugger.session import Session
from stepdown.debugger.showing import Shown
from stepdown.debugger.stack import Cell, StackFrame

__all__ = [
    "Breakpoint",
    "Call",
    "Caller",
    "Cell",
    "Change",
    "Event",
    "Finding",
    "Hit",
    "Line",
    "Refusal",
    "Session",
    "Shown",
    "StackFrame",
]

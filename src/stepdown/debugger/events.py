"""Breakpoints, and the news that a movement brings back."""

from __future__ import annotations

from typing import Literal

from stepdown.debugger.showing import Shown
from stepdown.debugger.state import Item
from stepdown.debugger.syntax import Node
from stepdown.engine.calls import Frame
from stepdown.engine.stops import Reason as StopReason
from stepdown.source.diagnostics import Diagnostic
from stepdown.tuples import NamedTuple

Trigger = Literal["change", "write", "read", "access"]
Cause = Literal["instruction", "interrupt", "edit"]
Reason = Literal["stepped", "breakpoint", "report", "returned", "start", "running"] | StopReason


class Watch(NamedTuple):
    """A place, and the frame that it was named in. A local counts only while its `owner` is on the stack."""

    item: Item
    trigger: Trigger
    pc: int
    base: int
    depth: int
    owner: Frame | None


class Breakpoint:
    """It stops before the instructions at `addresses`, or after one that triggers its `watch`."""

    def __init__(self, text: str, addresses: tuple[int, ...] = (), watch: Watch | None = None) -> None:
        self.number = 0
        self.text = text
        self.addresses = addresses
        self.watch = watch
        self.condition = ""
        self.test: Node | None = None
        self.is_enabled = True
        self.is_temporary = False
        self.hits = 0
        self.ignore = 0  # so many more hits

    def __repr__(self) -> str:
        return f"Breakpoint({self.number}, {self.text!r})"


class Change(NamedTuple):
    """The instruction at `pc`, which ran after `step` others, made `old` into `new`; or else `cause` did."""

    step: int
    pc: int
    cause: Cause
    old: Shown
    new: Shown


class Hit(NamedTuple):
    """`problem` says why its condition could not be worked out."""

    breakpoint: Breakpoint
    change: Change | None = None
    problem: str = ""


class Event(NamedTuple):
    """Why a movement ended or, if `waiting` or `running`, why it has not.

    `diagnostics` explain a fault or hold the checker's reports. `status` and `message` are those of
    a guest that exited. `value` is what a routine returned.
    """

    reason: Reason
    hits: tuple[Hit, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    value: Shown | None = None
    status: int = 0
    message: str = ""


RUNNING = Event("running")

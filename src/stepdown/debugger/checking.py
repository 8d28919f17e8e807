"""The checker's part in a session. It sees each step once, when the run first comes that way."""

from __future__ import annotations

from bisect import insort
from functools import cached_property
from typing import TYPE_CHECKING

from stepdown.engine.process import Process, Snapshot
from stepdown.engine.stops import Stop
from stepdown.engine.system import System
from stepdown.source.diagnostics import Diagnostic
from stepdown.toolchain.build import Build
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.checker.checker import Checker

CHECKED_STEPS = 5_000_000
FIRST_LOOK = 20_000  # steps before the first look for an endless loop


class Finding(NamedTuple):
    """`step` instructions had run before the one that it is about."""

    step: int
    diagnostic: Diagnostic


class Checking:
    """It has seen the steps before `frontier`. While the session visits those, its state is `parked`."""

    def __init__(self, built: Build, process: Process[System], until: int) -> None:
        self.process = process
        self.until = until
        self.frontier = 0
        self.parked: Snapshot | None = None
        self.is_attached = False
        self.findings: list[Finding] = []
        self.fresh: list[Finding] = []  # not yet told
        self._built = built
        self._is_edited = False
        self._next_look = FIRST_LOOK

    @cached_property
    def checker(self) -> Checker:
        from stepdown.checker.checker import Checker

        return Checker(self._built, self._report)

    @property
    def is_on(self) -> bool:
        return self.frontier < self.until

    def before_run(self) -> None:
        """The process is at the frontier, and has switched to the checker's program."""
        if self.parked:
            self.process.restore(self.parked)
        elif not self.is_attached:
            self.checker.attach(self.process, assume_set=self._is_edited)
        self.parked, self.is_attached = None, True

    def after_run(self, stop: Stop) -> None:
        self.frontier = steps = self.process.steps
        if stop.reason == "fault":
            self.checker.examine(self.process, stop)
        elif stop.reason == "budget" and steps >= self._next_look:
            self.checker.examine(self.process, stop)
            is_endless = any(each.diagnostic.code == "endless-loop" for each in self.findings)
            self._next_look = self.until if is_endless else 2 * steps

    def forget_from(self, step: int) -> None:
        """History has changed, so the checker starts again from here."""
        self.findings = [each for each in self.findings if each.step < step]
        self.frontier, self.parked, self.is_attached, self._is_edited = step, None, False, True
        self._next_look = step + FIRST_LOOK

    def _report(self, step: int, diagnostic: Diagnostic) -> None:
        told = ((each.diagnostic.code, each.diagnostic.span) for each in self.findings)
        if (diagnostic.code, diagnostic.span) not in told:
            insort(self.findings, Finding(step, diagnostic), key=lambda each: each.step)
            self.fresh.append(Finding(step, diagnostic))
            self.process.interrupt()

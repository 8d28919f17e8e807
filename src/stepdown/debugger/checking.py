"""The checker's part in a session. It sees each step once, when the run first comes that way."""

from __future__ import annotations

from bisect import insort
from typing import NamedTuple

from stepdown.engine.process import Process, Snapshot
from stepdown.engine.program import Program
from stepdown.engine.system import System
from stepdown.source.diagnostics import Diagnostic
from stepdown.toolchain.build import Build

CHECKED_STEPS = 5_000_000


class Finding(NamedTuple):
    """`step` instructions had run before the one that it is about."""

    step: int
    diagnostic: Diagnostic


class Checking:
    """While the session visits the past, the state that the checker knows is `parked`."""

    def __init__(self, built: Build, process: Process[System], until: int) -> None:
        self.built = built
        self.process = process
        self.until = until
        self.frontier = 0
        self.parked: Snapshot | None = None
        self.program: Program | None = None
        self.findings: list[Finding] = []
        self.fresh: list[Finding] = []  # not yet told

    def start(self, program: Program) -> Program:
        """Switch the process to a checked version of `program`."""
        self.program = program
        self.process.switch_to(program)
        return program

    def forget_from(self, step: int) -> None:
        """History has changed, so a new checker takes over from here."""
        self.findings = [each for each in self.findings if each.step < step]
        self.frontier, self.parked, self.program = step, None, None

    def _report(self, step: int, diagnostic: Diagnostic) -> None:
        told = ((each.diagnostic.code, each.diagnostic.span) for each in self.findings)
        if (diagnostic.code, diagnostic.span) not in told:
            insort(self.findings, Finding(step, diagnostic), key=lambda each: each.step)
            self.fresh.append(Finding(step, diagnostic))
            self.process.interrupt()

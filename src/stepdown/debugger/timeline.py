"""A run that can be visited at any step.

A run is deterministic given its host's answers, so going back is restoring a checkpoint and running
forward again. Checkpoints are a few hundredths of a second apart, whatever the speed of the code.

An edit is a checkpoint too. It discards the future, and a replay that reaches its step restores it.
"""

from __future__ import annotations

from collections.abc import Generator, Hashable
from functools import cached_property
from time import thread_time

from stepdown.debugger.checking import Checking
from stepdown.debugger.checkpoints import Checkpoints
from stepdown.debugger.controls import Controls
from stepdown.debugger.events import RUNNING, Event
from stepdown.debugger.traps import Goal, Traps
from stepdown.engine.process import Process, Snapshot
from stepdown.engine.program import Program
from stepdown.engine.stops import Stop
from stepdown.engine.system import System

SLICE_SECONDS = 0.015
RUN_PER_SNAPSHOT = 5  # run for so many times as long as the last snapshot took,
LONGEST_REPLAY = 0.06  # but for no more seconds than this, unless snapshots would take over half the time
NEARBY = 2000  # a long replay leaves a checkpoint this far short of its end, for the next step back
MAX_VARIANTS = 6


class Variant:
    """One instrumentation of the program. `code` differs from the program's if the guest changes its code."""

    def __init__(self, program: Program, *, is_checked: bool) -> None:
        self.program = program
        self.is_checked = is_checked
        self.code = program.code
        self.steps_run = 0


class Timeline:
    """`furthest` is the last step of history so far."""

    def __init__(self, process: Process[System], controls: Controls, checking: Checking) -> None:
        self.process = process
        self.controls = controls
        self.checking = checking
        self.furthest = 0
        self._current = self._plain = Variant(process.program, is_checked=False)
        self._variants: dict[tuple[Variant, Hashable], Variant] = {}
        self._unsaved, self._interval = 0.0, SLICE_SECONDS
        self._has_arrived = False
        self.checkpoints = Checkpoints(process.snapshot())

    def run(self, limit: int, traps: Traps | None = None, goal: Goal | None = None) -> Stop | None:
        """Go forward for one slice of time at most, and not beyond step `limit`. Then call `settle`.

        Gives None if nothing but a trap, the limit or the time has stopped it.
        """
        process, checking, start = self.process, self.checking, self.process.steps
        is_checked = checking.frontier <= start < checking.until
        if checking.is_on:
            limit = min(limit, checking.until if is_checked else checking.frontier)
        limit = min(limit, self.checkpoints.next_edit(start) or limit)
        self._use(self._variant(traps, limit - start, is_checked=is_checked))
        if is_checked:
            checking.before_run()
        self._arm(traps, goal)
        began = thread_time()
        try:
            stop = process.run(limit - start, SLICE_SECONDS)
        finally:
            process.pauses_for_system = False
        self._unsaved += thread_time() - began
        self._current.steps_run += process.steps - start
        self._has_arrived |= process.steps > start
        self.furthest = max(self.furthest, process.steps)
        if is_checked:
            checking.after_run(stop)
        return None if stop.reason in ("budget", "paused", "interrupted") else stop

    def _arm(self, traps: Traps | None, goal: Goal | None) -> None:
        process, controls = self.process, self.controls
        process[controls.armed] = traps is not None
        process.pauses_for_system = bool(traps and traps.watches)
        if goal:
            process[controls.ceiling], process[controls.level], process[controls.line] = goal

    @property
    def is_at_edit(self) -> bool:
        """Whether `settle` is about to repeat one."""
        return self._has_arrived and self.checkpoints.next_edit(self.process.steps - 1) == self.process.steps

    def settle(self, stop: Stop | None) -> Stop | None:
        """Finish arriving at a step: take any interrupt that is due, and repeat any edit."""
        process = self.process
        if self.is_at_edit:
            self.restore(self.checkpoints.before(process.steps))
            return None
        self._has_arrived = False
        stop = stop or process.settle()
        if stop is None and self._unsaved >= self._interval:
            self.checkpoint()
        return None if stop is None or stop.reason == "interrupted" else stop

    def checkpoint(self) -> None:
        began = thread_time()
        self.checkpoints.add(self.process.snapshot())
        cost = thread_time() - began
        self._interval = max(SLICE_SECONDS, min(RUN_PER_SNAPSHOT * cost, max(LONGEST_REPLAY, cost)))
        self._unsaved = 0.0

    def restore(self, snapshot: Snapshot) -> None:
        checking = self.checking
        if self._current.is_checked and checking.parked is None and checking.is_attached:
            checking.parked = self.process.snapshot()
        self.process.restore(snapshot)
        self._unsaved, self._has_arrived = 0.0, False

    def go_to(self, step: int) -> Generator[Event, None, Stop | None]:
        """Gives what stopped the program, if it stops at or before that step."""
        process, nearest = self.process, self.checkpoints.before(step)
        if not nearest.steps <= process.steps <= step:
            self.restore(nearest)
        for end in (step - NEARBY, step) if step - process.steps > 8 * NEARBY else (step,):
            while process.steps < end:
                if stop := self.settle(self.run(end)):
                    return stop
                yield RUNNING
            if end < step:
                self.checkpoint()
        return process.exit

    def edited(self) -> None:
        """The present has been changed by hand."""
        process = self.process
        process.host.diverge()
        self.checking.forget_from(process.steps)
        self._use(self._variant(None, 0, is_checked=False))
        self.checkpoints.edit(process.snapshot())
        self.furthest = process.steps

    # Instrumentations. Each has its own compiled code, so a few are kept.

    @cached_property
    def _checked(self) -> Variant:
        return Variant(self.checking.checker.instrument(self._plain.program), is_checked=True)

    def _variant(self, traps: Traps | None, distance: int, *, is_checked: bool) -> Variant:
        base = self._checked if is_checked else self._plain
        alike = [base, *(each for each in self._variants.values() if each.is_checked == is_checked)]
        warmest = max(alike, key=lambda each: each.steps_run)
        if traps is None:  # any will do
            return self._current if distance < NEARBY and self._current in alike else warmest
        key = base, traps.key
        variant = self._variants.pop(key, None)
        if variant is None:
            variant = Variant(base.program.instrumented(traps.rewrite), is_checked=is_checked)
            if len(self._variants) >= MAX_VARIANTS:
                del self._variants[next(key for key, each in self._variants.items() if each is not warmest)]
        self._variants[key] = variant
        return variant

    def _use(self, variant: Variant) -> None:
        if variant is not self._current:
            self._current.code = self.process.code
            self.process.switch_to(variant.program)
            self.process.code, self._current = variant.code, variant

"""Ways of moving through a run, in both directions.

A motion is a generator. It yields after each slice of time, and when the guest waits for input, so
whoever drives it stays responsive without a thread. It returns the event that ended it.

Nothing really runs backwards. To find the last time that something happened we scan ever longer
stretches of the past, forwards.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence

from stepdown.debugger.events import RUNNING, Breakpoint, Event, Hit
from stepdown.debugger.inspector import Inspector
from stepdown.debugger.scanner import Scanner
from stepdown.debugger.timeline import Timeline
from stepdown.debugger.traps import ANY_DEPTH, ANY_INSTRUCTION, ANY_LINE, Goal, Stepping
from stepdown.engine.calls import call_depth
from stepdown.engine.stops import Stop
from stepdown.engine.tiering import NEVER
from stepdown.tuples import NamedTuple

Motion = Generator[Event, None, Event]

FIRST_STRETCH = 64
GROWTH = 6
CROWD = 40  # after so many sightings in a stretch, it is quicker to try its second half

STEPPED = Event("stepped")


class Sighting(NamedTuple):
    """With no hits, it is the goal."""

    step: int
    hits: list[Hit]


class Motions:
    """`end_call` finishes a call that the debugger made, if it has just returned."""

    def __init__(
        self, timeline: Timeline, inspector: Inspector, end_call: Callable[[], Event | None]
    ) -> None:
        self.timeline = timeline
        self.inspector = inspector
        self.process = timeline.process
        self.stepping = Stepping(inspector)
        self.end_call = end_call

    def _scanner(self, breakpoints: Sequence[Breakpoint], goal: Goal | None) -> Scanner:
        return Scanner(self.timeline, self.inspector, self.stepping, breakpoints, goal)

    def set_out(self, breakpoints: Sequence[Breakpoint]) -> Motion:
        """Forward, unless there is a breakpoint just here."""
        hits = _counted(self._scanner(breakpoints, None).hits_here())
        return Event("breakpoint", tuple(hits)) if hits else (yield from self.forward(breakpoints))

    def go_to(self, step: int) -> Motion:
        if step > self.timeline.furthest:
            yield from self.timeline.go_to(self.timeline.furthest)
            if self.process[self.timeline.controls.call]:  # it must not run on past the return
                return (yield from self.forward((), end=step))
        while stop := (yield from self.timeline.go_to(step)):
            if stop.reason != "waiting":
                return _ended(stop)
            yield Event("waiting")
        return STEPPED

    # Forwards

    def forward(
        self, breakpoints: Sequence[Breakpoint], goal: Goal | None = None, end: int = NEVER
    ) -> Motion:
        process, checking = self.process, self.timeline.checking
        scanner, origin = self._scanner(breakpoints, goal), process.steps
        while True:
            seen = process.steps
            limit = min([end, *(each.step for each in checking.findings if each.step > seen)])
            hits, stop = scanner.stride(limit)
            fresh, checking.fresh = checking.fresh, []
            if fresh and origin < fresh[0].step < process.steps:  # the checker speaks a little late
                yield from self.timeline.go_to(fresh[0].step)
                hits, stop, fresh = [], None, [each for each in fresh if each.step == process.steps]
            has_moved = process.steps > seen
            found = [each for each in checking.findings if each in fresh or each.step == process.steps > seen]
            if has_moved and stop is None and (returned := self.end_call()):
                return returned._replace(diagnostics=tuple(each.diagnostic for each in fresh))
            hits = _counted(hits + (scanner.hits_here() if has_moved and stop is None else []))
            if stop and stop.reason != "waiting":
                ended = _ended(stop)
                reports = tuple(each.diagnostic for each in found)
                return ended._replace(hits=tuple(hits), diagnostics=reports + ended.diagnostics)
            if found or hits:
                reports = tuple(each.diagnostic for each in found)
                return Event("report" if found else "breakpoint", tuple(hits), reports)
            if process.steps >= end or (has_moved and stop is None and scanner.is_at_goal()):
                return STEPPED
            yield Event("waiting") if stop else RUNNING

    def _ceiling(self, *, over: bool) -> int:
        return call_depth(self.process) + 1 if over else ANY_DEPTH

    def instruction(self, breakpoints: Sequence[Breakpoint], *, reverse: bool) -> Motion:
        """One instruction, and all of any call that it makes."""
        goal = Goal(self._ceiling(over=True), line=ANY_INSTRUCTION)
        return self.backward(breakpoints, goal) if reverse else self.forward(breakpoints, goal)

    def line(self, breakpoints: Sequence[Breakpoint], *, over: bool) -> Motion:
        pc = self.process.pc
        over &= self.inspector.symbols.line_at(pc) is not None  # or start-up code would step over `main`
        goal = Goal(self._ceiling(over=over), call_depth(self.process), self.stepping.line_number(pc))
        return self.forward(breakpoints, goal)

    # Backwards

    def backward(self, breakpoints: Sequence[Breakpoint], goal: Goal | None = None, end: int = -1) -> Motion:
        """To the last sighting after step `end`, else to that step, else to the start."""
        sighting = yield from self.last(breakpoints, goal, max(0, end))
        yield from self.timeline.go_to(sighting.step if sighting else max(0, end))
        if sighting and sighting.hits:
            return Event("breakpoint", tuple(sighting.hits))
        return STEPPED if sighting or end >= 0 else Event("start")

    def line_back(self, breakpoints: Sequence[Breakpoint], *, over: bool) -> Motion:
        """Into the line before, then back out of it, then forward to its first instruction."""
        over &= self.inspector.symbols.line_at(self.process.pc) is not None
        event = yield from self.backward(breakpoints, Goal(self._ceiling(over=over)))
        number, inside = self.stepping.line_number(self.process.pc), self.process.steps
        if event.reason != "stepped" or number == ANY_LINE:
            return event
        ceiling = self._ceiling(over=over)
        event = yield from self.backward(breakpoints, Goal(ceiling, call_depth(self.process), number))
        if event.reason == "breakpoint":
            return event
        scanner = self._scanner((), Goal(ceiling))
        if event.reason == "start" and scanner.is_at_goal():
            return STEPPED
        while self.process.steps < inside and not scanner.stride(inside)[1] and not scanner.is_at_goal():
            yield RUNNING
        return STEPPED

    def last(
        self, breakpoints: Sequence[Breakpoint], goal: Goal | None, earliest: int = 0
    ) -> Generator[Event, None, Sighting | None]:
        """The latest sighting before the present. It leaves the process anywhere."""
        scanner, end, length = self._scanner(breakpoints, goal), self.process.steps, FIRST_STRETCH
        while end > earliest and (breakpoints or goal):
            start = max(earliest, end - length)
            checkpoint = self.timeline.checkpoints.before(start).steps
            start = checkpoint if start - length <= checkpoint >= earliest else start
            if sighting := (yield from self._last_between(scanner, start, end)):
                return sighting
            end, length = start, length * GROWTH
        return None

    def _last_between(
        self, scanner: Scanner, start: int, end: int
    ) -> Generator[Event, None, Sighting | None]:
        """A watchpoint is sighted at the step before it triggers, where the old value still stands."""
        process = self.process
        yield from self.timeline.go_to(start)
        scanner.is_careful, last, count, seen = True, None, 0, -1
        while process.steps < end:
            if count >= CROWD and end - process.steps > CROWD:
                here, middle = process.steps, (process.steps + end) // 2
                later = yield from self._last_between(scanner, middle, end)
                return later or (yield from self._last_between(scanner, here, middle)) or last
            if process.steps > seen and ((hits := scanner.hits_here()) or scanner.is_at_goal()):
                last, count = Sighting(process.steps, hits), count + 1
            seen = process.steps
            hits, stop = scanner.stride(end)
            if hits:
                earlier = last.hits if last and last.step == process.steps - 1 else []
                last, count = Sighting(process.steps - 1, earlier + hits), count + 1
            if stop:
                break
            yield RUNNING
        return last


def _counted(hits: list[Hit]) -> list[Hit]:
    """Those that are not to be ignored."""
    heeded = [hit for hit in hits if not hit.breakpoint.ignore]
    for hit in hits:
        hit.breakpoint.hits += 1
        hit.breakpoint.ignore = max(0, hit.breakpoint.ignore - 1)
    return heeded


def _ended(stop: Stop) -> Event:
    diagnostics = (stop.diagnostic,) if stop.diagnostic else ()
    return Event(stop.reason, diagnostics=diagnostics, status=stop.status, message=stop.message)

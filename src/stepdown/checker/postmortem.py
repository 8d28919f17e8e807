"""Explains a failed run by running its end again under the checker.

The host gives the recorded answers and shows nothing twice, so the replay cannot be seen from outside. Most
of a long run is replayed with only the call stack, at full speed, and just the last stretch with every check.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from time import perf_counter

from stepdown.checker.activations import last_writer
from stepdown.checker.checker import Checker
from stepdown.checker.instructions import effects_at
from stepdown.checker.reports import DERAILING, Mark, Reported, Reporter
from stepdown.checker.shadow import Run
from stepdown.engine.calls import frames, track_calls
from stepdown.engine.process import Snapshot
from stepdown.engine.stops import Stop
from stepdown.isa.effects import Load, registers_read
from stepdown.isa.values import Register
from stepdown.source.diagnostics import Diagnostic, Label
from stepdown.toolchain.build import Build
from stepdown.toolchain.project import program_convention
from stepdown.toolchain.running import Result

SECONDS = 3.0
SHORT_RUN = 20_000  # steps; these are always explained, however busy the host is
MAX_BYTES = 256 << 20  # of memory written, as the replay needs a copy
CHECKED_STEPS = 5_000_000
_FAR_REACHING = (*DERAILING, "overrun", "use-after-free", "bad-pointer")


def post_mortem(
    built: Build, result: Result, snapshots: Sequence[Snapshot], seconds: float | None = None
) -> Result:
    """The result, with the cause and the call stack added to its error if they can be found in time.

    `snapshots` are of its process, oldest first. The process is left as it was.
    """
    process, stop = result
    if stop.reason not in ("fault", "budget") or stop.diagnostic is None or not snapshots:
        return result
    if process.memory.bytes_written > MAX_BYTES:
        return result
    if seconds is None:
        seconds = SECONDS if process.steps > SHORT_RUN else math.inf
    end, program = process.snapshot(), process.program
    hooks = process.on_load_step, process.memory.on_first_touch
    process.on_load_step = process.memory.on_first_touch = None
    checker, diagnostic = Checker(built), stop.diagnostic
    try:
        if _replay(built, checker, process, snapshots, end, perf_counter() + seconds):
            checker.examine(process, stop)
            diagnostic = _explained(diagnostic, stop, checker.reporter, process)
        elif causes := [each for each in checker.reporter.reported if each.finding.check in _FAR_REACHING]:
            diagnostic = _with_cause(diagnostic, causes[0])
    finally:
        process.switch_to(program)
        process.restore(end)
        process.on_load_step, process.memory.on_first_touch = hooks
    return Result(process, stop._replace(diagnostic=diagnostic))


def _replay(
    built: Build,
    checker: Checker,
    process: Run,
    snapshots: Sequence[Snapshot],
    end: Snapshot,
    deadline: float,
) -> bool:
    """Whether it got to the end in time."""

    def reach(step: int) -> bool:
        if process.steps < step:
            process.run(step - process.steps, max(deadline - perf_counter(), 1e-9))
        return process.steps >= step

    first_checked = end.steps - CHECKED_STEPS
    process.switch_to(built.program)
    process.restore(next((each for each in reversed(snapshots) if each.steps <= first_checked), snapshots[0]))
    checker.reporter.knows_outermost = process.steps == 0
    program = track_calls(built.program, program_convention(built).stack_pointer)
    process.switch_to(program)
    if not reach(first_checked):
        return False
    process.switch_to(checker.instrument(program))
    checker.attach(process)
    if reach(end.steps) and process.pc != end.pc:
        process.settle()
    return (process.steps, process.pc) == (end.steps, end.pc)


def located(result: Result, reporter: Reporter) -> Result:
    """For a run that was checked all along. Its reports have been told, so its error gains only its place."""
    process, stop = result
    if stop.reason not in ("fault", "budget") or stop.diagnostic is None:
        return result
    diagnostic = _at_users_line(stop.diagnostic, stop, reporter, process)
    if stop.reason == "fault" and not reporter.reported:
        diagnostic = _with_writers(diagnostic, reporter, process)
    return Result(process, stop._replace(diagnostic=_with_calls(diagnostic, reporter, process)))


def _explained(diagnostic: Diagnostic, stop: Stop, reporter: Reporter, process: Run) -> Diagnostic:
    diagnostic = _at_users_line(diagnostic, stop, reporter, process)
    cause = _cause(reporter.reported, process, _culprits(process) if stop.reason == "fault" else [])
    if cause:
        diagnostic = _with_cause(diagnostic, cause)
    elif stop.reason == "fault":
        diagnostic = _with_writers(diagnostic, reporter, process)
    diagnostic = _with_calls(diagnostic, reporter, process)
    if others := len(reporter.reported) - bool(cause):
        mistakes = f"{others} {'other ' * bool(cause)}mistake{'s' * (others > 1)}"
        diagnostic = diagnostic.noting(f"`--check` reports {mistakes} before this")
    return diagnostic


def _at_users_line(diagnostic: Diagnostic, stop: Stop, reporter: Reporter, process: Run) -> Diagnostic:
    here = Mark(process.pc, "it fails here" if stop.reason == "fault" else "it was stopped here")
    mark = reporter.in_users_code(process, here)
    span = reporter.atlas.span(mark.address) if mark is not here else None
    return diagnostic._replace(labels=(Label(span, mark.text),)) if span else diagnostic


def _with_writers(diagnostic: Diagnostic, reporter: Reporter, process: Run) -> Diagnostic:
    for register in _culprits(process) if reporter.atlas.origin(process.pc) == "written" else ():
        writer = last_writer(process, register)
        span = None if writer is None else reporter.atlas.span(writer)
        if all(span != each.span for each in diagnostic.labels):
            diagnostic = diagnostic.also(span, f"{register.name} was last set here")
    return diagnostic


def _with_calls(diagnostic: Diagnostic, reporter: Reporter, process: Run) -> Diagnostic:
    is_in_call = next(frames(process), None)
    return diagnostic.noting(*reporter.call_stack(process, process.pc)) if is_in_call else diagnostic


def _culprits(process: Run) -> list[Register]:
    """The registers that decided the faulting instruction's address or its trap."""
    effects = effects_at(process, process.pc)
    roots = [each.address if isinstance(each, Load) else each.when for each in effects.checks]
    roots += [effects.store.address] if effects.store else []
    roots += [value for _, kind, value in effects.prints if kind == "string"]
    registers = (process.architecture.registers[slot] for slot in sorted(registers_read(*roots)))
    return [each for each in registers if not each.is_hidden]


def _cause(reported: list[Reported], process: Run, culprits: list[Register]) -> Reported | None:
    """The first mistake that has to do with the end. A wrong hint would be worse than none."""
    loops = [each for each in reported if each.finding.check == "endless-loop"]
    involved = {*culprits, *(register for each in loops for register in each.finding.registers)}

    def is_related(report: Reported) -> bool:
        finding = report.finding
        is_here = finding.hurt.address == process.pc or report.step == process.steps
        return is_here or finding.check in _FAR_REACHING or not involved.isdisjoint(finding.registers)

    return next(filter(is_related, reported), None)


def _with_cause(diagnostic: Diagnostic, cause: Reported) -> Diagnostic:
    found, finding = cause.diagnostic, cause.finding
    blamed = (span for span, text in found.labels if finding.guilty and text == finding.guilty.text)
    place = next(blamed, found.span)
    note = f"the likely cause{f', at {place}' if place else ''}: {found.message}"
    labels = tuple(dict.fromkeys(diagnostic.labels + found.labels))
    return diagnostic._replace(labels=labels, help=found.help or diagnostic.help).noting(note)

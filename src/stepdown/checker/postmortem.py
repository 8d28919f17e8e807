"""Explains a failed run by running its end again under the checker.

The host gives the recorded answers and shows nothing twice, so the replay cannot be seen from outside. Most
of a long run is replayed with only the call stack, at full speed, and just the last stretch with every check.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from time import perf_counter

from stepdown.checker.activations import last_writer
from stepdown.checker.atlas import plain_effects
from stepdown.checker.checker import Checker
from stepdown.checker.reports import DERAILING, Mark, Reported, Reporter
from stepdown.checker.shadow import Run
from stepdown.engine.calls import frames, track_calls
from stepdown.engine.process import Snapshot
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
_FAR_REACHING = (*DERAILING, "overrun", "use-after-free")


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
    end, program, hooks = (
        process.snapshot(),
        process.program,
        (process.on_load_step, process.memory.on_first_touch),
    )
    process.on_load_step = process.memory.on_first_touch = None
    checker, diagnostic = Checker(built), stop.diagnostic
    try:
        if _replay(built, checker, process, snapshots, end, perf_counter() + seconds):
            checker.examine(process, stop)
            diagnostic = _explained(diagnostic, checker.reporter, process, stop.reason == "fault")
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


def _explained(diagnostic: Diagnostic, reporter: Reporter, process: Run, is_fault: bool) -> Diagnostic:
    atlas, culprits = reporter.atlas, list(_culprits(process)) if is_fault else []
    mark = reporter.in_users_code(
        process, Mark(process.pc, "it fails here" if is_fault else "it was stopped here")
    )
    if mark.address != process.pc and (span := atlas.span(mark.address)):
        diagnostic = diagnostic._replace(labels=(Label(span, mark.text),))
    cause = _cause(reporter.reported, process, culprits)
    if cause:
        diagnostic = _with_cause(diagnostic, cause)
    elif atlas.origin(process.pc) == "written":
        for register in culprits:
            writer = last_writer(process, register)
            span = None if writer is None else atlas.span(writer)
            if all(span != each.span for each in diagnostic.labels):
                diagnostic = diagnostic.also(span, f"{register.name} was last set here")
    if next(frames(process), None):
        diagnostic = diagnostic.noting(reporter.call_stack(process, process.pc))
    if others := len(reporter.reported) - bool(cause):
        diagnostic = diagnostic.noting(
            f"`--check` reports {others} {'other ' * bool(cause)}mistake{'s' * (others > 1)} before this"
        )
    return diagnostic


def _culprits(process: Run) -> Iterator[Register]:
    """The registers that decided the faulting instruction's address or its trap."""
    found = plain_effects(process, process.pc)
    if found:
        effects = found[1]
        roots = [each.address if isinstance(each, Load) else each.when for each in effects.checks]
        roots += [effects.store.address] if effects.store else []
        roots += [value for _, kind, value in effects.prints if kind == "string"]
        registers = (process.architecture.registers[slot] for slot in sorted(registers_read(*roots)))
        yield from (each for each in registers if not each.is_hidden)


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
    found = cause.diagnostic
    place = (
        found.labels[1 if cause.finding.guilty and len(found.labels) > 1 else 0].span
        if found.labels
        else None
    )
    note = f"the likely cause{f', at {place}' if place else ''}: {found.message}"
    labels = tuple(dict.fromkeys(diagnostic.labels + found.labels))
    return diagnostic._replace(labels=labels, help=found.help or diagnostic.help).noting(note)

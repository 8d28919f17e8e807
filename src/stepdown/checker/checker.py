"""The checker: it adds every check to a program's effects, and runs the program under them.

    checker = Checker(built, on_report)
    process = checker.instrument(built.program).start()
    checker.attach(process)
    stop = checker.run(process)

Each check keeps its state in extra registers and side words, and tests it with a condition that native code
can evaluate. Python is called only when a test goes off, or when the program asks for a service.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import perf_counter

from stepdown.checker.activations import Activations
from stepdown.checker.atlas import Atlas
from stepdown.checker.bounds import Bounds
from stepdown.checker.data import RunsIntoData
from stepdown.checker.draft import Check, Context, Draft
from stepdown.checker.heap import Heap
from stepdown.checker.loops import endless_loop
from stepdown.checker.pointers import BadPointers
from stepdown.checker.preserved import Preserved
from stepdown.checker.reports import DERAILING, Reporter
from stepdown.checker.services import perform, with_escapes
from stepdown.checker.shadow import FRAMES, IN_USE, Cells, Run, fill
from stepdown.checker.unset import Unset
from stepdown.engine import calls
from stepdown.engine.program import Program
from stepdown.engine.stepper import evaluate
from stepdown.engine.stops import Fault, Stop
from stepdown.engine.tiering import NEVER
from stepdown.isa.architecture import Convention
from stepdown.isa.effects import Action, Effects, Load
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register, Value
from stepdown.machines.settings import CHECKS
from stepdown.source.diagnostics import Diagnostic
from stepdown.toolchain.build import Build
from stepdown.toolchain.project import program_convention

OFF_BY_DEFAULT = ("fragile-register",)
FIRST_LOOK = 2_000  # steps before the first look for an endless loop; the gaps then double
LONGEST_GAP = 1 << 28
LONGEST_TURN = 5_000


def binding_convention(built: Build) -> Convention:
    """What hand-written code is held to. Where courses differ, that is only what this one declares."""
    whole, declared = program_convention(built), built.settings.convention
    if built.machine.convention_is_universal:
        return whole
    kept = {name: getattr(whole, name) for name in (*declared, "return_address", "result_on_stack")}
    return Convention(**kept)


class Checker:
    """One checker serves any number of processes, one after another."""

    def __init__(self, built: Build, on_report: Callable[[int, Diagnostic], object] | None = None) -> None:
        """`on_report` is given the number of instructions before the one where it hurt, and the report."""
        self._built = built
        space = built.program.space
        atlas = Atlas((space.image, *space.library_images), built.machine.architecture.word_units)
        self.reporter = Reporter(atlas, on_report)
        switched = built.settings.checks
        self._enabled = frozenset(each for each in CHECKS if switched.get(each, each not in OFF_BY_DEFAULT))
        self._checks: list[Check] = []
        self._context: Context
        self._process: Run

    @property
    def reports(self) -> list[Diagnostic]:
        """Those since `attach`."""
        return [each.diagnostic for each in self.reporter.reported]

    @property
    def has_source(self) -> bool:
        """Whether any of the program is the user's own C or assembly language."""
        return self.reporter.atlas.has_code("written", "compiled")

    def instrument(self, program: Program) -> Program:
        """The program with the checks added, after any instrumentation that it has."""
        machine, convention = self._built.machine, binding_convention(self._built)
        pointer = program_convention(self._built).stack_pointer
        program = calls.track_calls(program, pointer)
        depth = calls.depth_register(program)
        assert depth is not None
        cells = Cells(program.architecture, program.space, pointer)

        self._context = context = Context(
            machine, convention, self._enabled, cells, self.reporter, program.free_slot
        )
        activations = Activations(context, depth)
        preserved = Preserved(context, activations)
        heap = Heap(context, activations)
        checks = [
            activations,
            RunsIntoData(context) if "runs-into-data" in self._enabled else None,
            preserved if preserved.is_needed else None,
            BadPointers(context) if "bad-pointer" in self._enabled else None,
            heap if heap.is_needed else None,
            Bounds(context, activations, heap if heap.is_needed else None),
            Unset(context, activations) if "uninitialised" in self._enabled else None,
        ]
        self._checks = list(filter(None, checks))
        return program.instrumented(self._rewrite, tuple(context.registers))

    def attach(self, process: Run, *, assume_set: bool = False) -> None:
        """Start checking a process that runs the instrumented program. Do it again after any rewind or edit.

        Past step 0, or with `assume_set`, everything counts as set and calls in progress are not judged.
        """
        self._process, self.reporter.atlas.images = process, process.images
        self.reporter.reset()
        side = process.memory.arena.side
        if side[IN_USE]:
            fill(process, IN_USE, FRAMES - IN_USE, 0)
            self._context.cells.clear(process)
        side[IN_USE] = 1
        is_fresh = not (assume_set or process.steps or calls.call_depth(process))
        for check in self._checks:
            check.start(process, is_fresh=is_fresh)

    def run(self, process: Run, steps: int | None = None, seconds: float | None = None) -> Stop:
        """Like `Process.run`, but a loop that provably never ends stops it, for the reason `budget`."""
        end = NEVER if steps is None else process.steps + steps
        deadline, gap = None if seconds is None else perf_counter() + seconds, FIRST_LOOK
        while True:
            left = None if deadline is None else max(deadline - perf_counter(), 1e-9)
            stop = process.run(min(gap, end - process.steps), left)
            if stop.reason != "budget" or process.steps >= end:
                self.examine(process, stop)
                return stop
            if self._look_for_loop(process, min(gap // 64 + 100, LONGEST_TURN)) or (
                deadline and perf_counter() > deadline
            ):
                return stop
            gap = min(2 * gap, LONGEST_GAP)

    def examine(self, process: Run, stop: Stop) -> None:
        """Report what shows only at the end: an endless loop, or the instruction that did not finish."""
        if stop.reason == "budget":
            self._look_for_loop(process, LONGEST_TURN, may_fault=True)
        elif stop.reason == "fault":
            self._check_unfinished(process)

    def _look_for_loop(self, process: Run, most_steps: int, *, may_fault: bool = False) -> bool:
        is_wanted = "endless-loop" in self._enabled
        is_derailed = self.reporter.has_reported(*DERAILING)  # then the loop is no mistake of its own
        finding = endless_loop(process, most_steps, may_fault=may_fault or is_derailed) if is_wanted else None
        if finding and not is_derailed:
            self.reporter.report(process, process.steps, finding)
        return finding is not None

    def _check_unfinished(self, process: Run) -> None:
        """An instruction that faults never reaches its probes, though they may know why."""
        known: dict[Value, int] = {}
        try:
            effects = process.code.effects_at(process.pc, process.memory).effects
        except Fault:
            for check in self._checks:
                if isinstance(check, RunsIntoData) and (finding := check.judge(process.pc, process)):
                    self.reporter.report(process, process.steps, finding)
            return
        for load in (each for each in effects.checks if isinstance(each, Load)):
            known[load.result], address = 0, evaluate(load.address, process, known)
            with suppress(Fault):
                process.memory.admit("load", address, process.units(load.result.width))
                known[load.result] = process.peek(address, load.result.width)
        for when, action, arguments in effects.probes:
            if self._context.is_own(action) and evaluate(when, process, known):
                action(process, *[evaluate(each, process, known) for each in arguments])

    def _rewrite(self, decoded: Decoded, effects: Effects) -> Effects:
        self.reporter.atlas.images = self._process.images
        draft = Draft(self._context, decoded, effects)
        for check in self._checks:
            check.rewrite(draft)
        written = [register for register, _ in draft.guest_writes if not register.is_hidden]
        return with_escapes(
            draft.finish(), partial(self._serve, written if effects.takes_input is not None else [])
        )

    def _serve(self, inputs: list[Register], action: Action, process: Run, *arguments: int) -> int | None:
        reads, writes = map(list, self._built.machine.service_registers(process))
        report = self.reporter.report

        def on_store(start: int, size: int) -> None:
            for check in self._checks:
                if finding := check.service_stores(process, reads, start, start + size):
                    report(process, process.steps, finding)

        for check in self._checks if reads else ():
            for finding in filter(None, check.before_service(process, reads)):
                report(process, process.steps, finding)
        target, changed = perform(process, action, arguments, on_store)
        for check in self._checks:
            check.after_service(process, [*inputs, *writes, *changed])
        return target

"""One test on one process.

The program runs at full speed, and pauses only at what the test watches: a label to stop at, the
routines and traps whose calls it records, and the return of the routine that it has called.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping

from stepdown.debugger.calling import Call
from stepdown.engine.calls import call_depth, frames
from stepdown.engine.files import MemoryFiles
from stepdown.engine.host import Host
from stepdown.engine.process import Process, Snapshot
from stepdown.engine.stops import Stop
from stepdown.engine.system import System
from stepdown.engine.tiering import Policy
from stepdown.grader.arranging import arrange, fill, private_files, provoke, starting_label
from stepdown.grader.deadline import OutOfTime
from stepdown.grader.guest import Guest
from stepdown.grader.metering import system_calls_allowed
from stepdown.grader.spec import Ending, Test
from stepdown.grader.stage import Stage, Watch
from stepdown.grader.values import RESULT, Address, Number, Place, Real, Value
from stepdown.isa.effects import Effects
from stepdown.isa.values import Register
from stepdown.source.diagnostics import BuildError, Diagnostic, error
from stepdown.toolchain.running import conclude
from stepdown.tuples import NamedTuple

COUNTED_CALLS = 10_000  # to one callee, unless a test asks about more
SLICE_SECONDS = 0.05
FLUSH_STEPS = 1_000_000
POLICY = Policy(block_visits=1)  # what has run in two tests will run in the rest

_ENDINGS: dict[str, Ending] = {
    "exited": "exit",
    "fault": "fault",
    "input-ended": "input-ended",
    "budget": "step-limit",
}


class Made(NamedTuple):
    """A call that the program made, with what the test's call in that position asks about."""

    callee: str | int
    arguments: tuple[Value, ...] = ()
    state: tuple[Value, ...] = ()


def _enough_calls(test: Test) -> int:
    """Past this many calls to one callee, more cannot change the verdict."""
    bounds = (least if most is None else most for _, least, most in test.call_counts)
    return max(COUNTED_CALLS, len(test.calls), *bounds)


class Trial:
    """`run` it once; then it tells how things ended. It raises `BuildError` and `OutOfTime`."""

    def __init__(
        self, stage: Stage, test: Test, handed_in: Mapping[str, bytes], *, checked: bool = False
    ) -> None:
        self.stage, self.test = stage, test
        self.files: MemoryFiles = private_files(test, handed_in)
        self.ending: Ending = "stop"
        self.stop = Stop("paused")
        self.call: Call | None = None
        self.calls: list[Made] = []  # to the callees in the test's `calls`
        self.counts = Counter[str | int]()
        self.reports: list[Diagnostic] = []  # the checker's
        self.first_step = self.cycles = 0
        self.before: Snapshot | None = None
        self.first_registers: tuple[int, ...] = ()
        self.first_stack = 0  # the stack pointer that a routine or handler must give back
        self.kept: list[Value] = []  # what the places in `preserves` held
        labels = (each for each in test.callees() if isinstance(each, str))
        self._routines = {address: label for label in labels for address in stage.entries(label)}
        self._in_order = {each.callee for each in test.calls}
        self._enough = _enough_calls(test)
        self.counting: set[str | int] = set()  # the callees whose counts are exact
        self._goal: dict[int, Ending] = {}
        self._visits = 0
        self._end_time = 0.0
        self._watch = self._to_watch()
        host = Host(
            test.stdin,
            files=self.files,
            output_limit=test.max_output,
            file_limit=test.max_output,
            seed=test.seed,
        )
        counts_cycles = bool(test.cost and test.cost.measure == "cycles")
        program, self._checker, self._profiler = stage.variant(
            self._watch, checked=checked or test.check, profiled=counts_cycles
        )
        self.process: Process[System] = program.start(host, engine=POLICY, memory_limit=test.max_memory)
        self.process.system_entries_left = system_calls_allowed(test)
        self.guest = Guest(stage, self.process)

    def _to_watch(self) -> Watch | None:
        stage, test = self.stage, self.test
        start = starting_label(stage, test)
        addresses = {stage.address(each) for each in (start, test.stop_at) if each}
        if test.handler:
            addresses.update(self._resumption(self._interrupted_address(start)))
        watch = self._with_calls(Watch(frozenset(addresses), forbidden=test.forbid), set(test.callees()))
        return watch if any(watch) or test.call else None

    def _with_calls(self, watch: Watch, callees: set[str | int]) -> Watch:
        return watch._replace(
            routines=frozenset(address for address, label in self._routines.items() if label in callees),
            traps=frozenset(each for each in callees if isinstance(each, int)),
        )

    def _interrupted_address(self, start: str) -> int:
        match next((value for place, value in self.test.set if place.kind == "pc"), None):
            case Address(label, offset):
                return self.stage.address(label) + offset
            case Number(address):
                return address
        return self.stage.address(start) if start else self.stage.built.program.space.entry

    def _resumption(self, address: int) -> range:
        """A handler returns to the instruction that it interrupted, or to the next."""
        return range(address, address + self.stage.built.machine.architecture.instruction_align + 1)

    def run(self) -> Trial:
        test, process = self.test, self.process
        self._end_time = time.thread_time() + test.max_seconds
        fill(self.guest, test)
        self._reach_start()
        arguments = arrange(self.guest, test)
        if test.call:
            self.call = self.stage.caller.begin(process, self.stage.address(test.call), arguments)
        if stack := self.stage.convention.stack_pointer:
            self.first_stack = process[stack]
        self._goal = dict.fromkeys(self._resumption(process.pc), "return") if test.handler else {}
        provoke(self.guest, test)
        self._note_beginning()
        if test.stop_at:
            self._goal[self.stage.address(test.stop_at)], self._visits = "stop", test.stop_visit
        steps = test.max_steps if test.stop_after is None else min(test.stop_after, test.max_steps)
        self.ending = self._advance(process.steps + steps)
        if self.ending == "step-limit" and steps == test.stop_after:
            self.ending = "stop"
        self.stop = Stop("paused") if self.ending in ("return", "stop") else self._concluded()
        self.cycles += self._cycles_so_far()
        if self._checker:
            self._arm(False)
            self._checker.examine(process, self.stop)
            self.reports = self._checker.reports
        if self.ending == "return" and self.stage.is_compiled and test.outputs:
            self._flush_streams()
        return self

    def _concluded(self) -> Stop:
        stop = conclude(self.process, self.stop).stop
        if stop.diagnostic and stop.diagnostic.code == "system-limit":
            allowed = system_calls_allowed(self.test)
            message = f"the program has not ended after {allowed:,} system calls and device accesses"
            help = "look for a loop that never ends, or raise `max-system-calls` in the spec"
            return stop._replace(diagnostic=stop.diagnostic._replace(message=message, help=help))
        return stop

    def _cycles_so_far(self) -> int:
        return self._profiler.profile(self.process).cycles if self._profiler else 0

    def _reach_start(self) -> None:
        if self._checker:
            self._checker.attach(self.process)
        if label := starting_label(self.stage, self.test):
            self._goal, self._visits = {self.stage.address(label): "stop"}, 1
            if self._advance(self.test.max_steps) != "stop":
                why = self._concluded().diagnostic
                raise BuildError(
                    error("not-reached", f"the program never gets to `{label}`"), *filter(None, [why])
                )

    def _note_beginning(self) -> None:
        test, process = self.test, self.process
        self.first_step, self.first_registers = process.steps, tuple(process.registers)
        self.counting, self.cycles = set(test.callees()), -self._cycles_so_far()
        self.kept = [self.guest.observe(each, Number(0)) for each in test.preserves]
        if test.no_stray_writes:
            self.before = process.snapshot()
        if self._checker and (test.is_routine or test.set or test.data):
            self._checker.attach(process, assume_set=True)

    @property
    def steps(self) -> int:
        return self.process.steps - self.first_step

    def observe(self, place: Place, shape: Value) -> Value | None:
        """None for the result of a routine that gave none."""
        if place != RESULT:
            return self.guest.observe(place, shape)
        floats = [each for each in self.stage.convention.results if each.group == "float"]
        if isinstance(shape, Real) and floats:
            return self.guest.observe(Place(place.text, "register", floats[0].name), shape)
        word = self.stage.caller.result(self.process, self.call) if self.call else None
        stack = self.stage.convention.stack_pointer
        if word is not None and stack and not self.stage.convention.results:  # it may be wider than a word
            return self.guest.load(self.process[stack], shape)
        return None if word is None else self.guest.interpret(word, shape)

    # Running

    def _advance(self, end: int) -> Ending:
        process = self.process
        while process.steps < end:
            if time.thread_time() > self._end_time:
                raise OutOfTime
            self.stop = self._run(end - process.steps, is_armed=True)
            if self.stop.reason == "paused" and (ending := self._attend() or self._step_over(end)):
                return ending
            if self.stop.reason not in ("paused", "budget"):
                return _ENDINGS.get(self.stop.reason, "limit")
        self.stop = Stop("budget")
        return "step-limit"

    def _run(self, steps: int, *, is_armed: bool) -> Stop:
        self._arm(is_armed)
        return self.process.run(steps, SLICE_SECONDS)

    def _arm(self, is_armed: bool) -> None:
        if self._watch is not None:
            self.process[self.stage.caller.controls.armed] = is_armed

    def _attend(self) -> Ending | None:
        """See to whatever is watched at the instruction that is to run next."""
        process, goal = self.process, self._goal.get(self.process.pc)
        self._visits -= goal == "stop"
        if (goal == "stop" and not self._visits) or (goal == "return" and not call_depth(process)):
            return goal
        decoded = process.instruction_at(process.pc) if self._watch and self._watch.traps else None
        number = self.stage.built.machine.trap_number(decoded) if decoded else None
        if number is not None:
            self._record(process[number] if isinstance(number, Register) else number)
        return None

    def _step_over(self, end: int) -> Ending | None:
        process, site, jumped = self.process, self.process.pc, self._effects_here()
        self.stop = self._run(1, is_armed=False)
        if self.stop.reason == "budget" and process.pending is not None and process.steps < end:
            self.stop = self._run(1, is_armed=False)
        frame = next(frames(process), None) if process.pc in self._routines else None
        if frame and (frame.call_site, frame.entry) == (site, process.pc):
            self._record(self._routines[process.pc])
        return "return" if self.call and self.stage.caller.has_returned(process, jumped) else None

    def _effects_here(self) -> Effects:
        return self.process.code.effects_at(self.process.pc, self.process.memory).effects

    def _record(self, callee: str | int) -> None:
        if callee not in self.counting:
            return
        if callee in self._in_order:
            self.calls.append(self._as_made(callee))
        self.counts[callee] += 1
        if self.counts[callee] > self._enough:
            self.counting.remove(callee)
            if self._watch and not (self._checker or self._profiler):  # its other calls may run at full speed
                self._watch = self._with_calls(self._watch, self.counting)
                self.process.switch_to(self.stage.variant(self._watch, checked=False, profiled=False).program)

    def _as_made(self, callee: str | int) -> Made:
        if len(self.calls) >= len(self.test.calls):
            return Made(callee)
        wanted = self.test.calls[len(self.calls)]
        arguments = tuple(self._argument(index, each) for index, each in enumerate(wanted.arguments))
        return Made(
            callee, arguments, tuple(self.guest.observe(each.place, each.value) for each in wanted.state)
        )

    def _argument(self, index: int, shape: Value) -> Value:
        convention, process = self.stage.convention, self.process
        if index < len(convention.arguments):
            return self.guest.interpret(process[convention.arguments[index]], shape)
        if convention.stack_pointer is None:
            raise BuildError(
                error("no-convention", "the calling convention has no place for these arguments")
            )
        offset = (index - len(convention.arguments)) * process.architecture.word_units
        address = process[convention.stack_pointer] + convention.stack_argument_offset + offset
        return self.guest.interpret(
            process.peek(address & process.address_mask, self.guest.layout.bits(shape)), shape
        )

    def _flush_streams(self) -> None:
        """The C library holds output back until `exit`. What that writes stays when all else is put back."""
        process, found = self.process, self.stage.built.image.find("exit")
        if found and found.module.is_member:
            returned = process.snapshot()
            self.stage.caller.begin(process, found.address, [0])
            self._run(FLUSH_STEPS, is_armed=False)
            process.restore(returned)

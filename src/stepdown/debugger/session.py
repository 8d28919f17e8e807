"""A program under the debugger. There is no terminal code here: every front end drives one of these."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter

from stepdown.checker.atlas import Line
from stepdown.debugger.breakpoints import Breakpoints
from stepdown.debugger.calling import Argument, Call, Caller
from stepdown.debugger.checking import CHECKED_STEPS, Checking, Finding
from stepdown.debugger.errors import Refusal
from stepdown.debugger.events import RUNNING, Breakpoint, Change, Event
from stepdown.debugger.inspector import Inspector
from stepdown.debugger.keyboard import Typed
from stepdown.debugger.motions import STEPPED, Motion, Motions
from stepdown.debugger.printf import printf
from stepdown.debugger.showing import Shown, examine, show
from stepdown.debugger.stack import StackFrame, stack_frames
from stepdown.debugger.timeline import Timeline
from stepdown.debugger.traps import ANY_INSTRUCTION, Goal
from stepdown.debugger.values import assign, call_arguments, returned_value
from stepdown.engine.calls import call_depth
from stepdown.engine.files import Files, MemoryFiles
from stepdown.engine.host import CAPTURE_LIMIT, Host, Keyboard
from stepdown.engine.memory import DEFAULT_LIMIT
from stepdown.engine.process import Process
from stepdown.engine.program import Engine
from stepdown.engine.stops import Pause
from stepdown.engine.system import System
from stepdown.source.diagnostics import Diagnostic, note
from stepdown.toolchain.build import Build
from stepdown.toolchain.project import program_convention

MAX_FRAMES = 200


class Session:
    """Stands before the program's first instruction.

    Without `stdin`, the guest reads what `type` gives it, and a movement ends as `waiting` when there
    is nothing. With `seconds`, a movement that takes longer ends as `running`. Either way `resume`
    goes on with it. A `level` counts frames outwards from the innermost. Methods raise `Refusal`.

    `on_start` may set things up before each run.
    """

    def __init__(
        self,
        built: Build,
        *,
        stdin: bytes | Keyboard | None = None,
        files: Callable[[], Files] = MemoryFiles,
        checked_steps: int = CHECKED_STEPS,
        seconds: float | None = None,
        engine: Engine = "auto",
        real_clock: bool = False,
        seed: int | None = None,
        memory_limit: int = DEFAULT_LIMIT,
        host_type: Callable[..., Host] = Host,
        on_start: Callable[[Session], object] = lambda session: None,
    ) -> None:
        self.built = built
        self.seconds = seconds
        self.convention = program_convention(built)
        self.caller = Caller(built.program, self.convention)
        self.on_output: Callable[[], object] = lambda: None  # called in mid-run, when there may be more
        self._checked_steps = checked_steps
        self._fixed_input = stdin if isinstance(stdin, bytes) else None
        self._typed = Typed(None if isinstance(stdin, bytes) else stdin, self._before_waiting)

        def start() -> Process[System]:
            self._typed.has_ended = False
            host = host_type(
                self._typed if self._fixed_input is None else self._fixed_input,
                self._record,
                self._record,
                files=files(),
                output_limit=CAPTURE_LIMIT,
                real_clock=real_clock,
                seed=seed,
                on_warning=self._notice,
            )
            return self.caller.program.start(host, engine=engine, memory_limit=memory_limit)

        self._notices: list[Diagnostic] = []
        self._noted: list[Diagnostic] = []
        self._start = start
        self._begin()
        self.breakpoints = Breakpoints(self.inspector)
        self._on_start = on_start
        on_start(self)

    def _begin(self) -> None:
        self._transcript = bytearray()
        self._calls: list[Call] = []
        self._motion: Motion | None = None
        self._is_interrupted = False
        self.process = self._start()
        self.inspector = Inspector(self.built.machine, self.convention, self.process)
        self.symbols = self.inspector.symbols
        checking = Checking(self.built, self.process, self._checked_steps)
        self.timeline = Timeline(self.process, self.caller.controls, checking)
        self._motions = Motions(self.timeline, self.inspector, self._end_call)

    def restart(self, stdin: bytes | None = None) -> None:
        """A new run with the same breakpoints. `go_to(0)` keeps history, input and edits instead."""
        if not self._typed.is_interactive:  # a pipe cannot be read twice
            self._typed.waiting[:0] = self.process.host.input
        self._fixed_input = self._fixed_input if stdin is None else stdin
        self.close()
        self._begin()
        self.breakpoints.inspector = self.inspector
        for each in self.breakpoints:
            each.hits = 0
        self._on_start(self)

    def close(self) -> None:
        self.process.host.close_all()

    # Where things stand

    @property
    def steps(self) -> int:
        """How many instructions have run."""
        return self.process.steps

    @property
    def furthest(self) -> int:
        return self.timeline.furthest

    @property
    def line(self) -> Line | None:
        return self.symbols.line_at(self.process.pc)

    @property
    def findings(self) -> list[Finding]:
        """All that the checker has reported, by step."""
        return self.timeline.checking.findings

    def _notice(self, diagnostic: Diagnostic) -> None:
        """A warning belongs to one run, but a note is about the whole session."""
        if diagnostic not in self._noted:
            self._notices.append(diagnostic)
            self._noted += [diagnostic] * (diagnostic.severity == "note")

    def take_notices(self) -> list[Diagnostic]:
        """Warnings and notes that no event has carried. Each is given once."""
        checking = self.timeline.checking
        notices = [*self._notices, *(each.diagnostic for each in checking.fresh)]
        self._notices.clear()
        checking.fresh.clear()
        return notices

    # The console

    def output(self, start: int = 0) -> bytes:
        """What the guest has printed on both streams by the present step, from byte `start`."""
        return bytes(self._transcript[start : self.process.host.printed])

    def _record(self, data: bytes) -> None:
        self._transcript += data
        self.on_output()

    def _before_waiting(self) -> None:
        """An interruption that came just before the wait could not break into it."""
        self.on_output()
        if self._is_interrupted:
            raise Pause("interrupted")

    def type(self, data: bytes) -> None:
        """Add to the guest's input. Nothing means that the input has ended."""
        if self._fixed_input is not None:
            raise Refusal("this program's input was all given at the start")
        self._typed.waiting += data
        self._typed.has_ended |= not data

    # Moving

    def proceed(self, *, reverse: bool = False) -> Event:
        """To the next breakpoint, watchpoint or report."""
        motions, breakpoints = self._motions, self.breakpoints.enabled
        return self._drive(motions.backward(breakpoints) if reverse else motions.forward(breakpoints))

    def run(self) -> Event:
        """The same forwards, but a breakpoint on the present instruction counts too."""
        return self._drive(self._motions.set_out(self.breakpoints.enabled))

    def step(self, count: int = 1, *, over: bool = False, reverse: bool = False) -> Event:
        """By lines of the user's own source, or by instructions if there is none."""
        if not self.symbols.sources:
            return self.step_instruction(count, over=over, reverse=reverse)
        move = self._motions.line_back if reverse else self._motions.line
        return self._drive(_repeated(count, lambda: move(self.breakpoints.enabled, over=over)))

    def step_instruction(self, count: int = 1, *, over: bool = False, reverse: bool = False) -> Event:
        motions, breakpoints = self._motions, self.breakpoints.enabled
        if over or not count:
            return self._drive(_repeated(count, lambda: motions.instruction(breakpoints, reverse=reverse)))
        if reverse:
            return self._drive(motions.backward(breakpoints, end=self.steps - count))
        return self._drive(motions.forward(breakpoints, end=self.steps + count))

    def finish(self, level: int = 0, *, reverse: bool = False) -> Event:
        """Until a frame returns; or back to the instruction that called it."""
        activation = self.inspector.activation(level)
        if activation.call is None:
            raise Refusal("this is the outermost frame, so there is nothing to return to")
        goal = Goal(call_depth(self.process) - level, line=ANY_INSTRUCTION)
        routine = self.symbols.routine_at(activation.pc)

        def backward() -> Motion:
            event = yield from self._motions.backward(self.breakpoints.enabled, goal)
            is_in_slot = event == STEPPED and self.process.pending is not None
            return (yield from self._motions.go_to(self.steps - 1)) if is_in_slot else event

        def forward() -> Motion:
            event = yield from self._motions.forward(self.breakpoints.enabled, goal)
            if event != STEPPED or activation.call is None or activation.is_handler:
                return event
            value = returned_value(self.inspector, routine, activation.call.stack_pointer)
            return event._replace(value=value)

        return self._drive(backward() if reverse else forward())

    def advance(self, where: str, level: int = 0) -> Event:
        """To a place, as for a breakpoint, or until the frame returns."""
        mark = Breakpoint(where, self.breakpoints.locate(where, level))
        depth = call_depth(self.process) - level
        goal = Goal(depth, line=ANY_INSTRUCTION) if depth > 0 else None

        def motion() -> Motion:
            event = yield from self._motions.forward([*self.breakpoints.enabled, mark], goal)
            hits = tuple(hit for hit in event.hits if hit.breakpoint is not mark)
            return event._replace(hits=hits) if hits or event.reason != "breakpoint" else STEPPED

        return self._drive(motion())

    def go_to(self, step: int) -> Event:
        """To any step, past or future, heeding no breakpoint."""
        return self._drive(self._motions.go_to(max(0, step)))

    def resume(self) -> Event:
        """Go on with a movement that is `running` or `waiting`."""
        if self._motion is None:
            raise Refusal("the program is not on its way anywhere")
        return self._pull(self._motion)

    @property
    def is_under_way(self) -> bool:
        """Whether there is a movement to resume."""
        return self._motion is not None

    def interrupt(self) -> None:
        """End the movement within a slice of time. Safe from a signal handler or another thread."""
        self._is_interrupted = True

    def _drive(self, motion: Motion) -> Event:
        self._is_interrupted = False
        return self._pull(motion)

    def _pull(self, motion: Motion) -> Event:
        began, checking = perf_counter(), self.timeline.checking
        was_checking, self._motion = checking.is_on, None
        try:
            while (event := next(motion)) is RUNNING and not self._is_interrupted:
                if self.seconds is not None and perf_counter() - began >= self.seconds:
                    break
            if self._is_interrupted:
                event = Event("interrupted")
            else:
                self._motion = motion
        except StopIteration as end:
            event = end.value
        for number in {hit.breakpoint.number for hit in event.hits if hit.breakpoint.is_temporary}:
            self.breakpoints.delete(number)
        if was_checking and not checking.is_on:
            message = (
                f"the checker stops here, after {checking.until:,} instructions, to let the rest run fast"
            )
            self._notices.append(note("checker-stopped", message))
        return event

    def who(self, expression: str, level: int = 0) -> Change | None:
        """The last write to a register or a place in memory; None if nothing has written it.

        A system call or an interrupt counts only where it changed the value.
        """
        watchpoint = self.breakpoints.watchpoint(expression, "write", level)
        present, search = self.process.snapshot(), self._motions.last([watchpoint], None)
        self._is_interrupted = False
        try:
            while not self._is_interrupted:
                next(search)
        except StopIteration as end:
            return end.value.hits[-1].change if end.value else None
        finally:
            self.timeline.restore(present)
        raise Refusal("the search was interrupted")

    # Looking

    def evaluate(self, expression: str, level: int = 0, format: str = "") -> Shown:
        evaluator = self.inspector.present(self.inspector.viewpoint(level))
        return show(evaluator, evaluator.item(evaluator.parse(expression)), expression.strip(), format)

    def format(self, text: str, level: int = 0) -> str:
        """What `printf` makes of these arguments, such as `"%d\\n", count`."""
        return printf(self.inspector.present(self.inspector.viewpoint(level)), text)

    def address_of(self, expression: str, level: int = 0) -> int:
        evaluator = self.inspector.present(self.inspector.viewpoint(level))
        return evaluator.address(evaluator.parse(expression))

    def memory(self, address: int, bits: int = 0, format: str = "x") -> Iterator[Shown]:
        """One value after another from this address on: words, or pieces of `bits` bits, or strings."""
        return examine(self.inspector.present(self.inspector.viewpoint()), address, bits, format)

    def registers(self, level: int = 0, format: str = "") -> dict[str, list[Shown]]:
        """Those that users see, by group."""
        architecture, groups = self.process.architecture, dict[str, list[Shown]]()
        evaluator = self.inspector.present(self.inspector.viewpoint(level))
        named = [(each.group, each.name) for each in architecture.registers if not each.is_hidden]
        named += [("status", name) for name in ("pc", *(each.name for each in architecture.views))]
        for group, name in named:
            item = evaluator.scope.register(name)
            assert item
            groups.setdefault(group, []).append(show(evaluator, item, name, format))
        return groups

    def backtrace(self, start: int = 0, count: int = MAX_FRAMES) -> list[StackFrame]:
        """Innermost first, without cells."""
        return stack_frames(self.inspector, start, count, with_cells=False)

    def stack(self, start: int = 0, count: int = MAX_FRAMES) -> list[StackFrame]:
        return stack_frames(self.inspector, start, count, with_cells=True)

    @property
    def frame_count(self) -> int:
        return self.inspector.frame_count

    # Changing things

    @contextmanager
    def editing(self) -> Iterator[Process[System]]:
        """Change the process in any way. That becomes part of history, in place of all that came later."""
        before = self.process.snapshot()
        try:
            yield self.process
        except BaseException:
            self.timeline.restore(before)
            raise
        self._motion = None
        del self._transcript[self.process.host.printed :]
        self.inspector.forget_code()
        self.timeline.edited()

    def set(self, place: str, value: str | int, level: int = 0) -> Shown:
        """Both are expressions. Gives the place's new value."""
        with self.editing():
            return assign(self.inspector, self.inspector.viewpoint(level), place, str(value))

    def call(self, text: str, level: int = 0) -> Event:
        """Such as `sum(list, 5)`. It stops at breakpoints, and is `returned` when done."""
        self.begin_call(*call_arguments(self.inspector, self.inspector.viewpoint(level), text))
        return self.run()

    def begin_call(self, entry: int, arguments: Sequence[Argument] = ()) -> None:
        """Stand at a routine's first instruction. When it returns, the registers are put back."""
        with self.editing() as process:
            self._calls.append(self.caller.begin(process, entry, arguments))
            process[self.caller.controls.call] = len(self._calls)

    def _end_call(self) -> Event | None:
        process = self.process
        number = process[self.caller.controls.call]
        if not (number and self.caller.has_returned(process, self.symbols.effects_at(process.came_from))):
            return None
        call = self._calls[number - 1]
        routine = self.symbols.routine_at(call.entry)
        value = returned_value(self.inspector, routine, call.stack_pointer)
        with self.editing():
            self.caller.end(process, call)
        return Event("returned", value=value)


def _repeated(count: int, motion: Callable[[], Motion]) -> Motion:
    event = STEPPED
    for done in range(count):
        if done:
            yield RUNNING
        event = yield from motion()
        if event != STEPPED:
            break
    return event

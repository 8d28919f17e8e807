"""Compare a simulator's trace with a true run.

Simulators print before an instruction, or after it, or only when something is written. Each way of
reading the trace is tried, and the one that agrees for longest is taken to be the one that was meant.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from stepdown.checker.instructions import effects_at
from stepdown.checker.tracing import Step, traced
from stepdown.explain.diff.case import Case, Token, counted, digits_in
from stepdown.explain.diff.steps import Divergence, Place, describe, start
from stepdown.explain.diff.trace_lines import Shown, unknown_registers
from stepdown.explain.diff.trace_rows import Row, read_rows
from stepdown.explain.formulas import State, is_service
from stepdown.isa.operands import Bank
from stepdown.isa.values import Register
from stepdown.source.diagnostics import Diagnostic, Mistake, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_SILENT_STEPS = 100_000  # in a row, that a trace of writes does not show


class _Step(NamedTuple):
    """`stores` gives the width of what was stored at each address."""

    pc: int
    written: set[Register]
    changed: list[Register]
    stores: dict[int, int]
    is_service: bool


class _Run:
    """A true run, kept in step with one reading of the trace."""

    def __init__(self, case: Case, rows: list[Row], radix: int, unknown: set[Register]) -> None:
        self.case, self.rows, self.radix = case, rows, radix
        self.image, self._told = case.reference.image, list[Step]()
        built = case.reference.loaded()
        self.process = start(case, traced(built, built.program, self._told.append))
        self.agreed, self.has_ended = 0, False
        self.places = {each.place for row in rows for each in row.shown} | unknown
        self.shows_memory = any(isinstance(each, int) for each in self.places)
        self.given: dict[Register, int] = {}
        self._is_service: dict[int, bool] = {}
        is_shown = rows[0].pc and rows[0].pc.number() == self.process.pc
        while not is_shown and self.is_in_library():
            self.step()
        self.first_step = self.process.steps

    def is_in_library(self) -> bool:
        """Such as the start-up code, which their simulator need not have."""
        placed = self.image.section_at(self.process.pc)
        is_running = not self.has_ended and self.process.steps < MAX_SILENT_STEPS
        return bool(placed and placed.module.is_member and is_running)

    @property
    def is_over(self) -> bool:
        """It has halted, or gone back to whatever called it."""
        caller = self.given.get(self.case.reference.machine.convention.return_address)
        return self.has_ended or self.is_in_library() or self.process.pc == caller

    def step(self) -> _Step:
        process = self.process
        process.settle()  # an interrupt is taken between two rows
        pc, before = process.pc, list(process.registers)
        if pc not in self._is_service:
            self._is_service[pc] = is_service(effects_at(process, pc))
        self._told.clear()
        stop = process.run(1)
        if stop.reason == "limit" and stop.diagnostic:
            raise _Differs(self, stop.diagnostic)
        self.has_ended = stop.reason != "budget"
        writes = [write for step in self._told for write in step.writes]
        written = [place for place, *_ in writes if isinstance(place, Register)]
        changed = [each for each in written if process[each] != before[each.slot]]
        stores = {place: width for place, _, width, _ in writes if isinstance(place, int)}
        return _Step(pc, set(written), changed, stores, self._is_service[pc])

    def _differs(self, place: Place, expected: int | None, found: int | None, span: Span) -> _Differs:
        return _Differs(
            self, Divergence(self.process.steps, place, expected, found, span, self.given, self.first_step)
        )

    def _check_pc(self, token: Token | None) -> None:
        if token:
            self.process.settle()
        if token and token.number() != self.process.pc:
            raise self._differs(None, self.process.pc, token.number(), token.span)
        self.agreed += bool(token)

    def _check_values(self, shown: Iterable[Shown], step: _Step | None) -> None:
        for place, token in shown:
            found = token.number(self.radix) or 0
            if isinstance(place, int):
                values = self._in_memory(place, token, step)
            else:  # a float has no one written form
                values = [] if place.is_zero or place.width > 32 else [(self.process[place], place.width)]
            if values and not any(value in (found, found + (1 << width)) for value, width in values):
                raise self._differs(place, values[0][0], found, token.span)
            self.agreed += 1

    def _in_memory(self, address: int, token: Token, step: _Step | None) -> list[tuple[int, int]]:
        """It may be shown in the width that was stored, by the word, or by the unit."""
        architecture, peek = self.case.architecture, State.of(self.process).peek
        widths = [step.stores[address]] if step and address in step.stores else []
        widths += [architecture.word_bits]
        widths += [8 * architecture.unit_bytes] * (len(digits_in(token.text)) == 2 * architecture.unit_bytes)
        return [(value, width) for width in widths if (value := peek(address, width)) is not None]

    def _take_start_from(self, row: Row, *, is_after: bool) -> None:
        """What registers hold at the start is each simulator's own affair."""
        written = dict(effects_at(self.process, self.process.pc).writes if is_after else ())
        for place, token in row.shown:
            if isinstance(place, Register) and not (place in written or place.is_zero or place.width > 32):
                self.process[place] = self.given[place] = (token.number(self.radix) or 0) % (1 << place.width)
        self.agreed -= len(self.given)  # those prove nothing

    def by_steps(self, *, pc_is_after: bool, values_are_after: bool) -> None:
        self._take_start_from(self.rows[0], is_after=values_are_after)
        step = None
        for index, row in enumerate(self.rows):
            if step and self.has_ended:
                self._check_rest(self.rows[index:], step)
                return
            if step and step.is_service and row.pc and not self.image.section_at(row.pc.number() or 0):
                continue  # their simulator runs an operating system where ours does the service itself
            self._check_pc(None if pc_is_after else row.pc)
            self._check_values(() if values_are_after else row.shown, step)
            step = self.step()
            self._check_values(row.shown if values_are_after else (), step)
            self._check_pc(row.pc if pc_is_after and not self.has_ended else None)
            shown = {each.place for each in row.shown}
            for register in step.changed if values_are_after and not step.is_service else ():
                if register in self.places and register not in shown:
                    raise self._differs(register, self.process[register], None, row.span)
        if not self.is_over:
            self.step()  # the instruction that halts need not be shown

    def _check_rest(self, rows: list[Row], last: _Step) -> None:
        """A halted machine may be shown again, or go round its last jump, but must not go on."""
        for row in rows:
            pc = (row.pc.number() or 0) if row.pc else last.pc
            is_just_after = pc == self.process.pc or (pc > last.pc and len(rows) == 1)
            if pc != last.pc and self.image.section_at(pc) and not is_just_after:
                raise self._differs(None, None, pc, row.span)
            self._check_values(() if last.is_service else row.shown, last)

    def by_writes(self) -> None:
        """A write that changes nothing may be shown or left out."""
        waiting = deque((row.pc, each) for row in self.rows for each in row.shown)
        silent = 0
        while not self.has_ended and silent < MAX_SILENT_STEPS:
            step, silent = self.step(), silent + 1
            due: list[Register | int] = [each for each in step.changed if self._is_expected(each)]
            due += step.stores if self.shows_memory else ()
            while waiting and self._is_written_by(step, due, *waiting[0]):
                pc, shown = waiting.popleft()
                self.agreed, silent = self.agreed + bool(pc), 0
                self._check_values([shown], step)
                due = [each for each in due if not self._covers(shown, each)]
                step = step._replace(written=step.written - {shown.place})
            if due and not step.is_service:
                if not waiting:
                    return
                (pc, shown), place = waiting[0], due[0]
                value = (
                    self.process.peek(place, step.stores[place])
                    if isinstance(place, int)
                    else self.process[place]
                )
                raise self._differs(place, value, None, (pc or shown.value).span.through(shown.value.span))
        if waiting and not self.has_ended:
            message = f"the program makes no such write within the limit of {MAX_SILENT_STEPS:,} steps"
            raise _Differs(self, error("too-large", message, waiting[0][1].value.span))
        if waiting:
            raise self._differs(None, None, None, waiting[0][1].value.span)

    def _is_expected(self, register: Register) -> bool:
        """A trace may leave out special registers altogether."""
        kinds = self.case.architecture.instructions.operands.values()
        banks = (each.registers.values() for each in kinds if isinstance(each, Bank))
        return register in self.places or (
            register.group == "general" and any(register in each for each in banks)
        )

    def _is_written_by(self, step: _Step, due: list[Register | int], pc: Token | None, shown: Shown) -> bool:
        place = shown.place
        if pc and pc.number() != step.pc:
            return False
        is_due = any(self._covers(shown, each) for each in due)
        if is_due or isinstance(place, int):
            return is_due
        is_same = shown.value.number(self.radix) == self.process[place]
        return place.is_zero or (place in step.written and (bool(pc) or is_same))

    def _covers(self, shown: Shown, written: Register | int) -> bool:
        """A narrow store may be shown as the word around it."""
        architecture = self.case.architecture
        if isinstance(written, Register) or len(digits_in(shown.value.text)) == 2 * architecture.unit_bytes:
            return shown.place == written
        return shown.place in (written, written - written % architecture.word_units)


class _Differs(Exception):
    """`agreed` counts the values that were right before this one. A limit comes ready worded."""

    def __init__(self, run: _Run, divergence: Divergence | Diagnostic) -> None:
        self.agreed, self.divergence = run.agreed, divergence


def check(case: Case) -> str:
    rows = read_rows(case)
    if not rows:
        raise case.unreadable("any steps")
    values = [each.value.text for row in rows for each in row.shown]
    named = {frozenset(place for place, _ in row.shown if isinstance(place, Register)) for row in rows[:-1]}
    is_whole_state = len(named) < 2
    timings = [(False, True), *[(False, False)] * is_whole_state, (True, True)]
    readings: list[Callable[[_Run], None]] = [
        partial(_Run.by_steps, pc_is_after=pc, values_are_after=after) for pc, after in timings
    ]
    readings += [_Run.by_writes] * bool(values)
    failures, unfinished = list[_Differs](), list[_Run]()
    unknown = unknown_registers(case)
    for radix in _radixes(values, case.architecture.word_bits):
        for reading in readings:
            try:
                run = _Run(case, rows, radix, unknown)
                reading(run)
            except _Differs as failure:
                failures.append(failure)
                continue
            if run.is_over or case.is_partial:
                compared = (
                    f"with {counted(len(values), 'value')}" if values else "but only their PCs were read"
                )
                return f"{counted(len(rows), 'row')}, {compared}"
            unfinished.append(run)
    for run in unfinished[:1]:
        message = f"{case.name} ends, but the program goes on after {counted(run.process.steps - 1, 'step')}"
        case.incomplete(message, rows[-1].span, "this is the last step shown")
    # A reading that only met a limit may yet be right, so it wins a tie.
    found = max(failures, key=lambda each: (each.agreed, isinstance(each.divergence, Diagnostic))).divergence
    raise Mistake(describe(case, found) if isinstance(found, Divergence) else found)


def _radixes(values: list[str], word_bits: int) -> tuple[int, ...]:
    """Those that the values may be in, the likelier first."""
    bare = [each for each in values if not each.lower().lstrip("-").startswith(("x", "0x", "#"))]
    if not bare or not all(each.lstrip("-").isdigit() for each in bare):
        return (16,)
    return (10, 16) if any(each[0] == "-" or len(each) > word_bits // 4 for each in bare) else (16, 10)

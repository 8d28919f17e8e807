"""Compare a simulator's trace, or its final state, with a true run.

Simulators print before an instruction, or after it, or only when something is written. Each way of
reading the trace is tried, and the one that agrees for longest is taken to be the one that was meant.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from stepdown.engine.describe import name_of, place_of
from stepdown.engine.host import Host
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.explain.diff import images
from stepdown.explain.diff.case import Case, Token, counted
from stepdown.explain.diff.trace_rows import Row, Shown, read_rows
from stepdown.explain.formulas import Formulas, State
from stepdown.explain.instruction import explain_at, formulas_of
from stepdown.isa.operands import Bank, Immediate
from stepdown.isa.values import Register
from stepdown.source.diagnostics import Diagnostic, Mistake, error
from stepdown.source.text import Span

MAX_SILENT_STEPS = 100_000  # in a row, that a trace of writes does not show
MAX_FINAL_STEPS = 200_000_000
MAX_SECONDS = 20


class _Step(NamedTuple):
    """`changed` are the visible registers that differ afterwards; `store` is an address and a width."""

    pc: int
    changed: list[Register]
    store: tuple[int, int] | None
    is_service: bool


class _Differs(Exception):
    """`agreed` counts the values that were right before this one. `step` counts from 1; 0 is the start."""

    def __init__(
        self, run: _Run, place: Register | int | None, expected: int | None, found: int | None, span: Span
    ):
        self.agreed, self.step = run.agreed, run.process.steps
        self.place, self.expected, self.found, self.span = place, expected, found, span


class _Run:
    """A true run, kept in step with one reading of the trace."""

    def __init__(self, case: Case, rows: list[Row], radix: int) -> None:
        self.case, self.rows, self.radix = case, rows, radix
        self.process = _start(case)
        self.agreed, self.has_ended = 0, False
        self.visible = [each for each in case.architecture.registers if not each.is_hidden]
        self.places = {each.place for row in rows for each in row.shown}
        self.shows_memory = any(isinstance(each, int) for each in self.places)
        first = rows[0].pc and rows[0].pc.number()
        while first != case.reference.loaded().space.entry and self.is_in_library():
            self.step()

    def is_in_library(self) -> bool:
        """Such as the start-up code, which their simulator need not have."""
        placed = self.case.reference.image.section_at(self.process.pc)
        return bool(
            placed
            and placed.module.is_member
            and not self.has_ended
            and self.process.steps < MAX_SILENT_STEPS
        )

    def step(self) -> _Step:
        process = self.process
        pc, before, store, is_service = process.pc, list(process.registers), None, False
        if process.instruction_at(pc):
            effects = process.code.effects_at(pc, process.memory)[1]
            formulas = Formulas(effects, self.case.guide, State.of(process) if effects.store else State({}))
            address = effects.store and formulas.number(effects.store.address)
            store = (address, effects.store.value.width) if effects.store and address is not None else None
            is_service = formulas.is_service
        self.has_ended = process.run(1).reason != "budget"
        changed = [each for each in self.visible if process.registers[each.slot] != before[each.slot]]
        return _Step(pc, changed, store, is_service)

    def check_pc(self, token: Token | None) -> None:
        if token and token.number() != self.process.pc:
            raise _Differs(self, None, self.process.pc, token.number(), token.span)
        self.agreed += bool(token)

    def check_value(self, shown: Shown, step: _Step | None) -> None:
        """Memory may be shown by the word, by the unit, or in the width that was stored."""
        (place, token), process, architecture = shown, self.process, self.case.architecture
        found = token.number(self.radix) or 0
        if isinstance(place, int):
            stored = [step.store[1]] if step and step.store and step.store[0] == place else []
            widths = [*stored, architecture.word_bits, 8 * architecture.unit_bytes]
            values = [(State.of(process).peek(place, width), width) for width in widths]
        else:
            values = [(process[place], place.width)]
        is_ignored = isinstance(place, Register) and (
            place.is_zero or place.width > 32
        )  # floats have no one form
        if not is_ignored and not any(
            value in (None, found, found + (1 << width)) for value, width in values
        ):
            raise _Differs(self, place, values[0][0], found, token.span)
        self.agreed += 1

    def is_expected(self, register: Register) -> bool:
        """A trace may leave out special registers altogether."""
        banks = (
            each for each in self.case.architecture.instructions.operands.values() if isinstance(each, Bank)
        )
        return register in self.places or (
            register.group == "general" and any(register in bank.registers.values() for bank in banks)
        )

    def by_steps(self, *, pc_is_after: bool, values_are_after: bool) -> None:
        step = None
        for index, row in enumerate(self.rows):
            if self.has_ended:
                self._check_rest(index, step, has_moved=not values_are_after)
                return
            pc = row.pc and row.pc.number()
            if step and step.is_service and pc is not None and not self.case.reference.image.section_at(pc):
                continue  # their simulator runs an operating system where ours does the service itself
            self.check_pc(None if pc_is_after else row.pc)
            for each in () if values_are_after else row.shown:
                self.check_value(each, step)
            step = self.step()
            for each in row.shown if values_are_after else ():
                self.check_value(each, step)
            self.check_pc(row.pc if pc_is_after and not self.has_ended else None)
            absent = self.places.intersection(step.changed).difference(each.place for each in row.shown)
            for place in absent if values_are_after and not step.is_service else ():
                assert isinstance(place, Register)
                raise _Differs(self, place, self.process[place], None, row.span)
        if not self.has_ended:
            self.step()  # the instruction that halts need not be shown

    def _check_rest(self, index: int, last: _Step | None, *, has_moved: bool) -> None:
        """A halted machine may be shown again, or go round its last jump, but must not go on."""
        for row in self.rows[index:]:
            pc = row.pc and row.pc.number()
            is_own = pc is not None and last and pc != last.pc and self.case.reference.image.section_at(pc)
            if is_own and pc != self.process.pc and not (has_moved and row is self.rows[-1]):
                raise _Differs(self, None, None, pc, row.span)
            for each in row.shown if last and not last.is_service else ():
                self.check_value(each, last)

    def by_writes(self) -> None:
        """A write that changes nothing may be shown or left out."""
        waiting = deque((row.pc, each) for row in self.rows for each in row.shown)
        silent = 0
        while not self.has_ended and silent < MAX_SILENT_STEPS:
            before = State.of(self.process)
            written = self._written_next()
            step = self.step()
            due: list[Register | int] = [each for each in step.changed if self.is_expected(each)]
            due += [step.store[0]] if step.store and self.shows_memory else []
            silent += 1
            while waiting:
                pc, shown = waiting[0]
                place = self._place(shown.place, step)
                is_due = place in due or self._is_idle(shown, written, before, is_placed=bool(pc))
                if not is_due or (pc and pc.number() != step.pc):
                    break
                self.check_value(waiting.popleft()[1], step)
                due, written, silent = [each for each in due if each != place], written - {place}, 0
            if due and not step.is_service:
                if not waiting:
                    return
                raise self._missed(due[0], step, *waiting[0])
        if waiting and self.has_ended:
            raise _Differs(self, None, None, None, waiting[0][1].value.span)

    def _is_idle(self, shown: Shown, written: set[Register], before: State, *, is_placed: bool) -> bool:
        """Whether it is this step's write, though it changes nothing."""
        place = shown.place
        if isinstance(place, int):
            return False
        is_same = shown.value.number(self.radix) == before.registers[place]
        return place.is_zero or (place in written and (is_placed or is_same))

    def _written_next(self) -> set[Register]:
        process = self.process
        if not process.instruction_at(process.pc):
            return set()
        return {register for register, _ in process.code.effects_at(process.pc, process.memory)[1].writes}

    def _place(self, place: Register | int, step: _Step) -> Register | int:
        """A narrow store may be shown as the word around it."""
        word = self.case.architecture.word_units
        is_around = step.store and isinstance(place, int) and place == step.store[0] - step.store[0] % word
        return step.store[0] if step.store and is_around else place

    def _missed(self, place: Register | int, step: _Step, pc: Token | None, shown: Shown) -> _Differs:
        process = self.process
        value = (
            process[place] if isinstance(place, Register) else process.peek(place, (step.store or (0, 8))[1])
        )
        return _Differs(
            self, place, value, None, pc.span.through(shown.value.span) if pc else shown.value.span
        )


def _start(case: Case) -> Process[System]:
    process: Process[System] = case.reference.loaded().start(Host(case.stdin), engine="python")
    return process


def check(case: Case) -> str:
    rows = read_rows(case)
    if not rows:
        raise case.unreadable("any steps")
    values = [each.value.text for row in rows for each in row.shown]
    readings: list[Callable[[_Run], None]] = [
        partial(_Run.by_steps, pc_is_after=pc, values_are_after=after)
        for pc, after in ((False, True), (False, False), (True, True))
    ]
    readings += [_Run.by_writes] * bool(values)
    could_be_decimal = any(each.isdigit() for each in values) and all(
        each.lstrip("-").isdigit() or each[:1] in "x#" or each[:2] == "0x" for each in values
    )
    failures, unfinished = list[_Differs](), list[_Run]()
    for radix in (16, 10) if could_be_decimal else (16,):
        for reading in readings:
            run = _Run(case, rows, radix)
            try:
                reading(run)
            except _Differs as failure:
                failures.append(failure)
                continue
            if run.has_ended or case.is_partial or run.is_in_library():
                return f"{counted(len(rows), 'row')}, with {counted(len(values), 'value')}"
            unfinished.append(run)
    for run in unfinished[:1]:
        message = f"{case.name} ends, but the program goes on after {counted(run.process.steps - 1, 'step')}"
        case.incomplete(message, rows[-1].span, "this is the last step shown")
    raise Mistake(_describe(case, max(failures, key=lambda each: each.agreed)))


def _describe(case: Case, failure: _Differs) -> Diagnostic:
    """Run again to just before the guilty instruction, so as to work it through with its values."""
    place, expected, found, show = failure.place, failure.expected, failure.found, case.architecture.hex
    if expected is None:
        message = f"the program ends after {counted(failure.step, 'step')}, but {case.name} goes on"
        return error("wrong-step", message, failure.span)
    name = "PC" if place is None else place.name if isinstance(place, Register) else f"M[{show(place)}]"
    theirs = "no such write" if found is None else show(found) if found >= 0 else str(found)
    what, process = f"{name} = {show(expected)} expected, {theirs} found", _start(case)
    if not failure.step:
        return error("wrong-step", f"at the start: {what}; this is how the loader leaves it", failure.span)
    process.run(failure.step - 1)
    explanation, line = explain_at(case.reference.machine, process, process.pc), place_of(process, process.pc)
    cause = _cause(case, process, failure) if explanation and found is not None else ""
    message = f"step {failure.step:,}{f', line {line.line}' if line else ''}: {what}" + f"; {cause}" * bool(
        cause
    )
    notes = [f"at {name_of(process, process.pc)}: {explanation.text}"] if explanation else []
    notes += [*explanation.calculation, *explanation.effect] if explanation else []
    help = "if the branches before it went another way, the mistake is in one of those" * (found is None)
    return (
        error("wrong-step", message, line, help=help)
        .also(failure.span, f"{show(expected)} expected")
        .noting(*notes)
    )


def _cause(case: Case, process: Process[System], failure: _Differs) -> str:
    """Named only if making that mistake gives exactly what was found."""
    decoded, traits = process.code.decode(process.pc, process.memory)
    formulas = formulas_of(case.reference.machine, decoded, State.of(process), traits, process.byte_order)
    place, right, wrong, end = (
        failure.place,
        failure.expected or 0,
        failure.found or 0,
        process.pc + decoded.size,
    )
    bits, jump = case.architecture.word_bits, formulas.effects.jump
    guesses: list[tuple[int | None, str]] = []
    if place is None and jump:
        guesses += [(end, "the jump is taken"), (formulas.number(jump.target), "the jump is not taken")]
        guesses += [(right - decoded.size, "PC-relative counts from the next instruction")]
    elif place is None:
        return f"this instruction does not jump, so PC moves on by {decoded.size}"
    elif isinstance(place, Register):
        if all(register is not place for register, _ in formulas.effects.writes) and not formulas.is_service:
            return f"this instruction does not write {place.name}"
        guesses += [(process[place], f"{place.name} was not written")]
        guesses += [(right - decoded.size, "PC has already moved on to the next instruction")] * (
            right == end
        )
    for value, address in formulas.loads.items():
        guesses += [(formulas.number(address), "that is the operand's address, not what is stored there")]
        guesses += _load_slips(
            case, formulas, address_number=formulas.number(address), width=value.width, right=right
        )
    for _, field, kind in decoded.instruction.parts:
        if isinstance(kind, Immediate) and decoded.word >> field.shift + field.width - 1 & 1:
            gap = (1 << field.width) * getattr(kind, "scale", 1)
            how = "sign-extended" if field.is_signed else "extended with zeros"
            slips = (right + gap, right & gap - 1) if field.is_signed else (right - gap, right | -gap)
            guesses += [(each, f"the {field.width}-bit field is {how}") for each in slips]
    if wrong >> bits > 0 and not (wrong - right) % (1 << bits):
        return f"a result keeps only its low {bits} bits"
    guesses += [(int.from_bytes(right.to_bytes(bits // 8), "little"), "the bytes are in reverse order")]
    return next(
        (why for guess, why in guesses if guess is not None and not (guess - wrong) % (1 << bits)), ""
    )


def _load_slips(
    case: Case, formulas: Formulas, address_number: int | None, width: int, right: int
) -> Iterator[tuple[int | None, str]]:
    low = right & (1 << width) - 1
    if width < case.architecture.word_bits:
        yield low, f"the rest of the register is not cleared by this {width}-bit load"
        yield low | -(1 << width), "this load does not extend the sign"
    if address_number is not None:
        for step in (-case.architecture.word_units, case.architecture.word_units):
            there = address_number + step
            value = formulas.state.peek(there, width) if there >= 0 else None
            yield (
                value or None,
                f"that is what {case.architecture.hex(there)} holds: check the target address",
            )


def check_final(case: Case) -> str:
    """Registers and memory as the program leaves them."""
    process: Process[System] = case.reference.loaded().start(Host(case.stdin))
    if process.run(MAX_FINAL_STEPS, MAX_SECONDS).reason != "exited":
        raise Mistake(error("no-final-state", "the program does not end by itself, so it has no final state"))
    state, architecture, runs = State.of(process), case.architecture, []
    shown = [each for row in (read_rows(case) if case.is_text else []) for each in row.shown]
    with suppress(Mistake):
        dump = images.read_dump(case)
        runs = dump.runs if dump.has_addresses else images.place(case, dump)[1].runs
    if not (shown or runs):
        raise case.unreadable("any registers or memory")

    def differs(name: str, expected: str, found: str, span: Span | None) -> Mistake:
        help = "a trace of the run would show the step that goes wrong"
        return Mistake(
            error("wrong-state", f"at the end: {name} = {expected} expected, {found} found", span, help=help)
        )

    for place, token in shown:
        is_register = isinstance(place, Register)
        value = process[place] if isinstance(place, Register) else state.peek(place, architecture.word_bits)
        numbers = [token.number(radix) for radix in (16, 10)]
        if value is not None and not {value, value - (1 << architecture.word_bits)}.intersection(numbers):
            name = getattr(place, "name", "") if is_register else f"M[{place:X}]"
            raise differs(name, architecture.hex(value), token.text, token.span)
    unit, word = architecture.unit_bytes, architecture.word_bits // 8
    for address, data, span in runs:
        for start in range(0, len(data), word):
            piece, at = data[start : start + word], address + start // unit
            value = state.peek(at, 8 * len(piece))
            if value not in (None, int.from_bytes(piece, process.byte_order)):
                ours = f"{value:0{2 * len(piece)}X}"
                raise differs(name_of(process, at), ours, case.reference.image.word_text(piece).upper(), span)
    return counted(len(shown) + sum(len(run.data) for run in runs) // word, "value")

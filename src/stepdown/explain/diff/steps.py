"""Why one step of a simulator's trace came out wrong.

Each likely cause is a test: it is named only if making that mistake gives exactly what was found.
"""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.engine.describe import name_of, place_of
from stepdown.engine.host import Host
from stepdown.engine.process import Process
from stepdown.engine.program import Program
from stepdown.engine.system import System
from stepdown.explain.diff.case import Case, counted
from stepdown.explain.formulas import Formulas, State, is_service
from stepdown.explain.instruction import explain_at, formulas_of
from stepdown.isa import operations as op
from stepdown.isa.operands import Immediate, Relative
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register, Value
from stepdown.source.diagnostics import Diagnostic, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

Place = Register | int | None  # a register, an address, or the PC
Guesses = Iterator[tuple[int | None, str]]

# An operation, one that is often put in its place, and what is wrong with that
_MISTAKEN = (
    (op.SAR, op.SHR, "this shift must bring in copies of the sign, not zeros"),
    (op.SHR, op.SAR, "this shift must bring in zeros, not copies of the sign"),
    (op.SLT, op.ULT, "this comparison is signed"),
    (op.SLE, op.ULE, "this comparison is signed"),
    (op.ULT, op.SLT, "this comparison is unsigned"),
    (op.SDIV, op.UDIV, "this division is signed"),
    (op.SREM, op.UREM, "this division is signed"),
    (op.UDIV, op.SDIV, "this division is unsigned"),
    (op.UREM, op.SREM, "this division is unsigned"),
    (op.SUB, op.ADD, "that is the sum, not the difference"),
)


class Divergence(NamedTuple):
    """What is wrong after `steps` steps. Their simulator began after `first_step`, with `given` registers."""

    steps: int
    place: Place
    expected: int | None  # None if the program has ended
    found: int | None  # None if the trace shows no such write
    span: Span
    given: dict[Register, int]
    first_step: int


def start(case: Case, program: Program) -> Process[System]:
    return program.start(Host(case.stdin), engine="python")


def describe(case: Case, divergence: Divergence) -> Diagnostic:
    """Run again to just before the guilty instruction, so as to work it through with its values."""
    steps, place, expected, found, span, given, first_step = divergence
    show, step = case.architecture.hex, steps - first_step
    if expected is None:
        return error("wrong-step", f"{case.name} goes on after the program's {counted(step, 'step')}", span)
    name = "PC" if place is None else place.name if isinstance(place, Register) else f"M[{show(place)}]"
    theirs = "no such write" if found is None else show(found) if found >= 0 else str(found)
    what = f"{name} = {show(expected)} expected, {theirs} found"
    if not step:
        return error(
            "wrong-step", f"at the start: {what}", span, help="check your loader, and --load-address"
        )
    process = start(case, case.reference.loaded().program)
    process.run(first_step)
    for register, value in given.items():
        process[register] = value
    process.run(step - 1)
    process.settle()
    explanation, line = explain_at(case.reference.machine, process, process.pc), place_of(process, process.pc)
    cause = _cause(case, process, place, expected, found) if explanation and found is not None else ""
    message = f"step {step:,}{f', line {line.line}' if line else ''}: {what}" + f"; {cause}" * bool(cause)
    help = "either this write was lost, or a jump since the last one went the wrong way" * (found is None)
    diagnostic = error("wrong-step", message, line, help=help).also(span, f"{show(expected)} expected")
    if explanation is None:
        return diagnostic
    at = f"at {name_of(process, process.pc)}: {explanation.text}"
    return diagnostic.noting(at, *explanation.calculation, *explanation.effect)


def _cause(case: Case, process: Process[System], place: Place, right: int, wrong: int) -> str:
    decoded, traits = process.code.decode(process.pc, process.memory)
    formulas = formulas_of(case.reference.machine, decoded, State.of(process), traits, process.byte_order)
    effects, bits = formulas.effects, case.architecture.word_bits
    if is_service(effects):
        return "if the program reads input, give the same with --input" * (
            place is not None and not case.stdin
        )
    if place is None and not effects.jump and process.pending is None:
        return f"this instruction does not jump, so PC moves on by {decoded.size}"
    if isinstance(place, Register) and all(register is not place for register, _ in effects.writes):
        return f"this instruction does not write {place.name}"
    if wrong >> bits > 0 and not (wrong - right) % (1 << bits):
        return f"a result keeps only its low {bits} bits"
    reversed_bytes = int.from_bytes((right % (1 << bits)).to_bytes(bits // 8), "little")
    guesses = [
        *(_jump_slips(formulas, decoded, right) if place is None else ()),
        *(_register_slips(formulas, decoded, place, right) if isinstance(place, Register) else ()),
        *([(decoded.address, "PC has already moved on")] if right == decoded.address + decoded.size else ()),
        *_load_slips(case, formulas, right),
        *_extension_slips(decoded, right),
        (reversed_bytes, "the bytes are in reverse order"),
    ]
    return next(
        (why for guess, why in guesses if guess is not None and not (guess - wrong) % (1 << bits)), ""
    )


def _register_slips(formulas: Formulas, decoded: Decoded, register: Register, right: int) -> Guesses:
    def mistaken(value: Value, old: op.Operation, new: op.Operation) -> Value:
        if not value.operands:
            return value
        operands = tuple(mistaken(each, old, new) for each in value.operands)
        return Value(new if value.operation is old else value.operation, value.width, operands)

    value, jump = dict(formulas.effects.writes)[register], formulas.effects.jump
    for old, new, why in _MISTAKEN:
        yield formulas.number(mistaken(value, old, new)), why
    if jump and jump.kind == "call" and jump.delay == "none":
        yield right + decoded.size, "a call without a delay slot returns to the very next instruction"
    elif jump and jump.kind == "call":
        yield right - decoded.size, "a call returns to the instruction after its delay slot"
    yield formulas.state.registers[register], f"{register.name} was not written"


def _jump_slips(formulas: Formulas, decoded: Decoded, right: int) -> Guesses:
    if jump := formulas.effects.jump:
        yield decoded.address + decoded.size, "the jump should be taken"
        yield (
            formulas.number(jump.target),
            "the jump should not be taken" if jump.delay == "none" else "the delay slot comes first",
        )
        yield right - decoded.size, "PC-relative counts from the next instruction"


def _load_slips(case: Case, formulas: Formulas, right: int) -> Guesses:
    architecture = case.architecture
    for value, sum in formulas.loads.items():
        address, low = formulas.number(sum), right & (1 << value.width) - 1
        yield address, "that is the operand's address, not what is stored there"
        if value.width < architecture.word_bits:
            yield low, f"this {value.width}-bit load does not fill the rest of the register with zeros"
            yield low | -(1 << value.width), "this load does not extend the sign"
        for there in (
            (address - architecture.word_units, address + architecture.word_units) if address else ()
        ):
            held = formulas.state.peek(there, value.width)
            yield held or None, f"that is what {architecture.hex(there)} holds: check the target address"


def _extension_slips(decoded: Decoded, right: int) -> Guesses:
    for _, field, kind in decoded.instruction.parts:
        if isinstance(kind, Immediate) and decoded.word >> field.shift + field.width - 1 & 1:
            gap = (1 << field.width) * (kind.scale if isinstance(kind, Relative) else 1)
            how = "sign-extended" if field.is_signed else "extended with zeros"
            for slip in (right + gap, right & gap - 1) if field.is_signed else (right - gap, right | -gap):
                yield slip, f"the {field.width}-bit field must be {how}"

"""Real instructions, read and encoded from the instruction table and nothing else.

A row's syntax, `lw {rt}, {offset}({base})`, gives one `Slot` for each operand. The type of the
field says what fits the slot. A field whose value needs a symbol waits for pass 2, and goes on to
the linker as a relocation if it still depends on an address then.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from stepdown.assembler.assembly import Site
from stepdown.assembler.expressions import Binary, Expression, Name, Sum
from stepdown.isa.operands import Bank, Field, Relative, Selector
from stepdown.isa.table import Instruction
from stepdown.machines.mips import relocations
from stepdown.machines.mips.instructions.table import CONDITION, PAIR, BitSpan, InRegion
from stepdown.machines.mips.registers import COPROCESSOR_0, GENERAL
from stepdown.machines.mips.syntax.operands import Operand, plain_name, word
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

LATER = 1 << 40  # a slot's answer for an operand that fits but has no number yet
LOWEST_CODE_ADDRESS = 0x1000  # a smaller number after a branch is a mistake for a label

_HALVES = {
    "hi": relocations.HI16,
    "lo": relocations.LO16,
    "upper": relocations.UPPER16,
    "lower": relocations.LOWER16,
}
_PARTS = _HALVES | {
    "short": relocations.SHORT16,
    "gp_rel": relocations.GPREL16,
    "got": relocations.GOT16,
    "call16": relocations.CALL16,
    "got_lo": relocations.LO16,  # what is left to add to the address in a `%got` slot
}
_GENERAL_NUMBERS = {register.slot: number for number, register in enumerate(GENERAL)}
_CONTROL_NAMES = {f"${register.name}": f"${number}" for number, register in COPROCESSOR_0.items()}


class Slot(NamedTuple):
    """`read` gives the field's number for an operand, or None if it does not fit. `wants` is for messages."""

    name: str
    field: Field
    read: Callable[[Operand], int | None]
    wants: str
    base: Field | None = None


class RealForm(NamedTuple):
    row: Instruction
    slots: tuple[Slot, ...]
    is_branch: bool
    is_plain: bool  # it needs none of `_adjusted`

    def fit(self, operands: list[Operand]) -> tuple[int, list[tuple[Slot, Operand]]] | None:
        """The word so far and the fields still to fill, if these operands are this form's."""
        if len(operands) != len(self.slots):
            return None
        bits, later = self.row.match, []
        for index, slot in enumerate(self.slots):
            operand = operands[index]
            number = slot.read(operand)
            if number is None or (slot.base is None) != (operand.base is None):
                return None
            if operand.base and slot.base:
                bits |= _GENERAL_NUMBERS[operand.base.slot] << slot.base.shift
            if number == LATER:
                later.append((slot, operand))
            else:
                bits |= slot.field.insert(number)
        return bits, later


@cache
def real_form(row: Instruction) -> RealForm:
    slots: list[Slot] = []
    for piece in filter(None, row.syntax.partition(" ")[2].replace(" ", "").split(",")):
        name, _, base = piece.replace("{", "").replace("}", "").removesuffix(")").partition("(")
        if isinstance(row.operands.get(name), BitSpan):
            slots.append(_number_slot("position", Field("position", 0, 0), 0, 31))
            slots.append(_number_slot("size", Field("size", 0, 0), 1, 32))
        else:
            slots.append(_slot(row, name)._replace(base=row.fields[base] if base else None))
    is_odd = any(kind is PAIR or isinstance(kind, BitSpan) for kind in row.operands.values())
    is_plain = not is_odd and row.mnemonic not in ("clo", "clz")
    return RealForm(row, tuple(slots), row.group in ("branch", "jump"), is_plain)


def _slot(row: Instruction, name: str) -> Slot:
    if name not in row.fields:  # a plug-in's syntax may spell out a register
        return Slot(
            name, Field(name, 0, 0), lambda it: 0 if it.register and it.register.name == name else None, name
        )
    field, kind = row.fields[name], row.operands[name]
    if isinstance(kind, Bank):
        numbers = {register.slot: number for number, register in kind.registers.items()}
        if kind is CONDITION:
            return Slot(name, field, partial(_condition, numbers), "a condition flag, 0 to 7")
        is_float = next(iter(kind.registers.values())).group == "float"
        wants = "a floating-point register" if is_float else "a register"
        return Slot(name, field, lambda it: numbers.get(it.register.slot) if it.register else None, wants)
    if isinstance(kind, Relative):
        return Slot(name, field, _destination, "a label")
    if isinstance(kind, Selector) and kind.names:
        choices = {choice: number for number, choice in enumerate(kind.names) if choice}
        wants = "one of " + ", ".join(choices) if len(choices) < 32 else "a register's number, such as $12"
        return Slot(name, field, lambda it: choices.get(_spelling(it)), wants)
    return _number_slot(name, field, field.lowest, field.highest)


def _number_slot(name: str, field: Field, lowest: int, highest: int) -> Slot:
    def read(operand: Operand) -> int | None:
        number = operand.number
        if operand.part:
            if field.width != 16:
                return None
            is_known = number is not None and operand.part in _HALVES
            return _HALVES[operand.part].compute(0, number or 0, 0) if is_known else LATER
        if operand.is_far:
            return None
        if number is not None:
            return number if lowest <= number <= highest else None
        return LATER if operand.expression and field.width and not operand.is_address else None

    return Slot(name, field, read, f"a number from {lowest} to {highest}")


def _condition(numbers: dict[int, int], operand: Operand) -> int | None:
    if operand.register:
        return numbers.get(operand.register.slot)
    return operand.number if operand.number in numbers.values() else None


def _spelling(operand: Operand) -> str:
    """An operand as a selector would name it. A coprocessor's registers go by number: `$12`."""
    if operand.register:
        return f"${_GENERAL_NUMBERS.get(operand.register.slot)}"
    name = plain_name(operand)
    return _CONTROL_NAMES.get(name.name.lower(), name.name) if name else ""


def _destination(operand: Operand) -> int | None:
    is_stray = operand.number is not None and abs(operand.number) < LOWEST_CODE_ADDRESS
    return LATER if operand.is_value and not operand.part and not is_stray else None


def emit(unit: Unit, form: RealForm, operands: list[Operand], span: Span) -> bool:
    """Assemble the instruction, if the operands are this form's."""
    fitted = form.fit(operands)
    if fitted is None:
        return False
    bits, later = fitted
    if not form.is_plain:
        bits = _adjusted(unit, form, operands, bits)
    if later:
        unit.defer(4, span, "instruction", partial(_complete, unit, bits, later, form.row))
    else:
        unit.emit(bits.to_bytes(4, unit.module.byte_order), span, "instruction")
    return True


def _adjusted(unit: Unit, form: RealForm, operands: list[Operand], bits: int) -> int:
    row = form.row
    if row.mnemonic in ("clo", "clz") and unit.dialect.repeats_rd_in_clz:
        bits |= row.fields["rd"].extract(bits) << 16  # the manual repeats rd where MARS leaves zero
    for name, kind in row.operands.items():
        if isinstance(kind, BitSpan):
            position, size = (operand.number or 0 for operand in operands[-2:])
            if position + size > 32:
                message = f"{size} bits from bit {position} would reach past bit 31"
                raise Mistake(error("out-of-range", message, operands[-1].span))
            bits |= row.fields[name].insert(kind.encode(position, size))
    for slot, operand in zip(form.slots, operands, strict=True):
        if row.operands.get(slot.name) is PAIR and slot.field.extract(bits) % 2:
            message = "a double takes two registers, and the first should be even"
            help = "MARS and real processors refuse an odd one"
            unit.report.add(warning("odd-double", message, operand.span, help=help))
    return bits


def _complete(unit: Unit, bits: int, later: list[tuple[Slot, Operand]], row: Instruction, site: Site) -> int:
    for slot, operand in later:
        value = (
            unit.value(operand.expression) if operand.expression else Sum((operand.number or 0) % (1 << 32))
        )
        kind = row.operands[slot.name]
        if operand.part:
            number = _part(unit, site, operand, value)
        elif isinstance(kind, Relative):
            number = _reach(site, operand, value, slot.field, is_jump=isinstance(kind, InRegion))
        else:
            number = _late_number(operand, value, slot)
        bits |= slot.field.insert(number)
    return bits


def _reach(site: Site, operand: Operand, value: Sum, field: Field, *, is_jump: bool) -> int:
    if value.number % 4:
        message = "this is not the address of an instruction, which is a multiple of 4"
        raise Mistake(error("misaligned-target", message, operand.span))
    distance = value.plus(site.address, -1)
    if is_jump:
        site.relocate(relocations.JUMP, value, operand.span)
    elif distance.terms:
        site.relocate(relocations.PC16, value.plus(Sum(-4)), operand.span)
    else:
        words = distance.number // 4 - 1
        if not field.lowest <= words <= field.highest:
            message = f"this is {abs(words):,} instructions away, and a branch reaches {field.highest:,}"
            help = "branch on the opposite condition around a `j`, which reaches much further"
            raise Mistake(error("out-of-reach", message, operand.span, help=help))
        return words
    return 0


def _late_number(operand: Operand, value: Sum, slot: Slot) -> int:
    if value.terms:
        message = f"expected {slot.wants}, but this is an address"
        raise Mistake(error("not-a-number", message, operand.span, help="load it into a register with `la`"))
    number = word(value.number, operand.span)
    if not slot.field.lowest <= number <= slot.field.highest:
        help = "if it is defined before this line, the assembler can choose a longer form"
        raise Mistake(
            error("out-of-range", f"expected {slot.wants}, but this is {number}", operand.span, help=help)
        )
    return number


def _part(unit: Unit, site: Site, operand: Operand, value: Sum) -> int:
    part = operand.part
    if part in ("got", "got_lo", "call16") and (name := _leading_name(operand.expression)):
        # A global has a GOT slot of its own. A local shares one with its 64 KiB page.
        start, symbol = unit.value(name), unit.module.symbols[name.name]
        if part == "call16" or unit.is_declared(name.name) or start.base is symbol:
            if part == "got_lo":
                return value.number - start.number
            value = Sum(0, ((symbol, 1),))
    if part in _HALVES and not value.terms:
        return _HALVES[part].compute(0, word(value.number, operand.span), 0)
    site.relocate(_PARTS[part], value, operand.span)
    return 0


def _leading_name(expression: Expression | None) -> Name | None:
    while isinstance(expression, Binary):
        expression = expression.left
    return expression if isinstance(expression, Name) else None

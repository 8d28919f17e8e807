"""Match a row of the pseudo-instruction table to operands, and fill in its expansion."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from stepdown.assembler.expressions import Known, Name, Sum
from stepdown.machines.mips.registers import AT, FLOATS, GENERAL, ZERO
from stepdown.machines.mips.syntax.literals import float_bits
from stepdown.machines.mips.syntax.operands import Operand, plain_name, signed
from stepdown.machines.mips.syntax.pseudo import Pseudo
from stepdown.machines.mips.syntax.unit import REGISTERS, Unit
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

Bindings = dict[str, Operand]
Maker = Callable[[Unit, Bindings, Span], Operand]


class Hole(NamedTuple):
    fits: Callable[[Operand], bool]
    wants: str


def _between(lowest: int, highest: int, *, or_part: bool = False, or_late: bool = False) -> Hole:
    def fits(it: Operand) -> bool:
        if it.part or it.is_far:
            return or_part and bool(it.part)
        if it.number is not None:
            return lowest <= it.number <= highest
        return or_late and it.expression is not None and not it.is_address

    return Hole(fits, f"a number from {lowest} to {highest}")


def _is_whole(it: Operand) -> bool:
    return it.is_value and not it.part


def _is_immediate(it: Operand) -> bool:
    """A label may stand for its address, but `t1` in `add $t0, $t0, t1` has only lost its `$`."""
    name = plain_name(it)
    return _is_whole(it) and not (name and it.is_address and f"${name.name}" in REGISTERS)


_GENERAL = Hole(lambda it: it.register is not None and it.register.group == "general", "a register")
_FLOAT = Hole(lambda it: it.register in FLOATS, "a floating-point register")
HOLES = {
    **dict.fromkeys(("rd", "rs", "rt", "base"), _GENERAL),
    **dict.fromkeys(("fd", "fs"), _FLOAT),
    "own": Hole(lambda it: _GENERAL.fits(it) and it.register not in (ZERO, AT), "a register"),
    "numbered": Hole(lambda it: _GENERAL.fits(it) and it.span.text[1:].isdecimal(), _FLOAT.wants),
    "$zero": Hole(lambda it: it.register is ZERO, "a register"),
    "0": _between(0, 0),
    "u5": _between(0, 31, or_late=True),
    "s16": _between(-0x8000, 0x7FFF, or_part=True),
    "u16": _between(0, 0xFFFF, or_part=True),
    "short": _between(-0x8000, 0x7FFF, or_part=True, or_late=True),
    "negatable": _between(-0x7FFF, 0x8000),
    "round": Hole(lambda it: it.number is not None and not it.part and not it.number & 0xFFFF, "a number"),
    "number": Hole(lambda it: it.number is not None, "a number"),
    "imm": Hole(_is_immediate, "a number"),
    "real": Hole(lambda it: it.real is not None or it.number is not None, "a number"),
    "label": Hole(_is_whole, "a label"),
    "place": Hole(lambda it: it.is_address and not it.part, "a label"),
    "name": Hole(lambda it: it.is_address and plain_name(it) is not None and not it.is_far, "a label"),
    "symbol": Hole(lambda it: it.is_address and _is_immediate(it), "a number"),
    "address": Hole(lambda it: it.is_value, "an address"),
    "any": Hole(lambda it: True, "a register or a number"),
    "": Hole(lambda it: it.is_bare, "an address"),
}


def _part(name: str) -> Callable[[Unit, Operand], Operand]:
    def take(unit: Unit, operand: Operand) -> Operand:
        result = operand.copy()
        result.part, result.is_far = name, False
        return result

    return take


def _far(unit: Unit, operand: Operand) -> Operand:
    """MARS takes the long way here even for a small number. SPIM and GNU as do not."""
    result = operand.copy()
    result.is_far = not operand.part and not unit.dialect.takes_short_ways
    return result


def _next_register(unit: Unit, operand: Operand) -> Operand:
    """After $ra comes $zero: old compilers for SPIM save $ra with `sd`."""
    bank = FLOATS if operand.register in FLOATS else GENERAL
    return Operand(operand.span, bank[(bank.index(operand.register) + 1) % len(bank)])


def _over(unit: Unit, count: Operand) -> Operand:
    """Where a branch goes that skips its delay slot, if it has one, and `count` instructions."""
    result = Operand(count.span)
    result.expression = Known(unit.here.plus(Sum(4 * (1 + unit.has_slots + (count.number or 0)))), count.span)
    return result


def _rest_of_turn(unit: Unit, operand: Operand) -> Operand:
    return operand if operand.number == 0 else operand.plus(32, -1)


def _real_bits(size: int, shift: int) -> Callable[[Unit, Operand], Operand]:
    def bits(unit: Unit, operand: Operand) -> Operand:
        real = float(operand.number or 0) if operand.real is None else operand.real
        return Operand(operand.span, number=signed(float_bits(real, size, operand.span) >> shift))

    return bits


OPERATORS: dict[str, Callable[[Unit, Operand], Operand]] = {
    **{name: _part(name) for name in ("hi", "lo", "upper", "lower", "short", "got", "got_lo")},
    "far": _far,
    "next": _next_register,
    "float": lambda unit, operand: Operand(operand.span, FLOATS[GENERAL.index(operand.register)]),
    "code_high": lambda unit, operand: Operand(operand.span, number=(operand.number or 0) >> 10),
    "code_low": lambda unit, operand: Operand(operand.span, number=(operand.number or 0) & 0x3FF),
    "over": _over,
    "neg": lambda unit, operand: operand.plus(0, -1),
    "rest": _rest_of_turn,
    "single": _real_bits(4, 0),
    "double_low": _real_bits(8, 0),
    "double_high": _real_bits(8, 32),
    "saved_gp": lambda unit, operand: operand.plus(unit.saved_gp),
}


class PseudoForm(NamedTuple):
    """`holes` has each operand's name, and its base register's or ""."""

    row: Pseudo
    holes: tuple[tuple[str, str], ...]

    def bind(self, operands: list[Operand]) -> Bindings | None:
        if len(operands) != len(self.holes):
            return None
        bound: Bindings = {}
        for (name, base), operand in zip(self.holes, operands, strict=True):
            if not fits(name, base, operand):
                return None
            bound[name] = operand
            if base:
                if bound.setdefault(base, Operand(operand.span, operand.base)).register is not operand.base:
                    return None
                bound[name] = operand.copy()
                bound[name].base = None
        return bound


def fits(name: str, base: str, operand: Operand) -> bool:
    has_right_shape = bool(base) == (operand.base is not None) or name in ("address", "any")
    return has_right_shape and HOLES[name].fits(operand)


@cache
def pseudo_form(row: Pseudo) -> PseudoForm:
    pieces = [piece.removesuffix(")").partition("(") for piece in _split(row.syntax)[1]]
    return PseudoForm(row, tuple((name, base) for name, _, base in pieces))


@cache
def steps(expansion: str) -> list[tuple[str, list[Maker]]]:
    """Each instruction of an expansion, with a function to make each of its operands."""
    written = map(_split, expansion.split("; ") if expansion else ())
    return [(mnemonic, [_maker(piece) for piece in pieces]) for mnemonic, pieces in written]


def _split(instruction: str) -> tuple[str, list[str]]:
    mnemonic, _, rest = instruction.partition(" ")
    return mnemonic, rest.split(", ") if rest else []


def _maker(text: str) -> Maker:
    """operand = operand? "(" operand ")" | "%" operator "(" operand ")" | hole ("+" number)? | literal"""
    head, _, last = text.removesuffix(")").rpartition("(")
    if text.endswith(")") and (head[:1] != "%" or "(" in head):
        return _with_base(_maker(head or "0"), _maker(last), is_bare=not head)
    if text.endswith(")"):
        operator, inner = OPERATORS[head[1:]], _maker(last)
        return lambda unit, bound, span: operator(unit, inner(unit, bound, span))
    if text in REGISTERS:
        return lambda unit, bound, span: Operand(span, REGISTERS[text])
    if text.removeprefix("-").isdecimal():
        return lambda unit, bound, span: Operand(span, number=int(text))
    name, _, addend = text.partition("+")
    if name not in HOLES:
        return lambda unit, bound, span: _symbol(name, span)
    return lambda unit, bound, span: bound[name].plus(int(addend)) if addend else bound[name]


def _with_base(offset: Maker, base: Maker, is_bare: bool) -> Maker:
    def make(unit: Unit, bound: Bindings, span: Span) -> Operand:
        operand = offset(unit, bound, span).copy()
        operand.base, operand.is_bare = base(unit, bound, span).register, is_bare
        return operand

    return make


def _symbol(name: str, span: Span) -> Operand:
    operand = Operand(span)
    operand.expression, operand.is_address = Name(name, span), True
    return operand

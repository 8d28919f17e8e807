"""What each operation makes of constants, at the target's widths."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Sequence

from stepdown.compiler.ir import DIVISIONS, SHIFTS, Constant, Op, Type, integer
from stepdown.compiler.model import DataModel, quotient

_ON_UNSIGNED: dict[Op, Callable[..., int]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.UDIV: operator.floordiv,
    Op.UREM: operator.mod,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.SHL: operator.lshift,
    Op.SHR: operator.rshift,
    Op.NEG: operator.neg,
    Op.NOT: operator.invert,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.ULT: operator.lt,
    Op.ULE: operator.le,
    Op.ZEXT: int,
    Op.TRUNC: int,
}
_ON_SIGNED: dict[Op, Callable[..., int]] = {
    Op.SDIV: quotient,
    Op.SREM: lambda a, b: a - quotient(a, b) * b,
    Op.SAR: operator.rshift,
    Op.SLT: operator.lt,
    Op.SLE: operator.le,
    Op.SEXT: int,
}
_ON_FLOATS: dict[Op, Callable[..., float]] = {
    Op.FADD: operator.add,
    Op.FSUB: operator.sub,
    Op.FMUL: operator.mul,
    Op.FDIV: operator.truediv,
    Op.FNEG: operator.neg,
    Op.FEQ: operator.eq,
    Op.FNE: operator.ne,
    Op.FLT: operator.lt,
    Op.FLE: operator.le,
    Op.FLOAT_RESIZE: float,
    Op.FLOAT_TO_SINT: math.trunc,
}
IEEE_LETTERS = {32: "f", 64: "d"}  # as `struct` names them


def evaluate(op: Op, type: Type, operands: Sequence[Constant], model: DataModel) -> Constant | None:
    """The result, unless C leaves it undefined or only the machine can say what it is."""
    if op in DIVISIONS and operands[1].value == 0:
        return None
    if op in SHIFTS and operands[1].value >= type.bits:
        return None
    if op in _ON_UNSIGNED:
        return integer(_ON_UNSIGNED[op](*(each.value for each in operands)), type)
    if op in _ON_SIGNED:
        return integer(_ON_SIGNED[op](*(each.signed for each in operands)), type)
    if op in (Op.SINT_TO_FLOAT, Op.UINT_TO_FLOAT):
        whole = operands[0].signed if op is Op.SINT_TO_FLOAT else operands[0].unsigned
        is_exact = model.float and whole.bit_length() <= model.float.fraction_bits
        return Constant(float(whole), type) if is_exact else None
    if op in _ON_FLOATS and operands[0].type.bits in IEEE_LETTERS:
        try:
            return _round(_ON_FLOATS[op](*(each.value for each in operands)), type)
        except (ArithmeticError, ValueError):
            return None
    return None


def _round(value: float, type: Type) -> Constant | None:
    if not type.is_float:
        result = integer(int(value), type)
        return result if result.signed == value else None
    letter = "<" + IEEE_LETTERS[type.bits]
    return None if math.isnan(value) else Constant(struct.unpack(letter, struct.pack(letter, value))[0], type)

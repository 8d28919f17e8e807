"""Operations that a machine lacks: others that do the same, or else the run-time library.

The library's functions have libgcc's names, so that our objects and gcc's can use either library.
In them `si`, `di` and `ti` mean integers of one, two and four words, `sf` float and `df` double.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepdown.compiler.folding import possible_ones
from stepdown.compiler.ir import Op, Operand, Type, integer

if TYPE_CHECKING:
    from stepdown.compiler.backend.lower import Lowering

# {0} is the mode of the first operand and {1} that of the result.
_HELPERS = {
    Op.ADD: "add{0}3",
    Op.SUB: "sub{0}3",
    Op.NEG: "neg{0}2",
    Op.MUL: "mul{0}3",
    Op.SDIV: "div{0}3",
    Op.UDIV: "udiv{0}3",
    Op.SREM: "mod{0}3",
    Op.UREM: "umod{0}3",
    Op.SHL: "ashl{0}3",
    Op.SHR: "lshr{0}3",
    Op.SAR: "ashr{0}3",
    Op.FADD: "add{0}3",
    Op.FSUB: "sub{0}3",
    Op.FMUL: "mul{0}3",
    Op.FDIV: "div{0}3",
    Op.SINT_TO_FLOAT: "float{0}{1}",
    Op.UINT_TO_FLOAT: "floatun{0}{1}",
    Op.FLOAT_TO_SINT: "fix{0}{1}",
    Op.FLOAT_TO_UINT: "fixuns{0}{1}",
}
# The helper, and how to compare what it gives with what number.
_COMPARERS = {
    Op.SLT: ("cmp", Op.SLT, 1),
    Op.SLE: ("cmp", Op.SLE, 1),
    Op.ULT: ("ucmp", Op.SLT, 1),
    Op.ULE: ("ucmp", Op.SLE, 1),
    Op.FEQ: ("le", Op.EQ, 0),
    Op.FNE: ("le", Op.NE, 0),
    Op.FLT: ("le", Op.SLT, 0),
    Op.FLE: ("le", Op.SLE, 0),
}
_SIGNED_TWIN = {Op.UDIV: Op.SDIV, Op.UREM: Op.SREM, Op.SHR: Op.SAR, Op.ULT: Op.SLT, Op.ULE: Op.SLE}


def substitute_word_operation(
    code: Lowering, op: Op, type: Type, operands: Sequence[Operand]
) -> Operand | None:
    """A few operations that the machine may have, in place of one on words that it lacks."""
    compute, a, b = code.compute, operands[0], operands[-1]
    top = a.type.bits - 1
    twin = _SIGNED_TWIN.get(op)
    if (
        twin
        and not any(possible_ones(each, code.definitions) >> top for each in operands)
        and code.has(twin, a, b)
    ):
        return code.create(twin, type, operands)
    if twin in (Op.SLT, Op.SLE):
        return compute(twin, compute(Op.ADD, a, 1 << top), compute(Op.ADD, b, 1 << top))
    if op is Op.XOR:
        return compute(Op.SUB, compute(Op.OR, a, b), compute(Op.AND, a, b))
    if op is Op.SREM and code.has(Op.SDIV, a, b):
        return compute(Op.SUB, a, compute(Op.MUL, compute(Op.SDIV, a, b), b))
    if op in (Op.SHR, Op.SAR) and b == integer(top, b.type):
        is_negative = compute(Op.SLT, a, 0)
        return is_negative if op is Op.SHR else compute(Op.NEG, is_negative)
    return None


def call_library(code: Lowering, op: Op, type: Type, operands: Sequence[Operand]) -> Operand:
    source, pair = operands[0].type, Type(2 * code.word_type.bits)
    if op is Op.FNEG:
        *low, high = code.words(operands[0])
        return code.join(type, [*low, code.compute(Op.ADD, high, 1 << (high.type.bits - 1))])
    # An unsigned word is converted as a pair.
    if op is Op.UINT_TO_FLOAT and source == code.word_type:
        return code.emit(op, type, code.resize(operands[0], pair))
    if op is Op.FLOAT_TO_UINT and type == code.word_type:
        return code.resize(code.emit(op, pair, operands[0]), type)
    if op in _COMPARERS:
        name, comparison, number = _COMPARERS[op]
        order = code.call_helper(f"__{name}{_mode(code, source)}2", code.int_type, operands)
        return code.compute(comparison, order, number)
    if op is Op.FLOAT_RESIZE:
        return code.call_helper(
            "__extendsfdf2" if type.bits > source.bits else "__truncdfsf2", type, operands
        )
    return code.call_helper(
        "__" + _HELPERS[op].format(_mode(code, source), _mode(code, type)), type, operands
    )


def _mode(code: Lowering, type: Type) -> str:
    if type.is_float:
        return "df" if code.model.double and type.bits == code.model.double.bits else "sf"
    return {1: "si", 2: "di", 4: "ti"}[type.bits // code.word_type.bits]

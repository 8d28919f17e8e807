"""Integers of several words, as operations on their words. What would be long is left to the library."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

from stepdown.compiler.ir import SHIFTS, Constant, Op, Operand, Type, integer

if TYPE_CHECKING:
    from stepdown.compiler.backend.lower import Lowering

Words = list[Operand]  # least significant first


def expand_wide(code: Lowering, op: Op, type: Type, operands: Sequence[Operand]) -> Operand | None:
    count = operands[-1]
    if op in (Op.SEXT, Op.ZEXT, Op.TRUNC):
        return _convert(code, op, type, operands[0])
    if op in SHIFTS:
        words = (
            _shift(code, op, code.words(operands[0]), count.unsigned) if isinstance(count, Constant) else None
        )
        return code.join(type, words) if words else None
    columns = [code.words(each) for each in operands]
    if op in (Op.AND, Op.OR, Op.XOR, Op.NOT):
        return code.join(type, [code.compute(op, *column) for column in zip(*columns, strict=True)])
    if op in (Op.EQ, Op.NE):
        differences = [code.compute(Op.SUB, a, b) for a, b in zip(*columns, strict=True)]
        return code.compute(op, reduce(lambda a, b: code.compute(Op.OR, a, b), differences), 0)
    if op is Op.NEG:
        columns = [code.words(integer(0, type)), *columns]
        op = Op.SUB
    if op is Op.SLT and operands[1] == integer(0, operands[1].type):
        return code.compute(Op.SLT, columns[0][-1], 0)
    if len(columns[0]) == 2:
        return _on_pairs(code, op, type, *columns[0], *columns[1])
    return None


def _on_pairs(
    code: Lowering, op: Op, type: Type, a_low: Operand, a_high: Operand, b_low: Operand, b_high: Operand
) -> Operand | None:
    compute = code.compute
    if op in (Op.ADD, Op.SUB):
        low = compute(op, a_low, b_low)
        carry = compute(Op.ULT, low if op is Op.ADD else a_low, b_low)
        return code.join(type, [low, compute(op, compute(op, a_high, b_high), carry)])
    if op in (Op.SLT, Op.SLE, Op.ULT, Op.ULE):
        by_high = compute(Op.SLT if op in (Op.SLT, Op.SLE) else Op.ULT, a_high, b_high)
        by_low = compute(Op.ULT if op in (Op.SLT, Op.ULT) else Op.ULE, a_low, b_low)
        return compute(Op.OR, by_high, compute(Op.AND, compute(Op.EQ, a_high, b_high), by_low))
    if op is Op.MUL and code.has(Op.UMUL_HIGH, a_low, b_low):
        cross = compute(Op.ADD, compute(Op.MUL, a_low, b_high), compute(Op.MUL, a_high, b_low))
        high = compute(Op.ADD, compute(Op.UMUL_HIGH, a_low, b_low), cross)
        return code.join(type, [compute(Op.MUL, a_low, b_low), high])
    return None


def _convert(code: Lowering, op: Op, type: Type, value: Operand) -> Operand:
    is_split = code.target.is_split
    words = code.words(value) if is_split(value.type) else [code.resize(value, code.word_type, op)]
    if not is_split(type):
        return code.resize(words[0], type)
    count = type.bits // code.word_type.bits
    return code.join(type, (words + [_filling(code, op is Op.SEXT, words)] * count)[:count])


def _filling(code: Lowering, is_signed: bool, words: Words) -> Operand:
    """The word that lies beyond the top."""
    return (
        code.compute(Op.SAR, words[-1], code.word_type.bits - 1) if is_signed else integer(0, code.word_type)
    )


def _shift(code: Lowering, op: Op, words: Words, count: int) -> Words | None:
    size, compute = code.word_type.bits, code.compute
    whole, bits = divmod(count % (size * len(words)), size)
    if bits and len(words) - whole > 2:
        return None
    filling = [_filling(code, op is Op.SAR, words)] * whole
    kept = words[: len(words) - whole] if op is Op.SHL else words[whole:]
    match kept:
        case [only]:
            kept = [compute(op, only, bits)]
        case [low, high] if bits and op is Op.SHL:
            carried = compute(Op.SHR, low, size - bits)
            kept = [compute(op, low, bits), compute(Op.OR, compute(op, high, bits), carried)]
        case [low, high] if bits:
            carried = compute(Op.SHL, high, size - bits)
            kept = [compute(Op.OR, compute(Op.SHR, low, bits), carried), compute(op, high, bits)]
    return filling + kept if op is Op.SHL else kept + filling

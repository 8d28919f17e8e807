"""Multiply and divide by constants with cheaper operations.

Division multiplies by a scaled reciprocal, as in Granlund and Montgomery's "Division by Invariant
Integers using Multiplication". Each function gives `None` where the plain operation is better.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.compiler.folding import possible_ones
from stepdown.compiler.ir import Constant, Op, Operand

if TYPE_CHECKING:
    from stepdown.compiler.backend.lower import Lowering

MAX_MULTIPLY_TERMS = 4


def by_constant(code: Lowering, op: Op, x: Operand, constant: Constant) -> Operand | None:
    if constant.value == 0:
        return None
    if op is Op.MUL:
        return _multiply(code, x, constant)
    if op is Op.UREM and constant.unsigned.bit_count() == 1:
        return code.compute(Op.AND, x, constant.unsigned - 1)
    divide = _divide_signed if op in (Op.SDIV, Op.SREM) else _divide_unsigned
    quotient = divide(code, x, constant)
    if quotient is None or op in (Op.SDIV, Op.UDIV):
        return quotient
    return code.compute(Op.SUB, x, code.compute(Op.MUL, quotient, constant))


def _multiply(code: Lowering, x: Operand, factor: Constant) -> Operand | None:
    if factor.unsigned.bit_count() == 1:
        return code.compute(Op.SHL, x, factor.unsigned.bit_length() - 1)
    if code.target.is_split(x.type) or code.has(Op.MUL, x, factor):
        return None
    terms = _signed_powers(abs(factor.signed))
    if len(terms) > MAX_MULTIPLY_TERMS:
        return None
    product, (_, power) = x, terms.pop()
    for op, lower in reversed(terms):
        product, power = code.compute(op, code.compute(Op.SHL, product, power - lower), x), lower
    product = code.compute(Op.SHL, product, power)
    return code.compute(Op.NEG, product) if factor.signed < 0 else product


def _signed_powers(number: int) -> list[tuple[Op, int]]:
    """The fewest powers of two that add and subtract to `number`, lowest first: 7 is -1 + 8."""
    terms = []
    for power in range(number.bit_length() + 1):
        if number >> power & 1:
            is_run = number >> power & 3 == 3 and number >> power != 3
            terms.append((Op.SUB if is_run else Op.ADD, power))
            number += (1 if is_run else -1) << power
    return terms


def _divide_unsigned(code: Lowering, x: Operand, constant: Constant) -> Operand | None:
    divisor, bits = constant.unsigned, x.type.bits
    if divisor.bit_count() == 1:
        return code.compute(Op.SHR, x, divisor.bit_length() - 1)
    if not (code.is_optimising and code.has(Op.UMUL_HIGH, x, x)):
        return None
    shift, multiplier = _reciprocal(divisor, bits, possible_ones(x, code.definitions).bit_length())
    high = code.compute(Op.UMUL_HIGH, x, multiplier)
    if multiplier >> bits:  # one bit too long: add x for that bit, without overflowing
        half = code.compute(Op.SHR, code.compute(Op.SUB, x, high), 1)
        high, shift = code.compute(Op.ADD, half, high), shift - 1
    return code.compute(Op.SHR, high, shift)


def _divide_signed(code: Lowering, x: Operand, constant: Constant) -> Operand | None:
    divisor, bits = abs(constant.signed), x.type.bits
    has_multiply = code.is_optimising and code.has(Op.SMUL_HIGH, x, x)
    if divisor.bit_count() == 1 and (has_multiply or not code.has(Op.SDIV, x, constant)):
        # A shift rounds down, so a negative dividend first gains divisor - 1.
        if divisor == 2:
            bias = code.compute(Op.SHR, x, bits - 1)
        else:
            bias = code.compute(Op.AND, code.compute(Op.SAR, x, bits - 1), divisor - 1)
        quotient = code.compute(Op.SAR, code.compute(Op.ADD, x, bias), divisor.bit_length() - 1)
    elif has_multiply:
        shift, multiplier = _reciprocal(divisor, bits, bits - 1)
        high = code.compute(Op.SMUL_HIGH, x, multiplier)
        if multiplier >> (bits - 1):  # it was taken as negative
            high = code.compute(Op.ADD, high, x)
        quotient = code.compute(Op.SUB, code.compute(Op.SAR, high, shift), code.compute(Op.SAR, x, bits - 1))
    else:
        return None
    return code.compute(Op.NEG, quotient) if constant.signed < 0 else quotient


def _reciprocal(divisor: int, bits: int, precision: int) -> tuple[int, int]:
    """The least shift, and its multiplier, with x * multiplier >> bits + shift exact below 2**precision."""
    shift = 0
    while True:
        scale = 1 << (bits + shift)
        multiplier = scale // divisor + 1
        if multiplier * divisor - scale <= scale >> precision:
            return shift, multiplier
        shift += 1

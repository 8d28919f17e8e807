"""The two 48-bit float formats. Arithmetic on either is done in IEEE doubles.

    book   sign, exponent:11, fraction:36    f * 2^(e - 1024), f in [0.5, 1)    1.5 = 401C00000000
    ieee   the top 48 bits of a double                                          1.5 = 3FF800000000

The conversions are symbolic. Given constants they fold, so the assembler uses them too.
"""

from __future__ import annotations

from stepdown.isa.operations import as_float, float_bits
from stepdown.isa.values import Floats, Value, concat, constant, select

DOUBLE = Floats(64, nan=0x7FF8 << 48)

_SIGN = 1 << 63
_DROPPED = 17  # a double has 53 significant bits, the book's fraction 36
_BIAS_GAP = 2  # 1.m * 2^(E - 1023) is 0.1m * 2^(E + 2 - 1024)


def from_book(bits: Value) -> Value:
    """The double with this value. The fraction need not be normalised; too small a value is zero."""
    fraction = bits.bits(35, 0).zext(64)
    scaled = DOUBLE.from_integer(fraction) + ((bits.bits(46, 36).zext(64) - (1024 + 36)) << 52)
    return select(fraction.eq(0) | scaled.lt(1 << 52), 0, scaled | bits.bit(47).zext(64) << 63)


def to_book(double: Value) -> tuple[Value, Value]:
    """The nearest book float, and whether the value is too large to have one."""
    rounded = (double & ~_SIGN) + (1 << _DROPPED - 1)
    exponent = rounded >> 52
    fraction = rounded.bits(51, _DROPPED).zext(36) | 1 << 35
    bits = concat(double.bit(63), concat((exponent + _BIAS_GAP).zext(11), fraction))
    return select(exponent.eq(0), 0, bits), exponent.geu(2048 - _BIAS_GAP)


def encode(number: float, *, book: bool) -> int | None:
    """The 48 bits for a number; None if it is too large."""
    double = float_bits(number, 64)
    if not book:
        return None if abs(number) == float("inf") else double >> 16
    bits, overflows = to_book(constant(double, 64))
    return None if overflows.number else bits.number


def decode(bits: int, *, book: bool) -> float:
    return as_float(from_book(constant(bits, 48)).number if book else bits << 16, 64)

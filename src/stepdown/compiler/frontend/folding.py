"""Arithmetic on constants, at the target's width and precision rather than the host's."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from stepdown.compiler.frontend.types import Bool, CType, Float, Integer, Pointer
from stepdown.compiler.model import quotient, wrap

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _divide_floats(a: float, b: float) -> float:
    if b != 0:
        return a / b
    return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)


_INTEGER_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda a, b: a - quotient(a, b) * b,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
_FLOAT_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide_floats,
}


def integer_operation(name: str, a: int, b: int, bits: int) -> int | None:
    """The exact result, not yet wrapped, or None where C leaves it undefined."""
    if name in COMPARISONS:
        return int(COMPARISONS[name](a, b))
    if (name in ("/", "%") and b == 0) or (name in ("<<", ">>") and not 0 <= b < bits):
        return None
    return _INTEGER_OPERATIONS[name](a, b)


def float_operation(name: str, a: float, b: float, type: Float) -> float | None:
    if name in COMPARISONS:
        return int(COMPARISONS[name](a, b))
    return converted(_FLOAT_OPERATIONS[name](a, b), type)


def converted(value: float, type: CType) -> float | None:
    """A constant as `type` would hold it, or None if it has no such value."""
    if isinstance(type, Bool):
        return int(value != 0)
    is_finite = isinstance(value, int) or math.isfinite(value)
    if isinstance(type, Float):
        if is_finite and value != 0:
            value = math.copysign(nearest_float(*abs(value).as_integer_ratio(), type), value)
        return float(value) if math.isfinite(value) or type.format.has_infinity else None
    if isinstance(type, Integer) and is_finite:
        if isinstance(value, float):  # out of range is undefined; like GCC, take the nearest
            return max(-(type.maximum + 1) * type.is_signed, min(int(value), type.maximum))
        return wrap(value, type.bits, type.is_signed)
    return wrap(int(value), type.bits, False) if isinstance(type, Pointer) else None


def nearest_float(numerator: int, denominator: int, type: Float) -> float:
    """Round a positive ratio once, with ties to even. Too large gives infinity."""
    exponent = numerator.bit_length() - denominator.bit_length()
    exponent += numerator << max(-exponent, 0) >= denominator << max(exponent, 0)
    if exponent < type.min_exponent and not type.format.has_infinity:
        return 0.0
    last_place = max(exponent, type.min_exponent) - type.format.fraction_bits
    denominator <<= max(last_place, 0)
    fraction, remainder = divmod(numerator << max(-last_place, 0), denominator)
    fraction += 2 * remainder + fraction % 2 > denominator
    if fraction.bit_length() + last_place > type.format.max_exponent:
        return math.inf
    return math.ldexp(fraction, last_place)

"""Floating-point numbers as SPIM prints them, with C's `printf`, and as MARS does, with Java's."""

from __future__ import annotations

import math

from stepdown.isa.operations import as_float, float_bits


def as_c(bits: int, width: int) -> str:
    number = as_float(bits, width)
    if math.isnan(number):
        return "-nan" if bits >> (width - 1) else "nan"
    return f"{number:.8f}" if width == 32 else f"{number:.18g}"


def as_java(bits: int, width: int) -> str:
    """The fewest digits that tell it from its neighbours, but at least two. Plain from 0.001 up to 10^7."""
    number = as_float(bits, width)
    if math.isnan(number):
        return "NaN"
    sign, size = "-" * (bits >> (width - 1)), abs(number)
    if math.isinf(size):
        return f"{sign}Infinity"
    tries = (f"{size:.{places}e}" for places in range(1, 17))
    shortest = next(text for text in tries if as_float(float_bits(float(text), width), width) == size)
    mantissa, _, exponent = shortest.partition("e")
    if size == 0 or 1e-3 <= size < 1e7:
        return f"{sign}{float(shortest)!r}"
    return f"{sign}{mantissa}E{int(exponent)}"

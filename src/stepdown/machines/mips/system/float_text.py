"""Floating-point numbers as SPIM prints them, with C's `printf`, and as MARS does, with Java's."""

from __future__ import annotations

import math

from stepdown.isa.operations import as_float, float_bits


def as_c(bits: int, width: int) -> str:
    number = as_float(bits, width)
    if math.isnan(number):
        return "-nan" if bits >> (width - 1) else "nan"
    return f"{number:.8f}" if width == 32 else f"{number:.18g}"


def _fewest_places(size: float, width: int) -> int:
    """Where the search can start. Python knows for a double, and most floats need all that they can."""
    if width == 64:
        return max(1, len(repr(size).partition("e")[0].replace(".", "").strip("0")) - 1)
    return 1 if float_bits(float(f"{size:.5e}"), 32) == float_bits(size, 32) else 6


def as_java(bits: int, width: int) -> str:
    """The fewest digits that tell it from its neighbours, but at least two. Plain from 0.001 up to 10^7."""
    number = as_float(bits, width)
    if math.isnan(number):
        return "NaN"
    sign, size = "-" * (bits >> (width - 1)), abs(number)
    if math.isinf(size):
        return f"{sign}Infinity"
    tries = (f"{size:.{places}e}" for places in range(_fewest_places(size, width), 17))
    shortest = next(text for text in tries if as_float(float_bits(float(text), width), width) == size)
    mantissa, _, exponent = shortest.partition("e")
    if size == 0 or 1e-3 <= size < 1e7:
        return f"{sign}{float(shortest)!r}"
    return f"{sign}{mantissa}E{int(exponent)}"

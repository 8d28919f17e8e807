"""Floating-point arithmetic in the three rounding modes other than to nearest, for any numbers at all.

The host gives the nearest result. Exact fractions then say on which side of it the true result lies,
and so whether the answer is that float or its neighbour, whose bit pattern is one more or one less.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from stepdown.isa.operations import as_float
from stepdown.isa.values import Floats, Value
from stepdown.machines.mips.instructions.residuals import DOWN, UP


class Directed:
    """As `Floats`, for constants."""

    def __init__(self, nearest: Floats, mode: int) -> None:
        self.nearest = nearest
        self.mode = mode
        self.sign = 1 << nearest.width - 1

    def add(self, a: Value, b: Value) -> Value:
        result = self.nearest.add(a, b)
        if self.mode == DOWN and not result.number:  # a sum of zero is -0, unless both terms are +0
            return (a | b) & self.sign
        return self._corrected(result, operator.add, a, b)

    def sub(self, a: Value, b: Value) -> Value:
        return self.add(a, b ^ self.sign)

    def mul(self, a: Value, b: Value) -> Value:
        return self._corrected(self.nearest.mul(a, b), operator.mul, a, b)

    def div(self, a: Value, b: Value) -> Value:
        result = self.nearest.div(a, b)
        return self._corrected(result, operator.truediv, a, b) if _number(b) else result

    def sqrt(self, a: Value) -> Value:
        root = self.nearest.sqrt(a)
        if not math.isfinite(_number(root)):
            return root
        return self._moved(root, Fraction(_number(root)) ** 2, Fraction(_number(a)))

    def convert(self, a: Value) -> Value:
        return self._corrected(self.nearest.convert(a), operator.pos, a)

    def from_integer(self, a: Value) -> Value:
        result = self.nearest.from_integer(a)
        return self._moved(result, _number(result), a.number - (a.number >> a.width - 1 << a.width))

    def _corrected(self, result: Value, exact: Callable[..., Fraction], *operands: Value) -> Value:
        numbers = [_number(each) for each in operands]
        if not all(map(math.isfinite, numbers)):
            return result
        return self._moved(result, _number(result), exact(*map(Fraction, numbers)))

    def _moved(self, result: Value, found: Fraction | float, wanted: Fraction | float) -> Value:
        is_negative = bool(result.number & self.sign)
        is_short, is_long = (
            (found > wanted, found < wanted) if is_negative else (found < wanted, found > wanted)
        )
        return result + int(is_short) if self.mode == (DOWN if is_negative else UP) else result - int(is_long)


def _number(bits: Value) -> float:
    return as_float(bits.number, bits.width)

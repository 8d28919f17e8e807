"""The usual case of arithmetic in any rounding mode, in operations that fast code has.

The error of a result that was rounded to nearest can be found exactly with more such operations (Knuth's
two-sum; Dekker's product), unless they overflow or underflow. Its sign says whether to take the
neighbouring float. Numbers that are too large or too small for that are left to `rounding.py`.
"""

from __future__ import annotations

from stepdown.isa.operations import float_bits
from stepdown.isa.values import ALWAYS, Floats, Value, constant, select

UP, DOWN = 2, 3  # as FCSR numbers them; 0 is to nearest, and 1 toward zero

_WIDE = Floats(64, 0x7FF8 << 48)
_ZERO, _SPLITTER = (constant(float_bits(each, 64), 64) for each in (0.0, 2.0**27 + 1))
_SIGN = 1 << 63
_TAME_EXPONENTS = range(1023 - 400, 1023 + 400)  # a product of two, and its error, are normal doubles


class Corrected:
    """As `Floats`. The results are right wherever `is_usual` holds."""

    def __init__(self, nearest: Floats, mode: Value) -> None:
        self.nearest = nearest
        self.mode = mode
        self.sign = 1 << nearest.width - 1
        self.is_usual = ALWAYS

    def add(self, a: Value, b: Value) -> Value:
        math, total = self.nearest, self.nearest.add(a, b)
        from_b = math.sub(total, a)
        error = math.add(math.sub(a, math.sub(total, from_b)), math.sub(b, from_b))
        self._expect_tame(total, error)
        is_zero_down = self.mode.eq(DOWN) & total.eq(0)  # which is -0, unless both terms are +0
        return select(is_zero_down, (a | b) & self.sign, self._moved(total, _widened(error)))

    def sub(self, a: Value, b: Value) -> Value:
        return self.add(a, b ^ self.sign)

    def mul(self, a: Value, b: Value) -> Value:
        product = self.nearest.mul(a, b)
        self._expect_tame(a, b, product)
        return self._moved(product, _excess(a, b, product))

    def div(self, a: Value, b: Value) -> Value:
        quotient = self.nearest.div(a, b)
        self._expect_tame(a, b, quotient)
        return self._moved(quotient, _excess(quotient, b, a) ^ ~_widened(b) & _SIGN)

    def sqrt(self, a: Value) -> Value:
        root = self.nearest.sqrt(a)
        self._expect_tame(a, root)
        return self._moved(root, _excess(root, root, a) ^ _SIGN)

    def convert(self, a: Value) -> Value:
        result = self.nearest.convert(a)
        self._expect_tame(result)
        return self._moved(result, _WIDE.sub(_widened(a), _widened(result)))

    def from_integer(self, a: Value) -> Value:
        result = self.nearest.from_integer(a)
        return self._moved(result, _WIDE.sub(_WIDE.from_integer(a), _widened(result)))

    def _expect_tame(self, *numbers: Value) -> None:
        for number in numbers:
            wide = _widened(number)
            is_tame = (wide.bits(62, 52) - _TAME_EXPONENTS.start).ltu(len(_TAME_EXPONENTS))
            self.is_usual &= is_tame | _WIDE.eq(wide, _ZERO)

    def _moved(self, result: Value, error: Value) -> Value:
        """`error` has the sign of the true result less this one."""
        is_negative = result.bit(result.width - 1)
        is_inexact, is_short = ~_WIDE.eq(error, _ZERO), error.bit(63).eq(is_negative)
        goes_outward = self.mode.eq(select(is_negative, DOWN, UP, self.mode.width))
        moves = self.mode.ne(0) & is_inexact & goes_outward.eq(is_short)
        return select(moves, select(goes_outward, result + 1, result - 1), result)


def _widened(number: Value) -> Value:
    return number if number.width == 64 else _WIDE.convert(number)


def _excess(a: Value, b: Value, near: Value) -> Value:
    """A double with the sign of the exact `a * b - near`."""
    a, b, add, sub, mul = _widened(a), _widened(b), _WIDE.add, _WIDE.sub, _WIDE.mul
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), mul(a, b)
    lost = sub(mul(a_high, b_high), product)
    for term in mul(a_high, b_low), mul(a_low, b_high), mul(a_low, b_low):
        lost = add(lost, term)
    return add(sub(product, _widened(near)), lost)


def _halves(number: Value) -> tuple[Value, Value]:
    """Two doubles of 26 bits each that add up to it."""
    scaled = _WIDE.mul(number, _SPLITTER)
    high = _WIDE.sub(scaled, _WIDE.sub(scaled, number))
    return high, _WIDE.sub(number, high)

"""Symbolic values: what a meaning computes with.

`cpu[rs] + 4` adds nothing; it builds a `Value` that says what to add, which each tier then reads in
its own way. Constants fold as the tree is built. A plain `int` beside a value takes its width.
A condition is a value one bit wide: combine conditions with `&`, `|` and `~`.

Python's own comparisons would answer at once, and so wrongly. Inside a meaning they are errors;
everywhere else `==` is identity, so that the tiers can keep values in sets and search for them.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NoReturn

from stepdown.isa import operations as op
from stepdown.isa.operations import Operation
from stepdown.tuples import NamedTuple

_Order = Callable[[tuple[object, ...], tuple[object, ...]], bool]
_NOT_CONTENTS = "a register is not its contents; write cpu[register]"


def _refuse_in_a_meaning(advice: str) -> None:
    """It looks at the stack, as such comparisons are rare and a flag would cost every instruction traced."""
    frame = sys._getframe().f_back
    while frame:
        if frame.f_code.co_qualname == "Decoded.perform":
            raise TypeError(advice)
        frame = frame.f_back


def _refused(advice: str) -> Callable[[object, object], NoReturn]:
    def operator(left: object, right: object) -> NoReturn:
        raise TypeError(advice)

    return operator


def _by_name(compare: _Order) -> _Order:
    def operator(left: tuple[object, ...], right: tuple[object, ...]) -> bool:
        _refuse_in_a_meaning(f"{_NOT_CONTENTS}.lt(b), .le, .gt or .ge")
        return compare(left, right)

    return operator


class _RegisterFields(NamedTuple):
    name: str
    slot: int
    width: int
    group: str = "general"
    aliases: tuple[str, ...] = ()
    is_zero: bool = False
    is_hidden: bool = False


class Register(_RegisterFields):
    """`slot` is its place in the register file. Users do not see hidden registers."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int):
            _refuse_in_a_meaning(f"{_NOT_CONTENTS}.eq(b) or .ne(b)")
        return tuple.__eq__(self, other)

    __lt__, __le__, __gt__, __ge__ = map(_by_name, (tuple.__lt__, tuple.__le__, tuple.__gt__, tuple.__ge__))
    __hash__, __ne__ = tuple.__hash__, object.__ne__


class Value:
    """`number` is a constant's value, a register's slot, or how far ahead a byte of input is."""

    __slots__ = ("number", "operands", "operation", "width")

    def __init__(self, operation: Operation, width: int, operands: tuple[Value, ...] = (), number: int = 0):
        self.operation = operation
        self.width = width
        self.operands = operands
        self.number = number

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a symbolic value is neither true nor false yet; "
            "use select() or when= for `if`, and &, | and ~ for `and`, `or` and `not`"
        )

    def __eq__(self, other: object) -> bool:
        _refuse_in_a_meaning(
            "Python's ==, != and `in` cannot test a symbolic value; write a.eq(b) or a.ne(b)"
        )
        return self is other

    __hash__ = object.__hash__
    __lt__ = __le__ = __gt__ = __ge__ = _refused(
        "Python's <, >, min and max cannot order symbolic values; "
        "write a.lt(b), .le, .gt or .ge if signed, a.ltu(b) or .geu if not, and choose with select()"
    )
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refused(
        "Python's /, // and % do not say how to take the sign; write a.div(b), .rem, .divu or .remu"
    )

    def __repr__(self) -> str:
        inside = ", ".join(map(repr, self.operands)) or self.number
        return f"{self.operation.name}:{self.width}({inside})"

    @property
    def known(self) -> int | None:
        """The number, if this is a constant."""
        return self.number if self.operation is op.CONSTANT else None

    def __add__(self, other: Value | int) -> Value:
        return self._binary(op.ADD, other)

    def __sub__(self, other: Value | int) -> Value:
        return self._binary(op.SUB, other)

    def __mul__(self, other: Value | int) -> Value:
        return self._binary(op.MUL, other)

    def __and__(self, other: Value | int) -> Value:
        return self._binary(op.AND, other)

    def __or__(self, other: Value | int) -> Value:
        return self._binary(op.OR, other)

    def __xor__(self, other: Value | int) -> Value:
        return self._binary(op.XOR, other)

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__

    def __rsub__(self, other: int) -> Value:
        return self._like(other) - self

    def __rlshift__(self, other: int) -> Value:
        return self._like(other) << self

    def __rrshift__(self, other: int) -> Value:
        return self._like(other) >> self

    def __invert__(self) -> Value:
        return self ^ -1

    def __neg__(self) -> Value:
        return constant(0, self.width) - self

    def __lshift__(self, count: Value | int) -> Value:
        return self._shift(op.SHL, count)

    def __rshift__(self, count: Value | int) -> Value:
        """Shifts in zeros. Every shift takes its count modulo the width."""
        return self._shift(op.SHR, count)

    def sar(self, count: Value | int) -> Value:
        """Shifts right, copying the sign bit."""
        return self._shift(op.SAR, count)

    def rotate_right(self, count: Value | int) -> Value:
        count = self._count(count)
        return self >> count | self << (constant(self.width, self.width) - count)

    def div(self, other: Value | int) -> Value:
        """Signed, rounding toward zero. Dividing by zero gives the dividend, and no remainder."""
        return self._binary(op.SDIV, other)

    def rem(self, other: Value | int) -> Value:
        return self._binary(op.SREM, other)

    def divu(self, other: Value | int) -> Value:
        return self._binary(op.UDIV, other)

    def remu(self, other: Value | int) -> Value:
        return self._binary(op.UREM, other)

    def leading_zeros(self) -> Value:
        return apply(op.CLZ, self.width, self)

    def eq(self, other: Value | int) -> Value:
        return apply(op.EQ, 1, self, self._like(other))

    def ne(self, other: Value | int) -> Value:
        return apply(op.NE, 1, self, self._like(other))

    def lt(self, other: Value | int) -> Value:
        """Signed, as are `le`, `gt` and `ge`."""
        return apply(op.SLT, 1, self, self._like(other))

    def le(self, other: Value | int) -> Value:
        return apply(op.SLE, 1, self, self._like(other))

    def gt(self, other: Value | int) -> Value:
        return self._like(other).lt(self)

    def ge(self, other: Value | int) -> Value:
        return self._like(other).le(self)

    def ltu(self, other: Value | int) -> Value:
        return apply(op.ULT, 1, self, self._like(other))

    def geu(self, other: Value | int) -> Value:
        return apply(op.ULE, 1, self._like(other), self)

    def zext(self, width: int) -> Value:
        """Resized to `width` bits: cut short, or filled with zeros."""
        if width == self.width:
            return self
        return apply(op.ZEXT if width > self.width else op.TRUNC, width, self)

    def sext(self, width: int) -> Value:
        return apply(op.SEXT, width, self) if width > self.width else self.zext(width)

    def bits(self, high: int, low: int) -> Value:
        """Bits `high` down to `low`, bit 0 being the least significant."""
        assert high >= low, "bits() takes the high position first"
        return (self >> low).zext(high - low + 1)

    def bit(self, position: int) -> Value:
        return self.bits(position, position)

    def _like(self, other: Value | int) -> Value:
        return sized(other, self.width)

    def _binary(self, operation: Operation, other: Value | int) -> Value:
        return apply(operation, self.width, self, sized(other, self.width))

    def _count(self, count: Value | int) -> Value:
        width = self.width
        if isinstance(count, int):
            return constant(count % width, width)
        return count.zext(width).remu(width) if width & (width - 1) else count.zext(width) & (width - 1)

    def _shift(self, operation: Operation, count: Value | int) -> Value:
        return apply(operation, self.width, self, self._count(count))


@lru_cache(maxsize=4096)
def constant(number: int, width: int) -> Value:
    return Value(op.CONSTANT, width, (), number & ((1 << width) - 1))


ALWAYS, NEVER = constant(1, 1), constant(0, 1)


def sized(value: Value | int, width: int) -> Value:
    if isinstance(value, Value):
        if value.width != width:
            advice = "make a condition with .ne(0)" if width == 1 else f"use .zext({width}) or .sext({width})"
            raise TypeError(f"expected {width} bits, found {value.width} in {value!r}; {advice}")
        return value
    if isinstance(value, int):
        if value is True or value is False:
            raise TypeError("Python's == and != do not build a condition; use .eq() and .ne()")
        return constant(value, width)
    raise TypeError(_NOT_CONTENTS if isinstance(value, tuple) else f"{value!r} is not a value or an integer")


def select(condition: Value, if_true: Value | int, if_false: Value | int, width: int = 0) -> Value:
    """`width` is needed only when both choices are plain numbers."""
    width = next((each.width for each in (if_true, if_false) if isinstance(each, Value)), width)
    if not width:
        raise TypeError("select() between two plain numbers needs their size in bits, as in width=32")
    return apply(op.SELECT, width, sized(condition, 1), sized(if_true, width), sized(if_false, width))


def concat(high: Value, low: Value) -> Value:
    width = high.width + low.width
    return high.zext(width) << low.width | low.zext(width)


_ZERO_CHANGES_NOTHING = {op.ADD, op.SUB, op.OR, op.XOR, op.SHL, op.SHR, op.SAR}
_COMMUTATIVE = {op.ADD, op.MUL, op.AND, op.OR, op.XOR}


def apply(operation: Operation, width: int, *operands: Value) -> Value:
    """The operation on these operands, simplified where constants allow."""
    first, last = operands[0], operands[-1]
    if first.operation is op.CONSTANT and operation is not op.SIDE_WORD:
        if operation is op.SELECT:
            return operands[1] if first.number else last
        if last.operation is operands[len(operands) // 2].operation is op.CONSTANT:
            evaluate = op.evaluator(operation, width, first.width)
            return Value(op.CONSTANT, width, (), +evaluate(*[each.number for each in operands]))
        if operation in _COMMUTATIVE:
            return apply(operation, width, last, first)
    elif last.operation is op.CONSTANT:
        if last.number == 0 and operation in _ZERO_CHANGES_NOTHING:
            return first
        if operation is op.AND and last.number in (0, (1 << width) - 1):
            return first if last.number else last
    return Value(operation, width, operands)


class Floats(NamedTuple):
    """IEEE 754 arithmetic on bit patterns, rounding to nearest. A result that is no number is `nan`."""

    width: Literal[32, 64]
    nan: int

    def add(self, a: Value, b: Value) -> Value:
        return self._result(op.FADD, a, b)

    def sub(self, a: Value, b: Value) -> Value:
        return self._result(op.FSUB, a, b)

    def mul(self, a: Value, b: Value) -> Value:
        return self._result(op.FMUL, a, b)

    def div(self, a: Value, b: Value) -> Value:
        return self._result(op.FDIV, a, b)

    def sqrt(self, a: Value) -> Value:
        return self._result(op.FSQRT, a)

    def convert(self, a: Value) -> Value:
        """From the other precision."""
        return self._result(op.FWIDEN if a.width < self.width else op.FNARROW, a)

    def from_integer(self, a: Value) -> Value:
        """From a signed integer of at most 53 bits."""
        return apply(op.FROM_INTEGER, self.width, a)

    def to_integer(self, a: Value, width: int, rounding: Literal["nearest", "zero", "up", "down"]) -> Value:
        """Signed. Out of range gives the nearest integer there is, and NaN gives zero."""
        return apply(op.TO_INTEGER[rounding], width, a)

    def eq(self, a: Value, b: Value) -> Value:
        return apply(op.FEQ, 1, a, b)

    def lt(self, a: Value, b: Value) -> Value:
        return apply(op.FLT, 1, a, b)

    def unordered(self, a: Value, b: Value) -> Value:
        return apply(op.FUNORDERED, 1, a, b)

    def _result(self, operation: Operation, *operands: Value) -> Value:
        return apply(operation, self.width, *operands, constant(self.nan, self.width))

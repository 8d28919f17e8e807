"""Operand expressions, and what they come to when addresses are not known yet.

The assembler does not know where a section will be put, so `END - START + 4` evaluates to a `Sum`:
a number plus so many times each section's or external symbol's address. Terms that cancel vanish.
No terms is Beck's "absolute", a single term counted once is "relative", and the rest is for the
machine to turn into relocations or refuse.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping

from stepdown.assembler.tokens import Cursor
from stepdown.objects.model import Section, Symbol
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_DEPTH = 100
MAX_BITS = 256
MAX_DIGITS = 70  # characters in a number: room for 64 binary digits and their prefix


class Sum(NamedTuple):
    number: int
    terms: tuple[tuple[Section | Symbol, int], ...] = ()

    def plus(self, other: Sum, times: int = 1) -> Sum:
        number = self.number + times * other.number
        if not other.terms:
            return Sum(number, self.terms)
        terms = dict(self.terms)
        for base, count in other.terms:
            terms[base] = terms.get(base, 0) + times * count
        return Sum(number, tuple(term for term in terms.items() if term[1]))

    @property
    def base(self) -> Section | Symbol | None:
        """What this is relative to, if it is one address plus a number."""
        return self.terms[0][0] if len(self.terms) == 1 and self.terms[0][1] == 1 else None


class Known(NamedTuple):
    """A number, or the location counter as it stood."""

    value: Sum
    span: Span


class Name(NamedTuple):
    name: str
    span: Span


class Binary(NamedTuple):
    """Unary operators are spelt with these too: `-x` is `0 - x`."""

    operator: str
    left: Expression
    right: Expression
    span: Span


Expression = Known | Name | Binary


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "<<": lambda a, b: a << min(b, MAX_BITS + 1),
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&&": lambda a, b: int(bool(a and b)),
    "||": lambda a, b: int(bool(a or b)),
    "!": lambda _, b: int(not b),
    # Truth is all ones, as in GNU as, so that `&` and `~` work on it.
    "==": lambda a, b: -(a == b),
    "!=": lambda a, b: -(a != b),
    "<>": lambda a, b: -(a != b),
    "<": lambda a, b: -(a < b),
    "<=": lambda a, b: -(a <= b),
    ">": lambda a, b: -(a > b),
    ">=": lambda a, b: -(a >= b),
}
_UNARY = {"+": ("+", 0), "-": ("-", 0), "~": ("^", -1), "!": ("!", 0)}


class Grammar(NamedTuple):
    """A syntax's binary operators with their precedence (higher binds tighter), and its operand reader."""

    precedence: Mapping[str, int]
    atom: Callable[[Cursor], Expression]

    def parse(self, cursor: Cursor, floor: int = 0, depth: int = 0) -> Expression:
        """expression = operand (operator operand)*"""
        left = self._operand(cursor, depth)
        while not cursor.at_end and (rank := self.precedence.get(cursor.peek().text, 0)) > floor:
            depth += 1
            name, right = cursor.take().text, self.parse(cursor, rank, depth)
            left = Binary(name, left, right, left.span.through(right.span))
        return left

    def _operand(self, cursor: Cursor, depth: int) -> Expression:
        """operand = ("+" | "-" | "~" | "!") operand | "(" expression ")" | atom"""
        token = cursor.peek()
        if depth > MAX_DEPTH:
            raise Mistake(error("too-deep", f"an expression may be {MAX_DEPTH} operators deep", token.span))
        if token.text in _UNARY:
            cursor.take()
            name, number = _UNARY[token.text]
            inner = self._operand(cursor, depth + 1)
            return Binary(name, Known(Sum(number), token.span), inner, token.span.through(inner.span))
        if cursor.accept("("):
            inner = self.parse(cursor, 0, depth + 1)
            cursor.expect(")")
            return inner
        return self.atom(cursor)


def evaluate(expression: Expression, look_up: Callable[[Name], Sum]) -> Sum:
    if isinstance(expression, Known):
        return expression.value
    if isinstance(expression, Name):
        return look_up(expression)
    name, span = expression.operator, expression.span
    left, right = evaluate(expression.left, look_up), evaluate(expression.right, look_up)
    if name in "+-":
        return left.plus(right, 1 if name == "+" else -1)
    if left.terms or right.terms:
        message = f"`{name}` cannot be used on an address, which is not known until the program is linked"
        raise Mistake(error("address-arithmetic", message, span))
    try:
        number = ARITHMETIC[name](left.number, right.number)
    except (ZeroDivisionError, ValueError):
        raise Mistake(error("bad-arithmetic", f"`{name}` by {right.number} has no value", span)) from None
    if number.bit_length() > MAX_BITS:
        raise too_large(span)
    return Sum(number)


def too_large(span: Span) -> Mistake:
    return Mistake(error("out-of-range", "this number is too large", span))

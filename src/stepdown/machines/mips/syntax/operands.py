"""Read an instruction's operands, before knowing which form of it they belong to."""

from __future__ import annotations

from stepdown.assembler.expressions import Binary, Expression, Known, Name, Sum
from stepdown.assembler.tokens import Cursor
from stepdown.isa.values import Register
from stepdown.machines.mips.syntax import literals
from stepdown.machines.mips.syntax.scanner import Statement, span_of
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span

WRITTEN_PARTS = ("%hi", "%lo", "%got", "%call16", "%gp_rel")


class Operand:
    """A `register`, a value or a `real` number, with a `base` if a register in brackets follows it.

    A value has a `number` if that is known in pass 1, and an `expression` if not. `part` names the
    16 bits of it that are wanted: "hi" for `%hi(x)`. `is_far` keeps a small number from short forms.
    """

    __slots__ = (
        "base",
        "expression",
        "is_address",
        "is_bare",
        "is_far",
        "number",
        "part",
        "real",
        "register",
        "span",
    )

    def __init__(self, span: Span, register: Register | None = None, number: int | None = None) -> None:
        self.span = span
        self.register = register
        self.number = number
        self.expression: Expression | None = None
        self.real: float | None = None
        self.base: Register | None = None
        self.part = ""
        self.is_address = self.is_far = self.is_bare = False  # bare: `($t0)`, with no offset written

    @property
    def is_value(self) -> bool:
        return self.number is not None or self.expression is not None

    def copy(self) -> Operand:
        twin = Operand(self.span, self.register, self.number)
        twin.expression, twin.real, twin.base, twin.part = self.expression, self.real, self.base, self.part
        twin.is_address, twin.is_far = self.is_address, self.is_far
        return twin

    def plus(self, number: int, times: int = 1) -> Operand:
        """`number + times * self`, where `times` is 1 or -1."""
        result = self.copy()
        if self.expression is not None:
            known = Known(Sum(number), self.span)
            left, right = (self.expression, known) if times == 1 else (known, self.expression)
            result.expression = Binary("+" if times == 1 else "-", left, right, self.span)
        elif self.number is not None:
            result.number = signed(number + times * self.number)
        return result


def signed(number: int) -> int:
    """0xffffffff and -1 are the same word."""
    return (number + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000


def word(number: int, span: Span) -> int:
    if not -0x8000_0000 <= number <= 0xFFFF_FFFF:
        help = "a register holds -2147483648 to 2147483647, or up to 4294967295 unsigned"
        raise Mistake(error("out-of-range", f"{number} does not fit in 32 bits", span, help=help))
    return signed(number)


def read_operands(unit: Unit, tokens: Statement) -> list[Operand]:
    """operands = (","* (register | (value | register)? "(" register ")" | value))*"""
    operands: list[Operand] = []
    registers, position, end = unit.registers, 1, len(tokens)
    while position < end:
        first = position
        _, text, span = tokens[position]
        position += 1
        if text == ",":
            continue
        if text in registers:
            operand = Operand(span, registers[text])
            if not operands or position == end or tokens[position].text != "(":
                operands.append(operand)
                continue
        elif text == "(" and _is_register_at(unit, tokens, position):
            operand, position = Operand(span, number=0), first
            operand.is_bare = True
        else:
            cursor = Cursor(tokens, first)
            operand, position = _value(unit, cursor), cursor.position
            if position + 2 < end and tokens[position].text == "," and tokens[position + 1].text == "(":
                position += _is_register_at(unit, tokens, position + 2)  # to MARS a comma is only a space
        if position < end and tokens[position].text == "(":
            position = _read_base(unit, Cursor(tokens, position + 1), operand)
        if position > first + 1:
            operand.span = span_of(tokens, first, position - 1)
        operands.append(operand)
    return operands


def _is_register_at(unit: Unit, tokens: Statement, position: int) -> bool:
    return position < len(tokens) and tokens[position].text in unit.registers


def _read_base(unit: Unit, cursor: Cursor, operand: Operand) -> int:
    operand.base = unit.registers.get(cursor.peek().text)
    if operand.base is None or operand.base.group != "general" or cursor.peek(1).text != ")":
        from stepdown.machines.mips.syntax.advice import bad_base

        raise Mistake(bad_base(cursor, operand.base))
    return cursor.position + 2


def _value(unit: Unit, cursor: Cursor) -> Operand:
    """value = real | expression | part "(" expression ")" (("+" | "-") expression)?"""
    first = cursor.peek()
    operand = Operand(first.span)
    is_signed = first.text in ("-", "+")
    digits = cursor.peek(1) if is_signed else first
    if digits.kind == "number":
        after = cursor.position + 1 + is_signed
        sign = -1 if first.text == "-" else 1
        if digits.text.isdecimal():
            if after == len(cursor.tokens) or cursor.tokens[after].kind == "mark":  # by far the usual case
                cursor.position = after
                number = sign * unit.literals.integer(digits)
                operand.number = (
                    number if -0x8000_0000 <= number <= 0x7FFF_FFFF else word(number, digits.span)
                )
                return operand
        elif (real := literals.real(digits)) is not None:
            cursor.position, operand.real = after, sign * real
            return operand
    if first.text in WRITTEN_PARTS and cursor.peek(1).text == "(":
        cursor.position += 2
        operand.part, expression = first.text[1:], unit.grammar.parse(cursor)
        cursor.expect(")")
        if cursor.peek().text in ("+", "-"):
            expression = Binary("+", expression, unit.grammar.parse(cursor), expression.span)
    else:
        expression = unit.grammar.parse(cursor)
    operand.is_address = unit.is_address(expression)
    known = None if operand.is_address else unit.known(expression)
    if known is None:
        operand.expression = expression
    else:
        operand.number = word(known, expression.span)
    return operand


def plain_name(operand: Operand) -> Name | None:
    return operand.expression if isinstance(operand.expression, Name) and not operand.part else None

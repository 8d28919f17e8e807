"""Read operands, and fit their values into fields.

A label may look like a number (`B1`) or a subtraction (`my-loop`), so the file's labels are collected
first, and a word that is one of them is always that label.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from stepdown.assembler.expressions import Binary, Expression, Grammar, Known, Name, Sum
from stepdown.assembler.tokens import Cursor, Token
from stepdown.isa.operands import Field
from stepdown.machines.lc3.syntax import strictness
from stepdown.machines.lc3.syntax.hints import REGISTERS
from stepdown.machines.lc3.syntax.lexer import looks_like_number, number_of
from stepdown.machines.lc3.syntax.strictness import Strictness
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.text import Span, encode_text

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_CONTROL_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "v": "\v"}


class Operand(NamedTuple):
    """A register, or else a value. `is_pattern` marks a lone hexadecimal or binary number."""

    span: Span
    register: int | None = None
    value: Expression | None = None
    is_pattern: bool = False


def names_in(expression: Expression) -> Iterator[Name]:
    if isinstance(expression, Binary):
        yield from names_in(expression.left)
        yield from names_in(expression.right)
    elif isinstance(expression, Name):
        yield expression


class OperandReader:
    def __init__(self, labels: Container[str], fold: Callable[[str], str], strict: Strictness) -> None:
        self.labels = labels
        self.fold = fold
        self.strict = strict
        self._grammar = Grammar({"+": 1, "-": 1}, self._atom)
        self._base = 10  # of the last number read

    def read(self, tokens: list[Token]) -> list[Operand]:
        """The operands that follow the operation, with or without commas between them."""
        cursor, operands = Cursor([tokens[0], *self._split_at_dashes(tokens[1:])], 1), []
        commas = 1
        while not cursor.at_end:
            token = cursor.peek()
            if token.kind == "comma":
                commas += 1
                cursor.take()
                continue
            if commas != 1:
                self.strict.check(strictness.LOOSE_COMMAS, token.span)
            operands.append(self._operand(cursor))
            commas = 0
        if operands and commas:
            self.strict.check(strictness.LOOSE_COMMAS, tokens[-1].span)
        return operands

    def text(self, token: Token) -> bytes:
        """The bytes of a string or character literal."""

        def unescape(match: re.Match[str]) -> str:
            start = token.span.start + 1 + match.start()
            letter, span = match[1], Span(token.span.source, start, start + 2)
            if letter in _ESCAPES:
                return _ESCAPES[letter]
            if letter in _CONTROL_ESCAPES:
                self.strict.check(strictness.CONTROL_ESCAPE, span)
                return _CONTROL_ESCAPES[letter]
            if letter == "0":
                self.strict.check(strictness.NUL_ESCAPE, span)
                return "\0"
            message = f"`{match[0]}` is no escape, so both characters are kept"
            self.strict.report.add(
                warning("unknown-escape", message, span, help="write `\\\\` for a backslash")
            )
            return match[0]

        return encode_text(re.sub(r"\\(.)", unescape, token.text[1:-1]))

    def fit(self, number: int, operand: Operand, field: Field) -> bool:
        """Whether the field can hold the number, either as it is or as a pattern of bits."""
        if field.lowest <= number <= field.highest:
            return True
        is_short = number >> field.width == 0
        if not (
            operand.is_pattern and field.is_signed and (is_short or field.lowest <= number - 0x10000 < 0)
        ):
            return False
        self.strict.check(strictness.BIT_PATTERN, operand.span)
        if is_short:
            meant = number - (1 << field.width)
            message = f"`{operand.span.text}` is sign-extended from {field.width} bits, so it means {meant}"
            help = f"write `#{meant}` if you mean that; {number} would have to come from a `.FILL`"
            self.strict.report.add(warning("sign-extended", message, operand.span, help=help))
        return True

    def _is_label(self, text: str) -> bool:
        return self.fold(text) in self.labels

    def _operand(self, cursor: Cursor) -> Operand:
        token = cursor.peek()
        register = REGISTERS.get(token.text.upper())
        if register is not None:
            cursor.take()
            return Operand(
                token.span, register, Name(token.text, token.span) if self._is_label(token.text) else None
            )
        if cursor.accept("#"):
            self.strict.check(strictness.ODD_PUNCTUATION, token.span)
        value = self._grammar.parse(cursor)
        if isinstance(value, Binary):
            self.strict.check(strictness.EXPRESSION, value.span)
        return Operand(value.span, None, value, isinstance(value, Known) and self._base != 10)

    def _atom(self, cursor: Cursor) -> Expression:
        token, self._base = cursor.peek(), 10
        if token.kind == "character" or (token.kind == "string" and len(self.text(token)) == 1):
            return self._character(cursor.take())
        if token.kind != "word":
            raise cursor.unexpected("a register, a number or a label", _literal_help(token))
        cursor.take()
        number = None if self._is_label(token.text) else number_of(token)
        if number is None:
            if token.text[0] in "#0123456789" and not self._is_label(token.text):
                help = "write `#10` for decimal, `xA` for hexadecimal or `b1010` for binary"
                raise Mistake(error("bad-number", f"`{token.text}` is not a number", token.span, help=help))
            return Name(token.text, token.span)
        value, self._base = number
        if self._base != 10 and token.text[0] in "#0":
            self.strict.check(strictness.C_NUMBER, token.span)
        elif self._base == 2:
            self.strict.check(strictness.BINARY, token.span)
        return Known(Sum(value), token.span)

    def _character(self, token: Token) -> Known:
        self.strict.check(strictness.CHARACTER, token.span)
        data = self.text(token)
        if len(data) != 1:
            raise Mistake(error("bad-character", f"{token.text} is not one ASCII character", token.span))
        return Known(Sum(data[0]), token.span)

    def _split_at_dashes(self, tokens: list[Token]) -> Iterator[Token]:
        for token in tokens:
            if token.kind == "word" and "-" in token.text and self._is_subtraction(token.text):
                for part in re.finditer(r"-|[^-]+", token.text):
                    start, end = (token.span.start + each for each in part.span())
                    yield Token(
                        "other" if part[0] == "-" else "word", part[0], Span(token.span.source, start, end)
                    )
            else:
                yield token

    def _is_subtraction(self, text: str) -> bool:
        if self._is_label(text) or looks_like_number(text):
            return False
        first = text.partition("-")[0]
        return first in ("", "#") or self._is_label(first) or looks_like_number(first)


def _literal_help(token: Token) -> str:
    if token.kind == "string":
        return "a string needs `.STRINGZ`"
    return "a character literal holds one character, as in 'A'" if token.text in ("'", "‘", "’") else ""

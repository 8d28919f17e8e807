"""Read operands, and fit their values into fields.

A label may look like a number (`B1`) or a subtraction (`my-loop`), so the file's labels are collected
first, and a word that is one of them is always that label.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator

from stepdown.assembler.expressions import Binary, Expression, Grammar, Known, Name, Sum
from stepdown.assembler.tokens import Cursor, Token
from stepdown.isa.operands import Field
from stepdown.machines.lc3.syntax import strictness
from stepdown.machines.lc3.syntax.hints import REGISTERS
from stepdown.machines.lc3.syntax.lexer import looks_like_number, number_of, token_part
from stepdown.machines.lc3.syntax.strictness import Strictness
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.text import Span, encode_text
from stepdown.tuples import NamedTuple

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

    def read(self, tokens: list[Token]) -> list[Operand]:
        """The operands that follow the operation, with or without commas between them."""
        words = tokens[1::2]
        if not len(tokens) % 2 and all(each.kind == "comma" for each in tokens[2::2]):
            operands = [operand for each in words if (operand := self._single(each))]
            if len(operands) == len(words):
                return operands
        return self._parse(Cursor([tokens[0], *self._split_at_dashes(tokens[1:])], 1))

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

    def _single(self, token: Token) -> Operand | None:
        """The operand that this one word is, if it is a register, a label or a number. Nearly all are."""
        kind, text, span = token
        is_label = self.fold(text) in self.labels
        register = REGISTERS.get(text.upper())
        if is_label or register is not None:
            return Operand(span, register, Name(text, span) if is_label else None)
        number = number_of(token) if kind == "word" else None
        if number is None:
            return None
        value, base = number
        if base != 10 and text[0] in "#0":
            self.strict.check(strictness.C_NUMBER, span)
        elif base == 2:
            self.strict.check(strictness.BINARY, span)
        return Operand(span, None, Known(Sum(value), span), base != 10)

    def _parse(self, cursor: Cursor) -> list[Operand]:
        operands, commas = [], 1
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
            self.strict.check(strictness.LOOSE_COMMAS, cursor.tokens[-1].span)
        return operands

    def _operand(self, cursor: Cursor) -> Operand:
        """operand = register | ["#"] expression"""
        if cursor.peek().text == "#" and cursor.peek(1).kind not in ("end", "comma"):
            self.strict.check(strictness.ODD_PUNCTUATION, cursor.take().span)
        single = self._single(cursor.peek())
        if single and (single.value is None or cursor.peek(1).text not in ("+", "-")):
            cursor.take()
            return single
        value = self._grammar.parse(cursor)
        if isinstance(value, Binary):
            self.strict.check(strictness.EXPRESSION, value.span)
        return Operand(value.span, None, value)

    def _atom(self, cursor: Cursor) -> Expression:
        """atom = number | label | character"""
        token = cursor.peek()
        if token.kind == "character" or (token.kind == "string" and len(self.text(token)) == 1):
            return self._character(cursor.take())
        if token.kind != "word" or token.text == "#":
            raise cursor.unexpected("a register, a number or a label", _literal_help(token))
        single = self._single(cursor.take())
        if single and single.value:
            return single.value
        if token.text[0] in "#0123456789":
            help = "write `#10` for decimal, `xA` for hexadecimal or `b1010` for binary"
            raise Mistake(error("bad-number", f"`{token.text}` is not a number", token.span, help=help))
        return Name(token.text, token.span)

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
                    yield token_part(token, "other" if part[0] == "-" else "word", *part.span())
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

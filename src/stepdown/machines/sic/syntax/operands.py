"""The tokens of an operand, and the numbers, constants and expressions that they make."""

from __future__ import annotations

import re

from stepdown.assembler.expressions import MAX_DIGITS, Expression, Grammar, Known, Name, Sum, too_large
from stepdown.assembler.tokens import Cursor, Token
from stepdown.machines.sic.syntax.lines import QUOTED, UNCLOSED, Statement
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span, encode_text

_TOKEN = re.compile(
    rf"(?P<constant>[CXFWcxfw]?(?:{QUOTED}))|(?P<real>\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+)\b)"
    rf"|(?P<number>\d\w*)|(?P<name>[\w$]+)|(?P<mark>{UNCLOSED}|\S)"
)
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}
_RADIXES = {"0x": 16, "0b": 2, "0o": 8}
_ESCAPES = {"n": 10, "t": 9, "r": 13, "b": 8, "f": 12, "0": 0, "\\": 92, '"': 34, "'": 39}
_SAME_AS = {"–": "-", "−": "-", "[": "(", "]": ")"}


def tokens_of(statement: Statement, skip: int = 0) -> Cursor:
    """The operand's tokens, from `skip` characters in."""
    span, at = statement.line.span, statement.operand_at
    tokens = [
        Token(each.lastgroup or "", _SAME_AS.get(each[0], each[0]), span(at + each.start(), at + each.end()))
        for each in _TOKEN.finditer(statement.operand, skip)
    ]
    if not tokens:
        raise Mistake(error("missing-operand", f"{statement.word} needs an operand", statement.span))
    return Cursor(tokens)


def expect_end(cursor: Cursor) -> None:
    if not cursor.at_end:
        raise cursor.unexpected("the end of the operand", "put a blank or a dot before a comment")


def expression(cursor: Cursor, here: Sum) -> Expression:
    """`here` is what `*` stands for."""

    def atom(cursor: Cursor) -> Expression:
        token = cursor.peek()
        if token.kind == "name":
            cursor.take()
            if cursor.peek().text.startswith(("'", '"')):
                raise Mistake(error("syntax", "this quote is never closed", cursor.peek().span))
            return Name(token.text, token.span)
        if token.kind == "number":
            return Known(Sum(number(cursor.take().text, token.span)), token.span)
        if token.kind == "constant" and letter_of(token) != "F":
            return Known(Sum(int.from_bytes(constant(cursor.take())[:MAX_DIGITS])), token.span)
        if cursor.accept("*"):
            return Known(here, token.span)
        help = "a float goes in FLOT, or in `=F'1.5'`" if token.kind in ("real", "constant") else ""
        raise cursor.unexpected("a number, a symbol or `*`", help)

    return Grammar(_PRECEDENCE, atom).parse(cursor)


def number(text: str, span: Span, radix: int = 10) -> int:
    """`0x`, `0b`, `0o` and a final `H` override the radix."""
    digits = text.lower()
    if digits[:2] in _RADIXES and (radix == 10 or digits[1] != "b"):
        digits, radix = digits[2:], _RADIXES[digits[:2]]
    elif digits.endswith("h"):
        digits, radix = digits[:-1], 16
    if len(digits) > MAX_DIGITS:
        raise too_large(span)
    try:
        return int(digits, radix)
    except ValueError:
        is_hex = radix == 10 and re.fullmatch("[0-9a-f]+", digits)
        help = f"operands are decimal; in hexadecimal, write X'{text}'" if is_hex else ""
        raise Mistake(error("bad-number", f"`{text}` is not a number", span, help=help)) from None


def real(cursor: Cursor) -> tuple[float, Span]:
    """real = ["-" | "+"] (digits with a point or exponent | number) | F'...'"""
    first = cursor.peek()
    sign = cursor.take().text if first.text in ("-", "+") else ""
    token = cursor.peek()
    try:
        value = float(sign + (_inside(token) if letter_of(token) == "F" else token.text))
    except ValueError:
        raise cursor.unexpected("a number such as 1.5") from None
    return value, first.span.through(cursor.take().span)


def letter_of(token: Token) -> str:
    """C, X, F or W for a quoted constant; nothing for any other token."""
    if token.kind != "constant":
        return ""
    return token.text[0].upper() if token.text[0].isalpha() else "C"


def constant(token: Token) -> bytes:
    """The bytes of C'...', C"...", X'...' or W'...'."""
    text, letter = _inside(token), letter_of(token)
    if letter == "W":
        value = -number(text[1:], token.span) if text.startswith("-") else number(text, token.span)
        if not -1 << 23 <= value < 1 << 24:
            raise Mistake(error("out-of-range", f"{value} does not fit in a word", token.span))
        return (value & 0xFFFFFF).to_bytes(3)
    if letter == "C":
        return _unescape(text, token.span) if token.text[-1] == '"' else encode_text(text.replace("''", "'"))
    digits = "".join(text.split())
    if wrong := re.search("[^0-9A-Fa-f]", digits):
        raise Mistake(error("bad-constant", f"`{wrong[0]}` is not a hexadecimal digit", token.span))
    if len(digits) % 2 or not digits:
        message = f"a hexadecimal constant needs two digits for each byte, but this has {len(digits)}"
        raise Mistake(error("bad-constant", message, token.span, help=f"write X'0{digits or 0}'"))
    return bytes.fromhex(digits)


def _inside(token: Token) -> str:
    return token.text[1 + token.text[0].isalpha() : -1]


def _unescape(text: str, span: Span) -> bytes:
    def byte(escape: re.Match[bytes]) -> bytes:
        name = escape[1].decode("latin-1")
        if len(name) == 1 and name not in _ESCAPES:
            help = r"the escapes are \n \t \r \b \f \0 \\ \" and \xHH"
            raise Mistake(error("bad-constant", f"`\\{name}` is not an escape", span, help=help))
        return bytes([_ESCAPES[name] if name in _ESCAPES else int(name[1:], 16)])

    return re.sub(rb"\\(x[0-9A-Fa-f]{2}|.)", byte, encode_text(text))

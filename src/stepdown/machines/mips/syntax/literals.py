"""The values of numbers, characters and strings, and the remarks due where dialects read them apart."""

from __future__ import annotations

import re
import struct

from stepdown.assembler.expressions import MAX_DIGITS, too_large
from stepdown.assembler.tokens import Token
from stepdown.machines.mips.dialects import Choice
from stepdown.source.diagnostics import Mistake, Report, error, note, warning
from stepdown.source.text import Span, encode_text

_ESCAPES = dict(zip("abtnvfr\"'\\?“”", "\a\b\t\n\v\f\r\"'\\?“”", strict=True))
_BASES = {"0x": 16, "0b": 2, "0o": 8}


class Literals:
    def __init__(self, choice: Choice, report: Report) -> None:
        self.dialect, self.evidence = choice
        self.report = report
        self._remarked: set[str] = set()

    def remark(self, code: str, message: str, span: Span, help: str) -> None:
        """Say, once for each file, that the dialect decided something, unless the user chose it."""
        if code in self._remarked or (self.dialect.name and not self.evidence):
            return
        self._remarked.add(code)
        if self.evidence:
            said = note(code, f"{message}, as in {self.dialect.title}", span, help=help)
            place, reason = self.evidence
            self.report.add(said.also(place, f"read as the {self.dialect.name} dialect: {reason}"))
        else:
            self.report.add(warning(code, message, span, help=help))

    def integer(self, token: Token) -> int:
        text = token.text
        if len(text) > MAX_DIGITS:
            raise too_large(token.span)
        if text.isdecimal():
            return int(text) if text[0] != "0" or int(text) < 8 else self._with_leading_zero(token)
        try:
            return int(text, _BASES[text[:2].lower()])
        except (KeyError, ValueError):
            raise _not_an_integer(token) from None

    def _with_leading_zero(self, token: Token) -> int:
        is_octal = self.dialect.leading_zero_base == 8 and max(token.text) < "8"
        number = int(token.text, 8 if is_octal else 10)
        help = "a leading zero means octal in MARS and GNU as, but not in SPIM; leave it out"
        self.remark("leading-zero", f"`{token.text}` is read as {number}", token.span, help)
        return number

    def character(self, token: Token) -> int:
        inside = token.text[1:-1] if len(token.text) > 2 and token.text[-1] in "'‘’" else token.text[1:]
        text = self._unescape(inside, token.span) if len(inside) > 1 else inside
        if len(text) > 1:
            raise Mistake(error("syntax", f"{token.text} is not one character", token.span))
        return encode_text(text)[0] if "\udc80" <= text <= "\udcff" else ord(text)

    def string(self, token: Token) -> bytes:
        text = token.text[1:-1]
        if "\n" in text:
            message = "this string runs on to a later line, and holds the line breaks"
            self.remark(
                "open-string", message, token.span, "close it on this line, and write `\\n` for a break"
            )
        return encode_text(self._unescape(text, token.span) if "\\" in text else text)

    def _unescape(self, text: str, span: Span) -> str:
        def meaning(found: re.Match[str]) -> str:
            octal, hexadecimal, other = found.groups()
            if other is None:
                byte = (int(octal, 8) if octal else int(hexadecimal, 16)) & 0xFF
                return chr(byte if byte < 0x80 else 0xDC00 + byte)  # as `encode_text` spells a raw byte
            if other in _ESCAPES:
                return _ESCAPES[other]
            keeps = self.dialect.keeps_stray_backslash
            message = f"`\\{other}` is not an escape, so the backslash is {'kept' if keeps else 'dropped'}"
            self.remark("unknown-escape", message, span, "write `\\\\` for a backslash")
            return "\\" * keeps + other

        return re.sub(r"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]{1,2})|(.))", meaning, text)


def real(token: Token) -> float | None:
    """The value of `1.5`, `1e3`, `.5` or `3`, if the token is such a number."""
    try:
        return float(token.text) if token.kind == "number" else None
    except ValueError:
        return None


def float_bits(number: float, size: int, span: Span) -> int:
    """The IEEE 754 encoding in 4 or 8 bytes."""
    try:
        return int.from_bytes(struct.pack(">f" if size == 4 else ">d", number))
    except OverflowError:
        message = f"{number:g} is too large for a float, which reaches about 3.4e38"
        raise Mistake(error("out-of-range", message, span, help="use a double")) from None


def _not_an_integer(token: Token) -> Mistake:
    text = token.text
    if real(token) is not None:
        help = "keep it in memory with `.float` or `.double`, and load it with `l.s` or `l.d`"
        return Mistake(error("bad-number", f"expected a whole number, found `{text}`", token.span, help=help))
    digits = re.fullmatch(r"([0-9a-f]+)h?", text, re.I)
    help = f"hexadecimal is written `0x{digits[1]}`" if digits else "a name cannot begin with a digit"
    help = "hexadecimal digits are 0 to 9 and a to f" if text.lower().startswith("0x") else help
    return Mistake(error("bad-number", f"`{text}` is not a number", token.span, help=help))

"""The values and types of number, character and string literals (C99 6.4.4 and 6.4.5)."""

from __future__ import annotations

import math
import re

from stepdown.compiler.frontend.folding import nearest_float
from stepdown.compiler.frontend.types import INT_RANK, Float, Integer, Types
from stepdown.compiler.model import wrap
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span, encode_text

MAX_NUMBER_LENGTH = 2000
_FAR_EXPONENT = 20_000  # past every format, however many digits come before it

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+)([uU]?(?:ll|LL|[lL])?|(?:ll|LL|[lL])[uU])")
_DECIMAL = re.compile(r"([0-9]*)\.?([0-9]*)(?:e([+-]?[0-9]+))?([fl]?)", re.IGNORECASE)
_HEXADECIMAL = re.compile(r"0x(?=\.?[0-9a-f])([0-9a-f]*)\.?([0-9a-f]*)p([+-]?[0-9]+)([fl]?)", re.IGNORECASE)
_PIECE = re.compile(r"([^\\]+)|\\([0-7]{1,3})|\\x([0-9a-fA-F]+)|\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|\\(.?)")
_ESCAPES = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))


def is_floating(text: str) -> bool:
    text = text.lower()
    return "." in text or ("p" if text.startswith("0x") else "e") in text


def integer_digits(text: str, span: Span) -> tuple[int, str]:
    """The value and the lower-case suffix."""
    match = _match_number(_INTEGER, text, span)
    digits = match[1]
    is_octal = digits[0] == "0" and digits.isdigit()
    if is_octal and max(digits) > "7":
        raise _bad_number(text, span, "a number that starts with 0 is octal, so its digits are 0 to 7")
    return int(digits, 8 if is_octal else 0), match[2].lower()


def integer(text: str, span: Span, types: Types) -> tuple[int, Integer]:
    """It has the first type that holds it; a plain decimal one is unsigned only as a last resort."""
    value, suffix = integer_digits(text, span)
    if not suffix and types.int.holds(value):
        return value, types.int
    first = INT_RANK + suffix.count("l")
    signed = [] if "u" in suffix else types.signed[first:]
    candidates = signed + types.unsigned[first:]
    if text[0] == "0":
        candidates.sort(key=lambda each: each.rank)
    for type in candidates:
        if type.holds(value):
            return value, type
    problem = "has no `long long`" if not candidates else "has no integer type that holds this number"
    raise Mistake(error("number-too-large", f"{types.model.name} {problem}", span))


def floating(text: str, span: Span, types: Types) -> tuple[float, Float]:
    is_hexadecimal = text[:2] in ("0x", "0X")
    match = _match_number(_HEXADECIMAL if is_hexadecimal else _DECIMAL, text, span)
    whole, fraction, written_exponent, suffix = match.groups("0")
    type = types.named.get({"f": "float", "": "double", "l": "long double"}[suffix.lower()])
    if not isinstance(type, Float):
        raise Mistake(error("unsupported-type", f"{types.model.name} has no floating point", span))
    digits = int(whole + fraction, 16 if is_hexadecimal else 10)
    base, places = (2, 4 * len(fraction)) if is_hexadecimal else (10, len(fraction))
    exponent = max(-_FAR_EXPONENT, min(int(written_exponent) - places, _FAR_EXPONENT))
    value = digits and nearest_float(digits * base ** max(exponent, 0), base ** max(-exponent, 0), type)
    if math.isinf(value) and not type.format.has_infinity:
        raise Mistake(error("number-too-large", f"this number is too large for `{type}`", span))
    return float(value), type


def character(text: str, span: Span, types: Types) -> int:
    prefix, _, body = text[:-1].partition("'")
    type = element_type(prefix, types)
    units = _units(body, span, type, is_wide=bool(prefix))
    if len(units) == 1:
        return wrap(units[0], type.bits, type.is_signed)
    if not units:
        help = "the null character is '\\0', and a space is ' '"
        raise Mistake(error("bad-character", "there is no character between these quotes", span, help=help))
    if len(units) * type.bits > types.int.bits or not body.isascii():
        help = f'a string goes in double quotes: "{body}"'
        raise Mistake(error("bad-character", f"{text} does not fit in one `char`", span, help=help))
    packed = sum(unit << type.bits * place for place, unit in enumerate(reversed(units)))
    return wrap(packed, types.int.bits, True)


def string(pieces: list[str], span: Span, types: Types) -> tuple[list[int], Integer]:
    """The elements of adjacent literals, with the final zero."""
    split = [piece[:-1].partition('"') for piece in pieces]
    prefix = max(prefix.replace("u8", "") for prefix, _, _ in split)
    type = element_type(prefix, types)
    return [unit for _, _, body in split for unit in _units(body, span, type, bool(prefix))] + [0], type


def element_type(prefix: str, types: Types) -> Integer:
    if prefix in ("u", "U"):
        return next(each for each in types.unsigned if each.bits >= (16 if prefix == "u" else 32))
    return types.int if prefix else types.char


def _units(body: str, span: Span, type: Integer, is_wide: bool) -> list[int]:
    units: list[int] = []
    for text, octal, hexadecimal, universal, letter in _PIECE.findall(body):
        if octal or hexadecimal:
            units.append(int(octal, 8) if octal else int(hexadecimal, 16))
            continue
        if universal:
            text = universal_character(universal[1:], span)
        elif not text:
            if letter not in _ESCAPES and letter.isalnum():
                help = "for a backslash itself, write `\\\\`; for a percent sign in a format, `%%`"
                raise Mistake(error("bad-escape", f"`\\{letter}` is not an escape sequence", span, help=help))
            text = _ESCAPES.get(letter, letter)  # as in GCC, `\%` is `%`
        units += map(ord, text) if is_wide else encode_text(text)
    if max(units, default=0) >> type.bits:
        raise Mistake(error("bad-escape", f"a character here does not fit in {type.bits} bits", span))
    return units


def universal_character(digits: str, span: Span) -> str:
    code = int(digits, 16)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise Mistake(error("bad-escape", f"U+{code:04X} is not a Unicode character", span))
    return chr(code)


def _match_number(pattern: re.Pattern[str], text: str, span: Span) -> re.Match[str]:
    if len(text) > MAX_NUMBER_LENGTH:
        message = f"this number is over the limit of {MAX_NUMBER_LENGTH:,} characters"
        raise Mistake(error("bad-number", message, span))
    if not (match := pattern.fullmatch(text)):
        raise _bad_number(text, span)
    return match


def _bad_number(text: str, span: Span, help: str = "") -> Mistake:
    if not help and text.isalnum():
        help = "a name cannot start with a digit, and a product needs its `*`"
    return Mistake(error("bad-number", f"`{text[:40]}` is not a valid number", span, help=help))

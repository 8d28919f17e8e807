"""Compare a `printf` or `scanf` format with the arguments after it.

A mismatch is reported only if it changes what the program does on this target, so `%lu` for a
`size_t` passes where the two are equally wide.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.context import Context, quoted
from stepdown.compiler.frontend.tree import Expression
from stepdown.compiler.frontend.types import CType, Float, Integer, Pointer, Void

PRINTERS = {"printf", "fprintf", "sprintf", "snprintf"}
SCANNERS = {"scanf", "fscanf", "sscanf"}

_PRINTED = re.compile(r"%[-+ #0']*(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hljztL]?)(.?)", re.DOTALL)
_SCANNED = re.compile(r"%(\*?)(\d*)(hh|ll|[hljztL]?)(\[\^?\]?[^]]*\]|.?)", re.DOTALL)
_SKIPPED_FLOAT = re.compile(r"%\*\d*[lL]?[aefg]", re.IGNORECASE)
_INTEGERS = {"hh": "char", "h": "short", "": "int", "l": "long", "ll": "long long", "L": "long long"}
_LENGTHS = {"short": "h", "long": "l", "long long": "ll", "double": "l", "long double": "L"}


def may_skip_float(units: list[int]) -> bool:
    """Whether a string has `%*f`, which makes `scanf` read a float though no argument is one."""
    return ord("%") in units and bool(_SKIPPED_FLOAT.search(_as_text(units)))


def _as_text(units: list[int]) -> str:
    return "".join(chr(unit & 0xFF) for unit in units)


def check_format(cx: Context, name: str, format: Expression, arguments: list[Expression]) -> None:
    match format:
        case tree.Convert(operand=tree.AddressOf(operand=tree.Name(symbol=tree.Symbol(text=list(units))))):
            text = _as_text(units).partition("\0")[0]
        case _:
            return
    is_scanf = name in SCANNERS
    remaining = arguments[::-1]
    for specifier, wanted in _wanted_types(cx, text, is_scanf):
        if wanted is None:
            help = "for a percent sign, write `%%`"
            cx.warn("format", f"`{specifier}` is not a conversion that `{name}` knows", format.span, help)
            return
        if not remaining:
            cx.warn("format", f"`{specifier}` has no argument to go with it", format.span)
            return
        argument = remaining.pop()
        if not _agrees(wanted, argument.type):
            message = f"`{specifier}` needs `{wanted}`, but {quoted(argument)} has type `{argument.type}`"
            cx.warn("format", message, argument.span, _advice(argument.type, is_scanf))
    if remaining:
        cx.warn("format", "the format has no conversion for this argument", remaining[-1].span)


def _wanted_types(cx: Context, text: str, is_scanf: bool) -> Iterator[tuple[str, CType | None]]:
    for match in (_SCANNED if is_scanf else _PRINTED).finditer(text):
        first, second, length, letter = match.groups("")
        if letter == "%" or (is_scanf and first):
            continue
        for _ in range([first, second].count("*")):
            yield "*", cx.types.int
        yield match[0], _wanted_type(cx, length, letter[:1], is_scanf)


def _wanted_type(cx: Context, length: str, letter: str, is_scanf: bool) -> CType | None:
    types = cx.types
    type: CType | None
    if letter in tuple("diouxXn" if is_scanf else "bBdiouxXn"):
        special = {"z": types.size_t, "t": types.ptrdiff_t, "j": types.signed[-1]}
        type = special.get(length) or types.named.get(_INTEGERS[length])
    elif letter in tuple("aAeEfFgG"):
        type = types.named.get("double" if length else "float")
    elif letter in ("c", "s", "["):
        type = None if length and (is_scanf or letter == "s") else types.char  # no wide characters
    else:
        type = types.pointer(types.void) if letter == "p" else None
    if type is None:
        return None
    return types.pointer(type) if is_scanf or letter in "sn" else types.promoted_argument(type)


def _agrees(wanted: CType, given: CType) -> bool:
    if isinstance(wanted, Pointer) != isinstance(given, Pointer):
        return False
    if isinstance(wanted, Pointer) and isinstance(given, Pointer):
        return Void in (type(wanted.target), type(given.target)) or _agrees(wanted.target, given.target)
    return wanted.size == given.size and isinstance(given, Float if isinstance(wanted, Float) else Integer)


def _advice(given: CType, is_scanf: bool) -> str:
    if is_scanf and not isinstance(given, Pointer):
        return "`scanf` stores through a pointer; put `&` before the variable"
    type = given.target if is_scanf and isinstance(given, Pointer) else given
    length = _LENGTHS.get(type.name.removeprefix("unsigned "), "")
    if isinstance(type, Float):
        return f"use `%{length * is_scanf}f`"
    if isinstance(type, Integer):
        return (
            "use `%c` or `%s`" if type.name == "char" else f"use `%{length}{'d' if type.is_signed else 'u'}`"
        )
    return f"use `%{'s' if type.target.name == 'char' else 'p'}`" if isinstance(type, Pointer) else ""

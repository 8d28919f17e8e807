"""Compare the values that a test expects with those that it found, and put values into words."""

from __future__ import annotations

from stepdown.grader.guest import Guest
from stepdown.grader.matching import as_text, is_close, quoted
from stepdown.grader.values import Address, Block, Number, Pointer, Real, Space, Text, Value

MAX_ITEMS_SHOWN = 12


def shown(value: Value) -> str:
    match value:
        case Number(number) | Real(number):
            return str(number)
        case Address(label, offset):
            return f"&{label}{offset:+}" if offset else f"&{label}"
        case Text(data):
            return quoted(as_text(data))
        case Space():
            return "_"
        case Pointer(target):
            return shown(target)
    items = [shown(each) for each in value.items[:MAX_ITEMS_SHOWN]]
    return f"[{', '.join(items + ['…'] * (len(value.items) > MAX_ITEMS_SHOWN))}]"


def difference(what: str, expected: Value, actual: Value, guest: Guest, tolerance: float) -> str:
    """A sentence about `what`, or nothing if the two agree."""
    if _agree(expected, actual, guest, tolerance):
        return ""
    if isinstance(expected, Pointer) and isinstance(actual, Pointer):
        return difference(what, expected.target, actual.target, guest, tolerance)
    if isinstance(expected, Block) and isinstance(actual, Block) and len(expected.items) > MAX_ITEMS_SHOWN:
        pairs = enumerate(zip(expected.items, actual.items, strict=True))
        return next(
            filter(None, (difference(f"{what}[{at}]", *pair, guest, tolerance) for at, pair in pairs))
        )
    if isinstance(expected, Pointer | Address) and isinstance(actual, Number):
        wanted = "a pointer to " * isinstance(expected, Pointer) + shown(expected)
        return f"{what} is {guest.process.architecture.hex(actual.value)}; expected {wanted}"
    return f"{what} is {shown(actual)}; expected {shown(expected)}"


def _agree(expected: Value, actual: Value, guest: Guest, tolerance: float) -> bool:
    match expected, actual:
        case Real(), Real():
            return is_close(guest.rounded(expected), actual.value, tolerance)
        case Pointer(), Pointer():
            return _agree(expected.target, actual.target, guest, tolerance)
        case Block(), Block():
            pairs = zip(expected.items, actual.items, strict=True)
            return all(_agree(a, b, guest, tolerance) for a, b in pairs)
        case Number(), Number():
            return guest.word(expected) == guest.word(actual)
    return type(expected) is type(actual) and expected == actual

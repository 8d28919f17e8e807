"""Compare a program's output with what a test expects, and say where they first part."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import zip_longest

from stepdown.grader.results import clipped
from stepdown.grader.spec import Match, Test
from stepdown.tuples import NamedTuple

MAX_QUOTED = 60

_NUMBER = re.compile(r"([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)", re.ASCII)

# In the order in which they are applied.
_IGNORERS: dict[str, Callable[[str], str]] = {
    "case": str.casefold,
    "punctuation": lambda text: re.sub(r"(?![-.]\d)[^\w\s]", "", text),  # a sign or a point is a number's
    "trailing-spaces": lambda text: "\n".join(line.rstrip() for line in text.rstrip().split("\n")),
    "spaces": lambda text: " ".join(text.split()),
}


class Mismatch(NamedTuple):
    """`line` is the first that differs, if the whole text was expected."""

    problem: str
    line: int = 0


def as_text(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "surrogateescape")


def quoted(text: str, start: int = 0) -> str:
    """With control codes and stray bytes spelt out."""
    shown = repr(clipped("…" * bool(start) + text[start:], MAX_QUOTED) + "'\"")[1:-4]
    return '"' + re.sub(r"\\udc(..)", r"\\x\1", shown).replace("\\'", "'") + '"'


def is_close(expected: float, actual: float, tolerance: float) -> bool:
    both_nan = math.isnan(expected) and math.isnan(actual)
    return both_nan or math.isclose(expected, actual, rel_tol=tolerance, abs_tol=tolerance)


def mismatch(title: str, match: Match, output: bytes, test: Test) -> Mismatch | None:
    assert match.text is not None, "the reference solution has been run"
    expected, actual = as_text(match.text), as_text(output)
    if match.kind == "pattern":
        found = re.search(expected, _loosened(actual, test), re.IGNORECASE * ("case" in test.ignore))
        return None if found else Mismatch(f"{title} does not match the pattern {quoted(expected)}")
    wanted, got = _loosened(expected, test), _loosened(actual, test)
    if match.kind == "contains":
        return None if wanted in got else Mismatch(f"{title} does not contain {quoted(expected)}")
    if match.kind == "lacks":
        return Mismatch(f"{title} contains {quoted(expected)}") if wanted in got else None
    if match.kind == "similar":
        matcher = SequenceMatcher(None, got, wanted, autojunk=False)
        if matcher.real_quick_ratio() >= match.least and matcher.ratio() >= match.least:
            return None
    elif _is_same(wanted, got, test.tolerance):
        return None
    return _first_difference(title, expected, actual, test)


def _loosened(text: str, test: Test) -> str:
    for name, ignore in _IGNORERS.items():
        text = ignore(text) if name in test.ignore else text
    return text


def _is_same(expected: str, actual: str, tolerance: float) -> bool:
    """The tolerance is for fractions: two whole numbers must be equal."""
    if expected == actual or not tolerance:
        return expected == actual
    wanted, got = _NUMBER.split(expected), _NUMBER.split(actual)
    return wanted[::2] == got[::2] and all(
        is_close(float(a), float(b), tolerance) if re.search("[.eE]", a + b) else a == b
        for a, b in zip(wanted[1::2], got[1::2], strict=True)
    )


def _first_difference(title: str, expected: str, actual: str, test: Test) -> Mismatch:
    if not actual:
        return Mismatch(f"{title} is empty; expected {quoted(expected)}", 1)
    if expected.split() == actual.split():
        title += " differs only in spaces or line ends: it"
    pairs = zip_longest(_lines(expected), _lines(actual), fillvalue="")
    for number, (wanted, got) in enumerate(pairs, 1):
        if _is_same(_loosened(wanted, test), _loosened(got, test), test.tolerance):
            continue
        if not got:
            return Mismatch(f"{title} ends before line {number}, {quoted(wanted)}", number)
        if not wanted:
            return Mismatch(f"{title} goes on with an extra line {number}, {quoted(got)}", number)
        column = next(at for at, (a, b) in enumerate(zip_longest(wanted, got)) if a != b)
        start = max(0, column - MAX_QUOTED // 2)
        return Mismatch(
            f"{title} has {quoted(got, start)} in line {number}; expected {quoted(wanted, start)}", number
        )
    return Mismatch(f"{title} is not as expected", 1)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)

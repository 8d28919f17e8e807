"""Grades as files. Each function gives text or bytes; the caller writes them.

A report on a class is a `Stream`: a head, a piece for each grade as it arrives, and a tail. So it
takes no memory, and a run that is cut short has still written all that it knew.

Whatever a student may see is made from `concealed(grade)`, which knows nothing of hidden tests but
their total.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from stepdown.grader.results import Grade, Verdict, total
from stepdown.tuples import NamedTuple

HIDDEN = "hidden tests"

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Stream(NamedTuple):
    head: str
    piece: Callable[[Grade], str]
    tail: str = ""
    between: str = ""


def concealed(grade: Grade) -> Grade:
    """With all the hidden tests made into one that has only a score."""
    hidden = [each for each in grade.tests if each.is_hidden]
    if not hidden:
        return grade
    points, score = total(each.points for each in hidden), total(each.score for each in hidden)
    problems = () if all(each.passed for each in hidden) else (grade.problem or "not all of them pass",)
    together = Verdict(HIDDEN, points, True, score, problems, has_run=not grade.problem)
    return grade._replace(tests=(*(each for each in grade.tests if not each.is_hidden), together))


def spelt_out(text: str) -> str:
    """Control codes and bytes that are not UTF-8, as `\\xNN`. XML cannot hold them, nor a terminal."""

    def spelling(match: re.Match[str]) -> str:
        code = ord(match[0]) & 0xFF if "\udc80" <= match[0] <= "\udcff" else ord(match[0])
        return f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}"

    return _UNSAFE.sub(spelling, text)

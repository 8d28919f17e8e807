"""Guess the name that was meant. No hint beats a wrong hint, so only near misses count."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

MAX_CANDIDATES = 5000
MAX_NAME_LENGTH = 64


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate within one edit of `word` (two, if it is long), ignoring case."""
    if len(word) > MAX_NAME_LENGTH:
        return None
    best, allowed = None, 0 if len(word) < 3 else 1 if len(word) < 6 else 2
    lower = word.lower()
    letters = set(lower)
    for candidate in islice(candidates, MAX_CANDIDATES):
        other = candidate.lower()
        if candidate == word or abs(len(other) - len(lower)) > allowed or len(letters - set(other)) > allowed:
            continue
        distance = _edits(lower, other)
        if distance <= allowed:
            best, allowed = candidate, distance - 1
    return best


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """Help text for a diagnostic, or nothing."""
    guess = closest(word, candidates)
    return f"did you mean `{guess}`?" if guess else ""


def _edits(a: str, b: str) -> int:
    """Insertions, deletions, replacements and swaps of neighbours needed to turn `a` into `b`."""
    older: list[int] = []
    old = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            cost = min(old[j] + 1, row[j - 1] + 1, old[j - 1] + (x != y))
            if i > 1 and j > 1 and x == b[j - 2] and y == a[i - 2]:
                cost = min(cost, older[j - 2] + 1)
            row.append(cost)
        older, old = old, row
    return old[-1]

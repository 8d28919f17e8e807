"""Grades in plain words, for a terminal and for the reports that hold text."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from textwrap import indent

from stepdown.grader.reports import spelt_out
from stepdown.grader.results import Grade, Verdict, number
from stepdown.source.render import printable

MAX_LINES = 40

Command = Callable[[Grade, Verdict], str]
"""What to type to open a failed test in the debugger."""


def debug_command(*arguments: str) -> str:
    words = ["stepdown", "grade", *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def marks(result: Grade | Verdict) -> str:
    return f"{number(result.score)}/{number(result.points)}"


def remark(grade: Grade) -> str:
    """In one line: the notes, and the first thing that went wrong."""
    problem, failures = grade.problem, [each for each in grade.tests if not each.passed]
    if failures and not problem:
        more = f" (and {len(failures) - 1} more)" * (len(failures) > 1)
        problem = f"{failures[0].name}{more}: {failures[0].problems[0]}"
    return printable("; ".join(filter(None, [*grade.notes, problem])))


def differences(verdict: Verdict) -> Iterator[tuple[str, str]]:
    """The lines of both outputs: `-` only in the expected, `+` only in the actual, a space in both."""
    expected, actual = (_lines(each) for each in (verdict.expected or "", verdict.actual))
    for kind, start, end, first, last in SequenceMatcher(None, expected, actual).get_opcodes():
        yield from ((" " if kind == "equal" else "-", each) for each in expected[start:end])
        yield from (("+", each) for each in actual[first:last] if kind != "equal")


def details(verdict: Verdict, command: str = "") -> str:
    """All that is known of a failed test."""
    parts = [] if verdict.is_refusal else list(verdict.problems)
    if verdict.given:
        parts.append(_block("given", _lines(verdict.given.removesuffix("\n") + "\n")))
    if verdict.expected is not None:
        start = f" from line {verdict.first_line}" * (verdict.first_line > 1)
        parts.append(
            _block(f"output{start} (- expected, + actual)", list(map(" ".join, differences(verdict))))
        )
    elif verdict.actual:
        parts.append(_block("output", _lines(verdict.actual)))
    parts += [verdict.explanation, f"debug: {command}" * bool(command and verdict.has_run)]
    return spelt_out("\n".join(filter(None, parts)))


def full_report(grade: Grade, command: Command) -> str:
    lines = [spelt_out(grade.log)] * bool(grade.log)
    for each in grade.tests:
        lines.append(f"{'pass' if each.passed else 'FAIL'}  {marks(each):>7}  {printable(each.name)}")
        if not each.passed and each.problems != (grade.problem,):
            lines.append(indent(details(each, command(grade, each)), " " * 6))
    return "\n".join([*lines, f"{printable(grade.student)}: {marks(grade)}"])


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    lines = whole + [f"{last} (no newline)"] * bool(last)
    return lines if len(lines) <= MAX_LINES else [*lines[:MAX_LINES], "…"]


def _block(title: str, lines: list[str]) -> str:
    return "\n".join([f"{title}:", *(f"  {each}" for each in lines)])

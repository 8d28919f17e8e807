"""The instructor's records of a class: a gradebook, and everything as JSON. Both show hidden tests."""

from __future__ import annotations

import csv
import io
import json

from stepdown.grader.reports import Stream, spelt_out
from stepdown.grader.reports.text import remark
from stepdown.grader.results import Grade, Verdict, number
from stepdown.grader.spec import Spec
from stepdown.source.render import printable

JSON_VERSION = 1


def gradebook(spec: Spec, *, for_excel: bool = False) -> Stream:
    """Excel takes a file for UTF-8 only after a byte-order mark, which other readers trip over."""

    def row(grade: Grade) -> str:
        earned = [grade.score, *(each.score for each in grade.tests)]
        scores = [number(each) * grade.is_graded for each in earned]
        late = "late" * grade.is_late
        return csv_row(
            grade.student, scores[0], number(grade.points), grade.id, late, *scores[1:], remark(grade)
        )

    names = [f"{index}. {each.name}" for index, each in enumerate(spec.tests, 1)]
    return Stream(
        "\ufeff" * for_excel + csv_row("student", "score", "points", "id", "late", *names, "note"), row
    )


def csv_row(*cells: str) -> str:
    """A cell that a spreadsheet would take for a formula gets an apostrophe."""
    text = io.StringIO()
    plain = map(printable, cells)
    csv.writer(text).writerow("'" * each.lstrip().startswith(("=", "+", "-", "@")) + each for each in plain)
    return text.getvalue()


def json_record(spec: Spec) -> Stream:
    head = f'{{"version": {JSON_VERSION}, "title": {json.dumps(spelt_out(spec.title))}, "submissions": [\n'
    return Stream(head, lambda grade: json.dumps(as_data(grade), ensure_ascii=False), "\n]}\n", ",\n")


def as_data(result: Grade | Verdict) -> dict[str, object]:
    data = {name.removeprefix("is_"): _plain(value) for name, value in result._asdict().items()}
    return data | {"score": result.score, "points": result.points, "passed": result.passed}


def _plain(value: object) -> object:
    if isinstance(value, Verdict):
        return as_data(value)
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return spelt_out(value) if isinstance(value, str) else value

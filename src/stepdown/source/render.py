"""Diagnostics as text for people and as JSON for editors."""

from __future__ import annotations

import unicodedata
from itertools import groupby

from stepdown.source.diagnostics import Diagnostic, Label
from stepdown.source.text import Span

MAX_LINE_WIDTH = 160
MAX_CALLS_SHOWN = 4
_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36"}


def printable(text: str) -> str:
    """Users' text made safe for a terminal: no control codes, and no bytes that are not text."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def render(diagnostic: Diagnostic, *, colour: bool = False) -> str:
    def paint(text: str, style: str = _COLOURS[diagnostic.severity]) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    labels = _with_calls(diagnostic.labels)
    gutter = " " * max([2, *(len(str(label.span.line)) for label in labels)])
    title = paint(f"{diagnostic.severity}[{diagnostic.code}]")
    lines = [f"{title}: {paint(printable(diagnostic.message), '1')}"]
    for source in dict.fromkeys(label.span.source for label in labels):
        here = [label for label in labels if label.span.source is source]
        lines += [f"{gutter}--> {printable(str(here[0].span))}", f"{gutter} |"]
        previous = None
        for number, on_line in groupby(sorted(here, key=_start), lambda label: label.span.line):
            if previous is not None and number > previous + 1:
                lines.append(f"{gutter}...")
            previous, shown = number, None
            for label in on_line:
                text, marks = _excerpt(label.span)
                if text != shown:
                    lines.append(f"{number:>{len(gutter)}} | {text}".rstrip())
                lines.append(f"{gutter} | {paint(f'{marks} {printable(label.text)}'.rstrip())}")
                shown = text
    remarks = [f"note: {each}" for each in diagnostic.notes]
    remarks += [f"help: {diagnostic.help}"] if diagnostic.help else []
    if labels and remarks:
        lines.append(f"{gutter} |")
    for remark in remarks:
        lines.append(f"{gutter} = " + f"\n{gutter}         ".join(map(printable, remark.split("\n"))))
    return "\n".join(lines)


def as_json(diagnostic: Diagnostic) -> dict[str, object]:
    """Lines and columns count from 1; `end_column` is just past the last character."""
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "labels": [{**span_as_json(span), "text": text} for span, text in _with_calls(diagnostic.labels)],
        "notes": list(diagnostic.notes),
        "help": diagnostic.help,
    }


def span_as_json(span: Span) -> dict[str, object]:
    end = Span(span.source, span.end, span.end)
    return {
        "file": span.source.name,
        "line": span.line,
        "column": span.column,
        "end_line": end.line,
        "end_column": end.column,
    }


def _start(label: Label) -> int:
    return label.span.start


def _with_calls(labels: tuple[Label, ...]) -> list[Label]:
    calls = list(dict.fromkeys(call[:3] for call in labels[0].span.calls())) if labels else []
    calls = calls[: MAX_CALLS_SHOWN - 1] + calls[MAX_CALLS_SHOWN - 1 :][-1:]
    return [*labels, *(Label(Span(*call), "in this macro call") for call in calls)]


def _excerpt(span: Span) -> tuple[str, str]:
    """The span's first line, cut to a readable width, and the marks to go under it."""
    line, start = span.source.lines[span.line - 1], span.column - 1
    first = max(0, start - MAX_LINE_WIDTH // 2) if len(line) > MAX_LINE_WIDTH else 0
    line, start = line[first : first + MAX_LINE_WIDTH], start - first
    before, through = (_width(line[:end]) for end in (start, start + span.end - span.start))
    return printable(line.expandtabs(4)), " " * before + "^" * max(1, through - before)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text.expandtabs(4))

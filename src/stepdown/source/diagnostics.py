"""A diagnostic is data. The terminal, editors, the grader and the workbench each show the same value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

Severity = Literal["error", "warning", "note"]

MAX_DIAGNOSTICS = 100


class Label(NamedTuple):
    span: Span
    text: str = ""


class Diagnostic(NamedTuple):
    """One message. Its first label is where it happened; the others are places that explain it."""

    severity: Severity
    code: str
    message: str
    labels: tuple[Label, ...] = ()
    help: str = ""
    notes: tuple[str, ...] = ()

    @property
    def span(self) -> Span | None:
        return self.labels[0].span if self.labels else None

    def also(self, span: Span | None, text: str) -> Diagnostic:
        """This diagnostic with one more place that explains it."""
        return self._replace(labels=(*self.labels, Label(span, text))) if span else self

    def noting(self, *notes: str) -> Diagnostic:
        return self._replace(notes=(*self.notes, *notes))


def error(code: str, message: str, span: Span | None = None, label: str = "", help: str = "") -> Diagnostic:
    return Diagnostic("error", code, message, help=help).also(span, label)


def warning(code: str, message: str, span: Span | None = None, label: str = "", help: str = "") -> Diagnostic:
    return Diagnostic("warning", code, message, help=help).also(span, label)


def note(code: str, message: str, span: Span | None = None, label: str = "", help: str = "") -> Diagnostic:
    return Diagnostic("note", code, message, help=help).also(span, label)


class BuildError(Exception):
    """The input cannot be turned into a program. Carries everything there is to say about it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(f"{each.span or 'stepdown'}: {each.message}" for each in self.diagnostics)


class Mistake(Exception):
    """One error that its stage can step over, so that a single run reports all the rest too."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class Report:
    """Collects a stage's diagnostics, each once, and gives up when there are too many errors to read."""

    def __init__(self) -> None:
        self._seen: dict[Diagnostic, None] = {}
        self.errors = 0

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """In order of file and position, whichever pass found them."""
        spans = {each: each.span and each.span.written for each in self._seen}
        files = dict.fromkeys(span and span.source for span in spans.values())
        rank = {source: index for index, source in enumerate(files)}
        places = {each: (rank[span.source], span.start) if span else (-1, 0) for each, span in spans.items()}
        return sorted(places, key=places.__getitem__)

    def add(self, diagnostic: Diagnostic) -> None:
        is_error = diagnostic.severity == "error"
        if diagnostic in self._seen or (not is_error and len(self._seen) - self.errors >= MAX_DIAGNOSTICS):
            return
        self._seen[diagnostic] = None
        self.errors += is_error
        if self.errors >= MAX_DIAGNOSTICS:
            raise BuildError(
                *self.diagnostics, note("too-many-errors", f"stopped after {self.errors} errors")
            )

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.add(diagnostic)

    def raise_if_failed(self) -> None:
        if self.errors:
            raise BuildError(*self.diagnostics)

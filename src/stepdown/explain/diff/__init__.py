"""Find the first mistake in the output of a student's own assembler, loader or simulator."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stepdown.explain.diff import final, images, listings, objects, symbols, traces
from stepdown.explain.diff.case import Case
from stepdown.explain.diff.trace_rows import count_steps, go_round, read_rows, show_registers
from stepdown.explain.items import reference
from stepdown.machines import is_same_family
from stepdown.machines.settings import Settings
from stepdown.source.diagnostics import BuildError, Diagnostic, Mistake
from stepdown.source.files import Includer
from stepdown.toolchain.inputs import Binary, Given, classify
from stepdown.tuples import NamedTuple

LINES_TO_RECOGNISE = 5000  # as a trace


class Kind(NamedTuple):
    title: str
    check: Callable[[Case], str]


class Comparison(NamedTuple):
    """Without a `mistake` the file is right, and `checked` says how much of it was compared."""

    kind: str
    mistake: Diagnostic | None
    notes: list[Diagnostic]
    checked: str


def _check_object(case: Case) -> str:
    """Where object files are binary, course assemblers mostly write a list of words instead."""
    return (
        objects.check(case)
        if case.guide.has_records or _is_object(case)
        else images.check(case, needs_code=True)
    )


KINDS = {
    "object": Kind("object program", _check_object),
    "listing": Kind("listing", listings.check),
    "intermediate": Kind("intermediate file", listings.check_intermediate),
    "symbols": Kind("symbol table", symbols.check),
    "memory": Kind("memory image", images.check),
    "final": Kind("final state", final.check),
    "trace": Kind("trace", traces.check),
}


def compare(
    sources: Sequence[Given],
    settings: Settings,
    name: str,
    data: bytes,
    kind: str | None = None,
    stdin: bytes = b"",
    partial: bool = False,
    include: Includer | None = None,
) -> Comparison:
    """`kind` is a key of `KINDS`, or None to tell it from the file. A simulator's program reads `stdin`.

    Raises `BuildError` only for what is wrong with `sources`.
    """
    case = Case(reference(sources, settings, include), name, data, stdin, is_partial=partial)
    try:
        kind = kind or _recognise(case)
        return Comparison(kind, None, case.notes, KINDS[kind].check(case))
    except Mistake as mistake:
        return Comparison(kind or "object", mistake.diagnostic, case.notes, "")
    except BuildError as failure:
        if failure.diagnostics == tuple(case.reference.problems):
            raise
        first = next(each for each in failure.diagnostics if each.severity == "error")
        return Comparison(kind or "object", first, case.notes, "")


def _is_object(case: Case) -> bool:
    if case.is_text:
        return case.guide.holds_records(case.source.text)
    try:
        file = classify(case.name, case.data)
    except BuildError:
        return False
    return isinstance(file, Binary) and is_same_family(file.machine, case.reference.machine.name)


def _recognise(case: Case) -> str:
    if _is_object(case):
        return "object"
    if not case.is_text:
        return "memory"
    rows = read_rows(case, LINES_TO_RECOGNISE)
    if show_registers(rows):
        return "trace"
    listing = listings.Listing(case) if listings.has_mnemonics(case) else None
    if listing and len(listing.rows) > len(listing.missing):
        return "trace" if go_round(rows) else "listing" if listing.has_code() else "intermediate"
    named = [each for each in symbols.mentions(case) if each.name.number() is None]
    if named and 8 * len(named) >= len(list(case.lines())):
        return "symbols"
    is_only_pcs = len(rows) > 1 and all(len(row.span.text.split()) == 1 for row in rows)
    return "trace" if is_only_pcs or go_round(rows) or count_steps(rows) else "memory"

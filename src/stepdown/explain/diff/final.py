"""Compare the registers and memory that a simulator prints when the program has ended."""

from __future__ import annotations

from contextlib import suppress

from stepdown.engine.describe import name_of
from stepdown.engine.host import Host
from stepdown.explain.diff import images
from stepdown.explain.diff.case import Case, counted
from stepdown.explain.diff.trace_rows import read_rows
from stepdown.explain.formulas import State
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span

MAX_SECONDS = 20


def check(case: Case) -> str:
    process, architecture = case.reference.loaded().program.start(Host(case.stdin)), case.architecture
    stop = process.run(seconds=MAX_SECONDS)
    if stop.reason != "exited":
        is_cut_off = stop.reason in ("fault", "limit", "input-ended")
        why = (
            f": {stop.diagnostic.message}"
            if is_cut_off and stop.diagnostic
            else f" within {MAX_SECONDS} seconds"
        )
        message = f"the program does not end by itself{why}"
        raise Mistake(error("no-final-state", message, help="if it reads input, give that with --input"))
    shown = [each for row in (read_rows(case) if case.is_text else []) for each in row.shown]
    peek, runs = State.of(process).peek, []
    with suppress(Mistake):
        dump = images.read_dump(case)
        runs = dump.runs if dump.has_addresses else images.place(case, dump)[1].runs
    if not (shown or runs):
        raise case.unreadable("any registers or memory")
    for place, token in shown:
        if isinstance(place, int):
            name, value = f"M[{architecture.hex(place)}]", peek(place, architecture.word_bits)
        else:
            name, value = place.name, process[place] if place.width <= architecture.word_bits else None
        found = [token.number(radix) for radix in (16, 10)]
        if value is not None and value not in found and value - (1 << architecture.word_bits) not in found:
            raise _differs(name, architecture.hex(value), token.text, token.span)
    word = architecture.word_bits // 8
    for address, data, span in runs:
        for start in range(0, len(data), word):
            piece, at = data[start : start + word], address + start // architecture.unit_bytes
            value = peek(at, 8 * len(piece))
            if value not in (None, int.from_bytes(piece, process.byte_order)):
                theirs = case.reference.image.word_text(piece).upper()
                raise _differs(name_of(process, at), f"{value:0{len(theirs)}X}", theirs, span)
    return counted(len(shown) + sum(len(run.data) for run in runs) // word, "value")


def _differs(name: str, expected: str, found: str, span: Span | None) -> Mistake:
    message = f"at the end: {name} = {expected} expected, {found} found"
    return Mistake(error("wrong-state", message, span, help="a trace would show the step that goes wrong"))

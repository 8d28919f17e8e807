"""Explanations as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from stepdown.explain.instruction import BitField, Explanation
from stepdown.explain.lines import Piece, Statement
from stepdown.machines.guide import Word
from stepdown.machines.machine import Machine
from stepdown.objects.tables import Table
from stepdown.source.text import Span

HEADING_WIDTH = 10
MAX_DRAWN = 4  # instructions; more are listed


def draw_instruction(machine: Machine, one: Explanation) -> Iterator[str]:
    yield f"{one.word}  {one.text}"
    yield f"{machine.title}, {one.format}, at {machine.architecture.hex(one.address)}. {one.summary}"
    yield ""
    yield from _box(one.fields)
    yield ""
    rows = [(name, bits, meaning) for name, bits, meaning in one.fields if name]
    yield from list(Table("", (), rows).lines())[1:]
    if one.calculation or one.effect:
        yield ""
    yield from _headed("address", [each.removeprefix("address = ") for each in one.calculation])
    yield from _headed("effect", one.effect)


def _box(fields: Sequence[BitField]) -> Iterator[str]:
    widths = [max(len(field.name), len(field.bits)) + 2 for field in fields]
    rule = "  +" + "+".join("-" * width for width in widths) + "+"
    yield rule
    for column in (0, 1):
        yield (
            "  |"
            + "|".join(each[column].center(width) for each, width in zip(fields, widths, strict=True))
            + "|"
        )
    yield rule


def _headed(heading: str, lines: Sequence[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        yield f"  {'' if index else heading:<{HEADING_WIDTH}}{line}"


def draw_statement(machine: Machine, statement: Statement) -> Iterator[str]:
    """A line that was given on its own, which has no file and so no way down."""
    yield from _headed("why", statement.reasons)
    for index, piece in enumerate(statement.pieces):
        yield from [""] * bool(index or statement.reasons)
        yield from (
            draw_instruction(machine, piece.instruction) if piece.instruction else [_data(machine, piece)]
        )


def draw_way_down(machine: Machine, statements: Sequence[Statement]) -> Iterator[str]:
    """Each step from the source to memory; then, if they are few, the instructions."""
    for origin, group in groupby(statements, lambda each: each.origin and _quoted(each.origin)):
        yield from _headed("C", [origin] if origin else [])
        for statement in group:
            span = statement.span
            yield from _headed("macro", [_quoted(call) for call in reversed(list(span.calls()))])
            yield from _headed("assembly", [" ".join(span.text.split()) if origin else _quoted(span)])
            yield from _headed("  why", statement.reasons)
            for piece in statement.pieces:
                yield from _steps(machine, piece, is_part=len(statement.pieces) > 1)
    drawn = [piece.instruction for each in statements for piece in each.pieces if piece.instruction]
    for each in drawn if len(drawn) <= MAX_DRAWN and not statements[0].origin else ():
        yield ""
        yield from draw_instruction(machine, each)


def _steps(machine: Machine, piece: Piece, *, is_part: bool) -> Iterator[str]:
    yield from _headed(
        "  object", [f"{piece.section}+{piece.offset:#x}: {piece.assembled or _data(machine, piece)}"]
    )
    yield from _headed("  linker", piece.patches)
    if piece.address is not None:
        text = f"  {piece.instruction.text}" if piece.instruction and (is_part or piece.patches) else ""
        where = machine.architecture.hex(piece.address)
        yield from _headed("  loaded", [f"{where}: {piece.loaded}{text}".removesuffix(": ")])


def _data(machine: Machine, piece: Piece) -> str:
    size = (
        f"{piece.size:,} {'byte' if machine.architecture.unit_bytes == 1 else 'word'}{'s' * (piece.size > 1)}"
    )
    return f"{piece.loaded}  {size} of data" if piece.loaded else f"{size} reserved"


def _quoted(span: Span) -> str:
    return f"{span.source.name}:{span.line}: {' '.join(span.source.lines[span.line - 1].split())}"


def draw_words(forms: Sequence[Word]) -> Iterator[str]:
    for (kind, summary), group in groupby(forms, lambda word: (word.kind, word.summary)):
        rows = [(word.syntax, f"=> {word.expansion}" if word.expansion else "") for word in group]
        yield from Table(f"{kind}: {summary}", (), rows).lines()

"""Read a simulator's trace as rows, each with the PC and whatever registers and memory it shows.

    @00400000: $ 8 <= 00000005        PC=x3000 R0=x0005 R1=x0000        PC    A       X
    @00400004: *10010000 <= 00000005  3001: 1021  ADD R0, R0, #1        1000  000005  000000

A row may be spread over several lines. It ends where a name comes round again.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from stepdown.explain.diff.case import Case, Token, digits_in, tokens_in
from stepdown.isa.values import Register
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

SAMPLE = 200  # lines that vote on the column that holds the PC

_NUMBER = r"(?:0?x|\#)?-?[0-9a-f]{1,16}\b"
_ASSIGNMENT = re.compile(
    rf"""(?ix) (?: (?:\*|(?:\bm(?:em(?:ory)?)?\d*\ ?)?\[) \ * (?P<address>{_NUMBER}) \ *\]?
                 | (?P<name>\$\ *\d+ | (?<![\w$])\$?[a-z]\w{{0,15}}) )
        [\ \t]* (?:<=|<-|:=|=|:|←) [\ \t]* (?P<value>{_NUMBER})"""
)


class Shown(NamedTuple):
    """A register's value, or that of memory at an address."""

    place: Register | int
    value: Token


class Row(NamedTuple):
    pc: Token | None
    shown: list[Shown]
    span: Span


class _Line(NamedTuple):
    pc: Token | None
    shown: list[Shown]
    bare: list[Token]  # the numbers before anything else
    span: Span


def read_rows(case: Case) -> list[Row]:
    lines = list(_lines(case))
    column = None if any(line.pc for line in lines) else _pc_column(case, lines)
    rows: list[Row] = []
    for pc, shown, bare, span in lines:
        pc = bare[column] if column is not None and column < len(bare) else pc
        if not (pc or shown):
            continue
        last = rows[-1] if rows else None
        repeats = last and not {each.place for each in shown}.isdisjoint(each.place for each in last.shown)
        if last is None or (pc and last.pc) or repeats or len(last.shown) > len(case.architecture.registers):
            rows.append(Row(pc, shown, span))
        else:
            rows[-1] = Row(last.pc or pc, last.shown + shown, last.span)
    return rows


def _lines(case: Case) -> Iterator[_Line]:
    @cache
    def register(name: str) -> Register | None:
        names = (name.replace(" ", ""), re.sub(r"(?i)^(?:r|reg)(?=\d)", "$", name))
        return next(
            (each for each in map(case.architecture.register, names) if each and not each.is_hidden), None
        )

    heading: list[str] = []
    for span in case.lines():
        pairs, end = list[tuple[str | int, Token]](), span.end
        for found in _ASSIGNMENT.finditer(span.source.text, span.start, span.end):
            value = Token(found["value"], Span(span.source, *found.span("value")))
            name = found["name"] or int(digits_in(found["address"]) or "0", 16)
            if isinstance(name, int) or name.upper() == "PC" or register(name):
                pairs.append((name, value))
                end = min(end, found.start())
        tokens = tokens_in(Span(span.source, span.start, end))
        names = [each.text for each in tokens]
        if not pairs and "PC" in map(str.upper, names) and not any(each.isdigit() for each in names):
            heading = names
            continue
        if heading and not pairs and len(tokens) >= len(heading):
            # Free text, such as the instruction, may fill one column: count the later ones from the right.
            free = next((index for index, each in enumerate(tokens) if each.number() is None), len(heading))
            cells = tokens[:free] + tokens[len(tokens) - len(heading) + free :]
            pairs = [pair for pair in zip(heading, cells, strict=False) if pair[1].number() is not None]
        pc = next((value for name, value in pairs if str(name).upper() == "PC"), None)
        shown = [
            Shown(place, value)
            for name, value in pairs
            if (place := name if isinstance(name, int) else register(name)) is not None
        ]
        marked = [each._replace(text=each.text.partition("@")[2]) for each in tokens if "@" in each.text]
        is_marked = bool(marked and shown and marked[0].span.start == tokens[0].span.start)
        bare = [each for each in (marked[:1] if is_marked else tokens[:6]) if digits_in(each.text)]
        yield _Line(pc, shown, bare, span)


def _pc_column(case: Case, lines: list[_Line]) -> int | None:
    """The one whose numbers are most often the addresses of instructions."""
    code = {each.offset for each in case.reference.image.placements if each.content == "instruction"}
    sample = [line.bare for line in lines if line.bare][:SAMPLE]
    votes = [
        sum(column < len(bare) and bare[column].number() in code for bare in sample) for column in range(3)
    ]
    return votes.index(max(votes)) if 2 * max(votes) > len(sample) else None


def show_registers(rows: list[Row]) -> bool:
    """Most do, and not just as a label such as `X:` may seem to."""
    with_registers = [row for row in rows if any(isinstance(each.place, Register) for each in row.shown)]
    is_plain = any(row.pc or "=" in row.span.text or "<-" in row.span.text for row in with_registers)
    return is_plain and 4 * len(with_registers) > len(rows)


def go_round(rows: list[Row]) -> bool:
    """Whether the same instructions come again, as they do in a run and not in a listing."""
    seen = Counter((row.pc.text, *row.span.text.split()[-2:]) for row in rows if row.pc)
    again = [key[0] for key, count in seen.items() if count > 1]
    return len(set(again)) > 1 and len(seen) < 0.8 * seen.total()

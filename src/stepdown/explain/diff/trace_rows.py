"""Read a simulator's trace as rows, each with the PC and whatever registers and memory it shows.

    @00400000: $ 8 <= 00000005        PC=x3000 R0=x0005 R1=x0000        PC    A       X
    @00400004: *10010000 <= 00000005  3001: 1021  ADD R0, R0, #1        1000  000005  000000

A row may be spread over several lines. It ends where a name comes round again.
"""

from __future__ import annotations

from collections import Counter
from itertools import islice

from stepdown.explain.diff.case import Case, Token
from stepdown.explain.diff.trace_lines import Line, LineReader, Shown
from stepdown.isa.values import Register
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

SAMPLE = 200  # lines that vote on where the PC is, and in which radix


class Row(NamedTuple):
    pc: Token | None
    shown: list[Shown]
    span: Span


def read_rows(case: Case, most_lines: int | None = None) -> list[Row]:
    lines = [
        each for each in _with_pcs(case, [*islice(LineReader(case), most_lines)]) if each.pc or each.shown
    ]
    rows: list[Row] = []
    for pc, shown, _, span in lines:
        last = rows[-1] if rows else None
        is_full = last and last.pc and (pc or not lines[0].pc)  # the PC may come first or last
        repeats = last and not {each.place for each in shown}.isdisjoint(each.place for each in last.shown)
        if last is None or is_full or repeats or len(last.shown) > len(case.architecture.registers):
            rows.append(Row(pc, shown, span))
        else:
            rows[-1] = Row(last.pc or pc, last.shown + shown, last.span)
    return rows


def _with_pcs(case: Case, lines: list[Line]) -> list[Line]:
    """The PC is in the column, and the radix, that most often give the address of an instruction."""
    code = {each.offset for each in case.reference.image.placements if each.content == "instruction"}
    if named := [line.pc for line in lines if line.pc][:SAMPLE]:
        as_hex, as_decimal = (sum(each.number(radix) in code for each in named) for radix in (16, 10))
        if as_decimal <= as_hex or not all(each.text.isdigit() for each in named):
            return lines
        return [line._replace(pc=line.pc and line.pc._replace(text=f"#{line.pc.text}")) for line in lines]
    sample = [line.bare for line in lines if line.bare][:SAMPLE]
    votes = [
        sum(column < len(bare) and bare[column].number() in code for bare in sample) for column in range(3)
    ]
    if 2 * max(votes) <= len(sample):
        return lines
    column = votes.index(max(votes))
    return [line._replace(pc=line.bare[column]) if column < len(line.bare) else line for line in lines]


def show_registers(rows: list[Row]) -> bool:
    """Most do, and not just as a label such as `X:` may seem to."""
    with_registers = [row for row in rows if any(isinstance(each.place, Register) for each in row.shown)]
    is_plain = any(row.pc or "=" in row.span.text or "<-" in row.span.text for row in with_registers)
    return is_plain and 4 * len(with_registers) > len(rows)


def count_steps(rows: list[Row]) -> bool:
    """Whether each row starts with its own number, and has a PC after that."""
    firsts = [row.span.text.split()[0].strip("[]:") for row in rows if row.pc and row.pc.span.column > 1]
    return len(rows) > 1 and any(firsts == [str(n + base) for n in range(len(rows))] for base in (0, 1))


def go_round(rows: list[Row]) -> bool:
    """Whether the same instructions come again, as they do in a run and not in a listing."""
    seen = Counter((row.pc.text, *row.span.text.split()[-2:]) for row in rows if row.pc)
    again = [key[0] for key, count in seen.items() if count > 1]
    return len(set(again)) > 1 and len(seen) < 0.8 * seen.total()

"""Rows of text with named columns: how link maps and dumps reach the terminal and the workbench alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from stepdown.tuples import NamedTuple

MAX_PADDED_WIDTH = 48  # one long name must not widen every row


class Table(NamedTuple):
    """A table without `columns` has no heading row."""

    title: str
    columns: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]

    def lines(self) -> Iterator[str]:
        rows = [tuple(map(printable, row)) for row in (self.columns, *self.rows) if row]
        widths = [min(MAX_PADDED_WIDTH, max(map(len, column))) for column in zip(*rows, strict=True)]
        yield printable(self.title)
        for row in rows:
            yield ("  " + "  ".join(map(str.ljust, row, widths))).rstrip()


def format_tables(tables: Iterable[Table]) -> str:
    """Those that have rows, with a blank line between them."""
    return "\n\n".join("\n".join(table.lines()) for table in tables if table.rows) + "\n"


def printable(text: str) -> str:
    """Names come from files that anyone may have made, and must not steer a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)

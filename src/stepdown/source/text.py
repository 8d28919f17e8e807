"""Source text and positions in it.

A `Span` is two offsets into a `Source`; lines and columns are worked out only when someone asks.
Spans chain: text that came from a macro points at the call, and a line of assembly that the
compiler wrote points at the C behind it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from stepdown.tuples import NamedTuple


class Source:
    """The text of one file, in which every line ends with a plain newline.

    Generated text has `origins`: for each of its lines, the span that it was made from.
    """

    def __init__(self, name: str, text: str, origins: Sequence[Span | None] = ()) -> None:
        self.name = name
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.origins = origins

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def span_of_line(self, line: int) -> Span:
        start = self.line_starts[line - 1]
        return Span(self, start, start + len(self.lines[line - 1]))


class Span(NamedTuple):
    """A stretch of source text. `call` is the macro call whose expansion reached it, if any."""

    source: Source
    start: int
    end: int
    call: Span | None = None

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    @property
    def origin(self) -> Span | None:
        """The C behind this span, if it lies in generated assembly."""
        origins, line = self.source.origins, self.line
        return origins[line - 1] if line <= len(origins) else None

    @property
    def written(self) -> Span:
        """Where the user wrote it: for text out of a macro, the outermost call."""
        return (self, *self.calls())[-1]

    def through(self, last: Span) -> Span:
        """This span stretched to the end of `last`, when both are on one line of one text."""
        if last.source is not self.source or last.end < self.end or last.line != self.line:
            return self
        return Span(self.source, self.start, last.end, self.call)

    def calls(self) -> Iterator[Span]:
        """The macro calls that led here, innermost first."""
        call = self.call
        while call is not None:
            yield call
            call = call.call


def encode_text(text: str) -> bytes:
    """The bytes of a string literal: UTF-8, and any other bytes just as the file had them."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half of a surrogate pair, which JSON and so a browser can send
        return re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text).encode("utf-8", "surrogateescape")

"""Tokens, and a cursor over one statement's worth of them. Each syntax has its own scanner pattern."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple


class Token(NamedTuple):
    """`kind` names the scanner's group that matched. In a macro, `text` may differ from the source."""

    kind: str
    text: str
    span: Span


def scan(pattern: re.Pattern[str], source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """A token for each match of a named group. What matches outside any group is skipped."""
    new = tuple.__new__  # twice as fast as the generated constructors, and this is the hottest loop
    for match in pattern.finditer(source.text, start, len(source.text) if end is None else end):
        kind = match.lastgroup
        if kind:
            first, last = match.span(kind)
            yield new(Token, (kind, match[kind], new(Span, (source, first, last, None))))


class Cursor:
    """Past the last token it gives an empty one of kind `end`, placed just after the statement."""

    __slots__ = ("position", "tokens")

    def __init__(self, tokens: list[Token], position: int = 0) -> None:
        self.tokens = tokens
        self.position = position

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        try:
            return self.tokens[self.position + ahead]
        except IndexError:
            source, _, end, call = self.tokens[-1].span
            return Token("end", "", Span(source, end, end, call))

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, text: str) -> bool:
        found = self.position < len(self.tokens) and self.tokens[self.position].text == text
        self.position += found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def unexpected(self, wanted: str, help: str = "") -> Mistake:
        token = self.peek()
        found = f"`{token.text}`" if token.text else "the end of the line"
        return Mistake(error("syntax", f"expected {wanted}, found {found}", token.span, help=help))

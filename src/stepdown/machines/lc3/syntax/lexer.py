"""Tokens and literals. Numbers, registers, labels and opcodes are all just words until their place is known.

Punctuation that slides and East Asian keyboards substitute for ASCII is read as what it stands for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.assembler.expressions import MAX_DIGITS, too_large
from stepdown.assembler.tokens import Token, scan
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import Source, Span

MAX_LINES = 140_000  # room for every word of memory, each with a label on a line of its own

# lc3as lets a string run over several lines. So that a forgotten quote is still an error, such a string
# must end its line and hold no other `.STRINGZ`.
_LONG_STRING = r'"(?>(?!(?i:\.stringz))[^"\\]|\\.)*+"(?=[^\S\n]*(?:;|\n|\Z))'
_TOKEN = re.compile(
    rf"""[ \t]* (?:
          (?P<word>[\w.\#$@?–−-]+)
        | (?P<newline>\n)
        | (?P<comma>[,，])
        | (?:[;；]|//).* | [\s\x1a\u200b\ufeff\udca0] | \Z
        | (?P<colon>[:：])
        | (?P<string>"(?>[^"\\\n]|\\.)*+" | [“”](?>[^“”"\\\n]|\\.)*+[“”"] | {_LONG_STRING})
        | (?P<character>['‘’](?:\\.|.)['‘’])
        | (?P<other>.) )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"(?i)\#?(?:(?P<_10>-?[0-9]+)|0?x(?P<_16>-?[0-9a-f]+)|0?b(?P<_2>-?[01]+))")
_DASHES = str.maketrans("–−", "--")


def lines_of(source: Source) -> Iterator[list[Token]]:
    """The tokens of each line that has any."""
    for count, line in enumerate(_lines(source), 1):
        if count > MAX_LINES:
            message = f"a file may have {MAX_LINES:,} lines that are not blank or comments"
            raise BuildError(error("too-large", message, line[0].span, help="memory has 65,536 words"))
        yield line


def _lines(source: Source) -> Iterator[list[Token]]:
    line: list[Token] = []
    for token in scan(_TOKEN, source):
        if token.kind != "newline":
            is_plain = token.kind != "word" or token.text.isascii()
            line.append(token if is_plain else token._replace(text=token.text.translate(_DASHES)))
        elif line:
            yield line
            line = []
    if line:
        yield line


def token_part(token: Token, kind: str, start: int, end: int) -> Token:
    source, first = token.span[:2]
    return Token(kind, token.text[start:end], Span(source, first + start, first + end))


def looks_like_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def number_of(token: Token) -> tuple[int, int] | None:
    """The value and base of `#-5`, `010`, `x1F`, `0x1F` or `b101`."""
    match = _NUMBER.fullmatch(token.text)
    if match is None or match.lastgroup is None:
        return None
    if len(token.text) > MAX_DIGITS:
        raise too_large(token.span)
    base = int(match.lastgroup[1:])
    return int(match[match.lastgroup], base), base

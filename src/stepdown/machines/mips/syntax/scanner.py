"""Cut MIPS source into statements of tokens. One scanner serves every dialect.

Text pasted from slides has curly quotes, long dashes and odd spaces; they are read as the plain
characters that they stand for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.assembler.tokens import Token, scan
from stepdown.source.text import Source, Span

Statement = list[Token]

_TOKEN = re.compile(
    r"""[ \t]*+(?:
      (?P<name>(?!\.?\d)[\w.$\udcb0-\udcff]+)  # the range is for accented letters that are not UTF-8
    | (?P<mark>[,():])
    | (?P<end>[\n;])
    | (?P<number>0[xX]\w*|\.?\d(?:[eE][-+]\d|[\w.])*)
    | \#.* | //.* | /\*(?s:.*?)\*/ | [\s\x1a\u200b\ufeff\udca0] | \Z
    | (?P<string>"(?>[^"\\\n]|\\.)*+"|[“”](?>[^"“”\\\n]|\\.)*+["“”])
    | (?P<lines>"(?>[^"\\]|\\.)*+"(?=[ \t]*(?:\#|\n|\Z)))
    | (?P<character>['‘’](?:\\\w{1,3}|\\?.)['‘’]|'\\?[^\s'](?![\w']))
    | (?P<unclosed>["“”].*|/\*(?s:.*))
    | (?P<percent>(?<![\w)])%[\w.$]+)
    | (?P<other><<|>>|[<>=!]=|<>|&&|\|\||.)
    )""",
    re.VERBOSE,
)
_LOOKALIKES = {"–": "-", "—": "-", "−": "-", "‐": "-", "‑": "-", "，": ",", "：": ":", "（": "(", "）": ")"}


def statements(source: Source) -> Iterator[Statement]:
    """A line end or a `;` closes a statement. Empty ones are left out."""
    statement: Statement = []
    for token in scan(_TOKEN, source):
        kind = token.kind
        if kind == "other":
            statement.append(token._replace(text=_LOOKALIKES.get(token.text, token.text)))
        elif kind == "lines":  # SPIM lets a string run on; one that ends a later line surely means to
            statement.append(token._replace(kind="string"))
        elif kind != "end":
            statement.append(token)
        elif statement:
            yield statement
            statement = []
    if statement:
        yield statement


def span_of(tokens: Statement, first: int = 0, last: int = -1) -> Span:
    source, start, _, call = tokens[first].span
    return tuple.__new__(Span, (source, start, tokens[last].span.end, call))  # as in `scan`, for speed


def text_of(tokens: Statement) -> str:
    """The tokens as text again, with a space wherever they did not touch."""
    ends = [None, *(token.span.end for token in tokens)]
    return "".join(
        " " * (token.span.start != end) + token.text for token, end in zip(tokens, ends, strict=False)
    )[1:]


def is_sign(before: Token, sign: Token, after: Token) -> bool:
    """Commas are optional, so in `1 -2` the minus begins a new number, while in `1 - 2` it subtracts."""
    return sign.text in ("+", "-") and before.span.end < sign.span.start and after.span.start <= sign.span.end


def skip_labels(tokens: Statement) -> int:
    """Where the statement proper begins."""
    position = 0
    while position + 1 < len(tokens) and tokens[position + 1].text == ":":
        position += 2
    return position


def keyword_of(tokens: Statement) -> str:
    """The mnemonic or directive, in lower case."""
    position = skip_labels(tokens)
    return tokens[position].text.lower() if position < len(tokens) else ""

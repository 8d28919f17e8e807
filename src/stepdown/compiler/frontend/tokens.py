"""Cut C text into preprocessing tokens (C99 6.4), one list for each logical line.

Nothing is judged here, because a stray quote is harmless inside `#if 0`. Text pasted from slides
reads as it looks: curly quotes delimit literals, and a dash is a minus.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from stepdown.source.diagnostics import BuildError, Mistake, error
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

MAX_TOKENS = 1_000_000


class Token(NamedTuple):
    kind: str  # name, number, string, character, punctuator or stray
    text: str
    span: Span
    after_space: bool = False
    hidden: frozenset[str] = frozenset()  # the macros that produced it, which must not expand again


ALIGNMENTS = ("1", "2", "4", "8", "16")  # what `#pragma pack` may ask for

_NO_MACROS: frozenset[str] = frozenset()
_SPLICE = re.compile(r"\\[ \t]*\n")
_TOKEN = re.compile(
    r"""
    (?P<space>      (?> [^\S\n]+ | [\u200b\ufeff\x1a] | //[^\n]* | /\*[\s\S]*?\*/ )*+ )
    (?: (?P<string>     (?:u8|[LuU])? " (?>[^"\\\n]|\\.)*+ " )
      | (?P<character>  [LuU]? ' (?>[^'\\\n]|\\.)*+ ' )
      | (?P<number>     \.?[0-9] (?>[eEpP][+-]|[\w.])*+ )
      | (?P<name>       (?>[\w$]+|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8})++ )
      | (?P<comment>    /\* )
      | (?P<respelled>  %:%: | <: | :> | <% | %> | %: | [\u2013\u2212]
                      | [“”] (?>[^“”"\\\n]|\\.)*+ [“”"] | [‘’] (?>[^‘’'\\\n]|\\.)*+ [‘’'] )
      | (?P<punctuator> \.\.\. | <<=? | >>=? | -> | \+\+ | -- | && | \|\| | \#\# | [-+*/%&|^<>=!]=?
                      | [][(){}.,;:?~\#] )
      | (?P<newline>    \n | \Z )
      | (?P<stray>      ["“”'‘’][^\n]* | . ) )
    """,
    re.VERBOSE,
)
_RESPELLINGS = {"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##", "–": "-", "−": "-"}


def tokenize(source: Source) -> list[list[Token]]:
    text, joints, removed = _join_continued_lines(source.text)
    lines: list[list[Token]] = []
    line: list[Token] = []
    count = 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind == "newline":
            if line:
                lines.append(line)
                line = []
            continue
        start, end = match.span(kind)
        spelling, after_space = text[start:end], start > match.start() or not line
        if joints:
            start += removed[bisect_right(joints, start)]
            end += removed[bisect_right(joints, end - 1)]
        span = tuple.__new__(Span, (source, start, end, None))  # for speed
        if kind == "respelled":
            kind, spelling = _respell(spelling)
        elif kind == "comment":
            raise Mistake(error("unterminated-comment", "this comment has no closing `*/`", span))
        if (count := count + 1) > MAX_TOKENS:
            raise too_many_tokens(span)
        line.append(tuple.__new__(Token, (kind, spelling, span, after_space, _NO_MACROS)))
    return lines


def too_many_tokens(span: Span) -> BuildError:
    message = f"the program is over the limit of {MAX_TOKENS:,} tokens, counting includes and macros"
    return BuildError(error("too-many-tokens", message, span))


def written_at(span: Span) -> Span:
    """Where the user wrote it: the outermost macro call, if it came from one."""
    while span.call is not None:
        span = span.call
    return span


def spell(tokens: list[Token]) -> str:
    return "".join(" " * token.after_space + token.text for token in tokens).strip()


def single_token_kind(text: str) -> str | None:
    """The kind of token that `text` is, if it is exactly one."""
    match = _TOKEN.match(text)
    if not match or match.end() < len(text) or match["space"] or match["comment"] or match["stray"]:
        return None
    return match.lastgroup


def would_merge(left: str, right: str) -> bool:
    """Whether two tokens would read differently with no space between them."""
    match = _TOKEN.match(left + right)
    return not match or match.end() != len(left) or left + right == ".."


def _respell(text: str) -> tuple[str, str]:
    if text in _RESPELLINGS:
        return "punctuator", _RESPELLINGS[text]
    return ("string", f'"{text[1:-1]}"') if text[0] in "“”" else ("character", f"'{text[1:-1]}'")


def _join_continued_lines(text: str) -> tuple[str, list[int], list[int]]:
    """The text without backslash-newlines, where each one was, and how much has gone by then."""
    joints: list[int] = []
    removed = [0]
    for splice in _SPLICE.finditer(text):
        joints.append(splice.start() - removed[-1])
        removed.append(removed[-1] + len(splice[0]))
    return _SPLICE.sub("", text) if joints else text, joints, removed

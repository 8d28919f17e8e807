"""Split each line into labels, an operation and operands.

A label needs no colon and no particular column, so it is simply a first word that is no operation.
That makes a misspelt opcode look like a label, and most of this file is about telling which it was.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from stepdown.assembler.tokens import Token
from stepdown.machines.lc3.syntax.hints import NEWER_MNEMONICS, REGISTERS, operation_help
from stepdown.machines.lc3.syntax.lexer import looks_like_number, token_part
from stepdown.source.diagnostics import Mistake, error
from stepdown.tuples import NamedTuple

_GLUED = re.compile(r"(?i)([^.]*)(\.(?:fill|blkw|stringz|orig))(#.+)?")


class Statement(NamedTuple):
    """`tokens` start with the operation, which may turn out to be none. `name` is that in upper case."""

    labels: list[Token]
    name: str
    tokens: list[Token]


def split(line: list[Token], operations: Collection[str]) -> Statement:
    line, labels, start = _unglued(line), [], 0
    while start < len(line) and line[start].kind == "word":
        word = line[start].text.upper()
        following = line[start + 1] if start + 1 < len(line) else None
        if following and following.kind == "colon":
            labels.append(line[start])
            start += 2
            continue
        precedes_operation = following is not None and following.text.upper() in operations
        if word in operations and not (word in NEWER_MNEMONICS and precedes_operation):
            break
        if word[0] == "." and not precedes_operation:
            break
        if not precedes_operation and (
            labels if following is None else _is_operation(line[start:], operations)
        ):
            break
        labels.append(line[start])
        start += 1
    return Statement(labels, line[start].text.upper() if start < len(line) else "", line[start:])


def _unglued(line: list[Token]) -> list[Token]:
    """`TEXT.STRINGZ "..."` and `.FILL#5` lack a space, which lc3as does not need."""
    for index, token in enumerate(line[:2]):
        if "." not in token.text or token.kind != "word":
            continue
        is_marked_label = index + 1 < len(line) and line[index + 1].kind == "colon"
        glued = not is_marked_label and _GLUED.fullmatch(token.text)
        if glued and (glued[3] or (glued[1] and index == 0)):
            parts = (token_part(token, "word", *glued.span(group)) for group in (1, 2, 3) if glued[group])
            return [*line[:index], *parts, *line[index + 1 :]]
    return line


def _is_operation(tokens: list[Token], operations: Collection[str]) -> bool:
    """Whether the first of several words, none a known operation, was meant as one rather than as a label."""
    second = tokens[1]
    if second.kind != "word" or second.text.upper() in REGISTERS or looks_like_number(second.text):
        return True
    if len(tokens) > 2:
        return tokens[2].kind == "comma"
    return second.text[0] != "." and not operation_help(second.text, operations)


def unknown_operation(token: Token, operations: Collection[str]) -> Mistake:
    if token.kind != "word" or looks_like_number(token.text):
        help = "a comment starts with `;`" if token.text[0] in "#*/" else ""
        if looks_like_number(token.text):
            help = "to put a number in memory, write `.FILL` before it"
        message = f"expected a label or an instruction, found `{token.text}`"
        return Mistake(error("syntax", message, token.span, help=help))
    kind = "a directive" if token.text[0] == "." else "an instruction"
    message = f"`{token.text}` is not {kind} of the LC-3"
    return Mistake(
        error("unknown-instruction", message, token.span, help=operation_help(token.text, operations))
    )

"""Turn preprocessing tokens into the terminals of pycparser's grammar, dropping GNU C's decorations."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from pycparser import c_lexer

from stepdown.compiler.frontend.literals import universal_character
from stepdown.compiler.frontend.tokens import ALIGNMENTS, Token
from stepdown.source.diagnostics import Diagnostic, Mistake, error
from stepdown.source.text import Span

MAX_NESTING = 256

_PUNCTUATORS = {each.literal: each.tok_type for each in c_lexer._fixed_tokens}
SPELLINGS = {type: f"`{text}`" for text, type in _PUNCTUATORS.items()} | {"ID": "a name", "WHILE": "`while`"}
KEYWORDS = {word: type for word, type in c_lexer._keyword_map.items() if word not in ("offsetof", "__int128")}
_TYPES = _PUNCTUATORS | KEYWORDS | {"__builtin_offsetof": "OFFSETOF", "typeof": "TYPEOF"}
_TYPES_BY_KIND = {
    "name": "ID",
    "number": "FLOAT_CONST",
    "character": "CHAR_CONST",
    "string": "STRING_LITERAL",
}
_GNU_SPELLINGS = {
    f"__{word}{tail}": word
    for word in ("const", "inline", "restrict", "signed", "typeof", "volatile")
    for tail in ("", "__")
} | {"__alignof__": "_Alignof"}
_UNSUPPORTED = {
    "__asm__": "inline assembly is not supported; put it in an assembly file and call it",
    "__asm": "inline assembly is not supported; put it in an assembly file and call it",
    "_Atomic": "atomic types are not supported",
    "_Complex": "complex numbers are not supported",
}
# Attributes that change what a program does, and so cannot be ignored.
_MEANINGFUL_ATTRIBUTES = {
    "alias",
    "aligned",
    "cleanup",
    "constructor",
    "destructor",
    "mode",
    "vector_size",
}
OPENERS = {")": "(", "]": "[", "}": "{"}
_UNIVERSAL = re.compile(r"\\u(.{4})|\\U(.{8})")


class Terminal:
    """A token as pycparser wants it. It changes `type` as typedef names come and go."""

    __slots__ = ("packing", "span", "type", "value")

    def __init__(self, type: str, value: str, span: Span) -> None:
        self.type = type
        self.value = value
        self.span = span
        self.packing = 0  # the greatest alignment that a `packed` attribute after it allows


def as_terminals(tokens: Iterator[Token]) -> list[Terminal]:
    terminals: list[Terminal] = []
    depth = 0
    for kind, text, span, _, _ in tokens:
        if kind == "number" or text == ",":  # all that a table holds
            terminals.append(Terminal("COMMA" if text == "," else "FLOAT_CONST", text, span))
            continue
        depth += (text in ("(", "[", "{")) - (text in OPENERS)
        if depth > MAX_NESTING:
            raise Mistake(
                error("too-deep", f"brackets are nested deeper than the limit of {MAX_NESTING}", span)
            )
        if kind == "stray" or text in ("#", "##"):
            raise Mistake(_stray(text, span))
        if text in _UNSUPPORTED:
            raise Mistake(error("unsupported", _UNSUPPORTED[text], span))
        if kind == "name" and "\\" in text:
            text = _decode_name(text, span)
        if text in ("__attribute__", "__attribute"):
            _read_attribute(tokens, terminals)
        elif text != "__extension__":
            text = _GNU_SPELLINGS.get(text, text)
            terminals.append(Terminal(_TYPES.get(text) or _TYPES_BY_KIND.get(kind, "STRAY"), text, span))
    return terminals


def _decode_name(text: str, span: Span) -> str:
    return _UNIVERSAL.sub(lambda match: universal_character(match[1] or match[2], span), text)


def _read_attribute(tokens: Iterator[Token], before: list[Terminal]) -> None:
    depth, is_packed = 0, False
    for token in tokens:
        depth += (token.text == "(") - (token.text == ")")
        name = token.text.strip("_") if depth == 2 else ""
        if name == "packed" and before and before[-1].value in ("struct", "union", "}"):
            before[-1].packing, is_packed = 1, True
        elif is_packed and depth == 3 and token.text in ALIGNMENTS:
            before[-1].packing = int(token.text)
        elif name == "packed" or name in _MEANINGFUL_ATTRIBUTES:
            raise Mistake(
                error("unsupported", f"the `{token.text}` attribute is not supported here", token.span)
            )
        if depth <= 0:
            return


def _stray(text: str, span: Span) -> Diagnostic:
    if text[0] in "\"'“”‘’":
        help = "a literal ends on the line where it starts, with the same kind of quote"
        return error("unterminated-literal", "this quote is never closed", span, help=help)
    name = unicodedata.name(text[0], "a byte that is not text").lower()
    help = "a directive must be first on its line" if text == "#" else ""
    return error("stray-character", f"`{text}` ({name}) has no meaning here", span, help=help)

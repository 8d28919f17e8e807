"""Explain why the parser stopped. The token where it gave up is often not the mistake."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stepdown.compiler.frontend.headers import advice_to_include
from stepdown.compiler.frontend.terminals import KEYWORDS, OPENERS, Terminal
from stepdown.compiler.frontend.tokens import written_at
from stepdown.source.diagnostics import Diagnostic, error
from stepdown.source.suggest import closest, did_you_mean
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

_BEFORE_A_TYPE = (";", "{", "}", "(", ",", "const", "static", "extern", "typedef")
_LOOKALIKES = [
    word for word in KEYWORDS if word not in ("do", "for", "if")
]  # those are too short to guess at


class Position(NamedTuple):
    """Where the parser stands. Each of its scopes says, for each name, whether it is a typedef."""

    terminals: Sequence[Terminal]
    number: int
    scopes: Sequence[dict[str, bool]]

    def text(self, offset: int) -> str:
        index = self.number + offset
        return self.terminals[index].value if 0 <= index < len(self.terminals) else ";"


def missing_semicolon(before: Terminal) -> Diagnostic:
    span = written_at(before.span)
    return error(
        "missing-semicolon", "expected `;`", Span(span.source, span.end, span.end + 1), "add it here"
    )


def expected(at: Position, wanted: str, help: str = "") -> Diagnostic:
    opened, misaligned = _brackets(at)
    if at.number >= len(at.terminals):
        problem = error("syntax", f"expected {wanted}, but the file ends", at.terminals[-1].span, help=help)
    elif at.text(0) == "}" and not opened:
        problem = error("syntax", "this `}` has no `{` to close", at.terminals[at.number].span)
    else:
        token = at.terminals[at.number]
        message = f"expected {wanted} before `{token.value[:40]}`"
        problem = error("syntax", message, token.span, help=help or _advice(at, wanted, opened))
    if opened and wanted == "`}`":
        problem = problem.also((misaligned or opened[-1]).span, "this `{` seems to be the one left open")
    elif opened and OPENERS.get(wanted.strip("`")) == opened[-1].value:
        problem = problem.also(opened[-1].span, "to close this")
    return unknown_type(at) or problem


def unknown_type(at: Position) -> Diagnostic | None:
    """A declaration fails to parse if its type is a name that was never declared as one."""
    for offset in (-1, 0):
        if not 0 <= at.number + offset < len(at.terminals) - 1 or at.text(offset - 1) not in _BEFORE_A_TYPE:
            continue
        name, following = at.terminals[at.number + offset : at.number + offset + 2]
        is_known = any(name.value in scope for scope in at.scopes)
        if name.type == "ID" and following.type in ("ID", "TIMES", "FLOAT_CONST") and not is_known:
            help = _advice_for_type(at, name.value)
            return error("unknown-type", f"`{name.value}` is not the name of a type", name.span, help=help)
    return None


def _advice_for_type(at: Position, name: str) -> str:
    texts = [each.value for each in at.terminals]
    before_first_use = texts[texts.index(name) - 1]
    typedefs = [word for scope in at.scopes for word, is_type in scope.items() if is_type]
    if before_first_use in ("struct", "union", "enum"):
        return f"write `{before_first_use} {name}`, or declare a typedef"
    if (exact := re.fullmatch(r"(u?int)(8|16|32|64)_t", name)) and "intmax_t" in typedefs:
        return f"this target has no type of exactly {exact[2]} bits; try `{exact[1]}_least{exact[2]}_t`"
    return advice_to_include(name) or did_you_mean(name, [*_LOOKALIKES, *typedefs])


def _advice(at: Position, wanted: str, opened: list[Terminal]) -> str:
    token, previous = at.terminals[at.number], at.text(-1)
    if token.value == "else":
        return "this `else` has no `if`; look for a stray `;` or missing braces after the `if`"
    if token.value == ";" and token.span.call:
        return "a `#define` does not end with `;`"
    if token.value == "{" and previous == "=":
        return "a list in braces can only initialise a variable where it is declared"
    if token.value == "{" and previous == ")" and opened:
        keyword = closest(_word_before_parentheses(at), ("for", "if", "switch", "while"))
        return (
            f"did you mean `{keyword}`?"
            if keyword
            else "if a function starts here, the one above lacks a `}`"
        )
    if token.value == "{" and previous == ";" and not opened:
        return "remove the `;` between a function's head and its body"
    if token.value in KEYWORDS and wanted == "a name" and previous not in (";", "}"):
        return f"`{token.value}` is a keyword"
    is_statement = (
        token.value in ("=", "do", "for", "if", "return", "while") or token.type == "STRING_LITERAL"
    )
    return "a statement must be inside a function" * (is_statement and len(at.scopes) == 1)


def _word_before_parentheses(at: Position) -> str:
    depth = 0
    for offset in range(-1, -at.number, -1):
        depth += (at.text(offset) == ")") - (at.text(offset) == "(")
        if depth == 0:
            return at.text(offset - 1)
    return ""


def _brackets(at: Position) -> tuple[list[Terminal], Terminal | None]:
    """Those still open, and the first `{` that a less indented `}` closed."""
    opened: list[Terminal] = []
    misaligned = None
    for token in at.terminals[: at.number]:
        if token.value in OPENERS.values():
            opened.append(token)
        elif token.value in OPENERS and opened:
            opener = opened.pop()
            if token.value == "}" and not misaligned and _indentation(token) < _indentation(opener):
                misaligned = opener
    return opened, misaligned


def _indentation(token: Terminal) -> int:
    span = written_at(token.span)
    line = span.source.lines[span.line - 1][:200].expandtabs(4)
    return len(line) - len(line.lstrip())

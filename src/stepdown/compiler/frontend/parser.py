"""Parse tokens with pycparser, and say what is wrong when they do not parse.

pycparser knows only a line and a column, and its messages are written for people who have read it.
The subclass here overrides some private methods (hence the pinned version) so that every node's
`coord` is a `Span`, and every syntax error names what was expected.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from pycparser import c_ast, c_lexer, c_parser

from stepdown.compiler.frontend.headers import advice_to_include
from stepdown.compiler.frontend.literals import universal_character
from stepdown.compiler.frontend.tokens import Token, written_at
from stepdown.source.diagnostics import Diagnostic, Mistake, Report, error
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span

MAX_NESTING = 256

_PUNCTUATORS = {each.literal: each.tok_type for each in c_lexer._fixed_tokens}
_SPELLINGS = {type: f"`{text}`" for text, type in _PUNCTUATORS.items()} | {"ID": "a name", "WHILE": "`while`"}
_KEYWORDS = {
    word: type for word, type in c_lexer._keyword_map.items() if word not in ("offsetof", "__int128")
}
_TYPES = _PUNCTUATORS | _KEYWORDS | {"__builtin_offsetof": "OFFSETOF", "typeof": "TYPEOF"}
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
_OPENERS = {")": "(", "]": "[", "}": "{"}
_UNIVERSAL = re.compile(r"\\u(.{4})|\\U(.{8})")
_REWORDED = {
    "Invalid expression": "expected an expression",
    "Invalid declarator": "expected a name",
    "Invalid declaration": "expected a name to declare",
    "Invalid specifier list": "expected a type",
    "Missing type in declaration": "this declaration has no type",
    "Invalid multiple types specified": "this declaration has two types; is a `;` missing before it?",
    "Invalid function definition": "expected `;` or a function body",
    "Invalid struct reference": "expected a member's name",
    "Invalid struct/union declaration": "expected a tag or `{`",
}


class Syntax(NamedTuple):
    items: list[c_ast.Node]
    parenthesized: set[int]  # the `id` of each expression that was written in parentheses
    packed: set[int]  # and of each structure with the `packed` attribute


class _Terminal:
    """A token as pycparser wants it. It changes `type` as typedef names come and go."""

    __slots__ = ("is_before_packed", "span", "type", "value")

    def __init__(self, type: str, value: str, span: Span) -> None:
        self.type = type
        self.value = value
        self.span = span
        self.is_before_packed = False


def parse(tokens: list[Token], report: Report) -> Syntax:
    parser = _Parser(_terminals(iter(tokens)), report)
    return Syntax(parser.parse("").ext, parser.parenthesized, parser.packed)


def _terminals(tokens: Iterator[Token]) -> list[_Terminal]:
    terminals: list[_Terminal] = []
    depth = 0
    for kind, text, span, _, _ in tokens:
        depth += (text in ("(", "[", "{")) - (text in _OPENERS)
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
            terminals.append(_Terminal(_TYPES.get(text) or _TYPES_BY_KIND.get(kind, "STRAY"), text, span))
    return terminals


def _decode_name(text: str, span: Span) -> str:
    return _UNIVERSAL.sub(lambda match: universal_character(match[1] or match[2], span), text)


def _read_attribute(tokens: Iterator[Token], before: list[_Terminal]) -> None:
    depth = 0
    for token in tokens:
        depth += (token.text == "(") - (token.text == ")")
        name = token.text.strip("_") if depth == 2 else ""
        if name == "packed" and before and before[-1].value in ("struct", "union", "}"):
            before[-1].is_before_packed = True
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


class _Lexer:
    filename = ""

    def __init__(self, terminals: list[_Terminal]) -> None:
        remaining = iter(terminals)
        self.token: Callable[[], _Terminal | None] = lambda: next(remaining, None)

    def input(self, text: str, filename: str) -> None:
        """The tokens are here already."""


class _Parser(c_parser.CParser):  # type: ignore[misc]  # pycparser ships no types
    def __init__(self, terminals: list[_Terminal], report: Report) -> None:
        super().__init__(lexer=lambda **_: _Lexer(terminals))
        self._terminals = terminals
        self._report = report
        self._last_unended: _Terminal | None = None
        self.parenthesized: set[int] = set()
        self.packed: set[int] = set()

    # Spans

    def _tok_coord(self, token: _Terminal) -> Span:
        return token.span

    def _spanning(self, node: c_ast.Node, first: int) -> c_ast.Node:
        """Stretch a node's span from the token numbered `first` to the last one read."""
        last = self._mark() - 1
        if last > first and not isinstance(node, c_ast.Compound):
            node.coord = _join(self._terminals[first].span, self._terminals[last].span)
        return node

    def _parse_assignment_expression(self) -> c_ast.Node:
        first = self._mark()
        return self._spanning(super()._parse_assignment_expression(), first)

    def _parse_unary_expression(self) -> c_ast.Node:
        first = self._mark()
        return self._spanning(super()._parse_unary_expression(), first)

    def _parse_primary_expression(self) -> c_ast.Node:
        first = self._mark()
        node = super()._parse_primary_expression()
        if self._terminals[first].value == "(":
            self.parenthesized.add(id(node))
        return node

    def _parse_compound_statement(self, *, new_scope: bool = True) -> c_ast.Node:
        """A block's span runs from brace to brace."""
        block = super()._parse_compound_statement(new_scope=new_scope)
        opening, closing = written_at(block.coord), written_at(self._terminals[self._mark() - 1].span)
        if closing.source is opening.source:
            block.coord = opening._replace(end=max(opening.end, closing.end))
        return block

    # Grammar

    def _parse_constant(self) -> c_ast.Node:
        token = self._advance()
        return c_ast.Constant(
            "character" if token.type == "CHAR_CONST" else "number", token.value, token.span
        )

    def _parse_unified_string_literal(self) -> c_ast.Node:
        """The value is the list of adjacent literals, since an escape cannot run from one to the next."""
        pieces = [self._expect("STRING_LITERAL")]
        while self._peek_type() == "STRING_LITERAL":
            pieces.append(self._advance())
        return c_ast.Constant("string", [piece.value for piece in pieces], pieces[0].span)

    def _parse_struct_or_union_specifier(self) -> c_ast.Node:
        keyword = self._peek()
        node = super()._parse_struct_or_union_specifier()
        if keyword.is_before_packed or self._terminals[self._mark() - 1].is_before_packed:
            self.packed.add(id(node))
        return node

    def _parse_block_item(self) -> c_ast.Node:
        """A label may have the name of a typedef."""
        if self._peek_type() != "TYPEID" or self._peek_type(2) != "COLON":
            return super()._parse_block_item()
        name, _ = self._advance(), self._advance()
        return c_ast.Label(name.value, self._parse_statement(), name.span)

    def _starts_statement(self) -> bool:
        """Asked only after a label, where C99 wants a statement."""
        if not super()._starts_statement():
            self._fail("a label must be followed by a statement", "put a `;` after the label, or a block")
        return True

    def _expect(self, token_type: str) -> _Terminal:
        found = self._peek_type()
        if found == token_type or (found, token_type) == ("TYPEID", "ID"):
            token: _Terminal = self._advance()
            return token
        wanted = _SPELLINGS.get(token_type, "a string")
        if token_type != "SEMI" or found is None:
            self._fail(f"expected {wanted}")
        before, after = self._terminals[self._mark() - 1 : self._mark() + 1]
        ends_line = after.value == "}" or written_at(before.span).line < written_at(after.span).line
        if not ends_line or before.value in (";", "{") or before is self._last_unended:
            self._fail(f"expected {wanted}")
        self._last_unended = before  # carry on as if the `;` were there, but only once in one place
        self._report.add(_missing_semicolon(before))
        return before

    # Errors

    def _parse_error(self, message: str, coord: object) -> NoReturn:
        span = coord if isinstance(coord, Span) else None
        if "previously declared" in message:
            name = message.split("'")[1]
            raise Mistake(
                error("redeclared", f"`{name}` is declared both as a type and as something else", span)
            )
        if message == "Invalid function definition":
            if (
                self._mark() > 1
                and self._peek_type() != "ID"
                and self._terminals[self._mark() - 1].value == ";"
            ):
                self._blame_declaration_before(span)
            span = None
        reworded = _REWORDED.get(message, "unexpected text" if ":" in message else message.lower())
        if span and not reworded.startswith("expected"):
            raise Mistake(self._unknown_type() or error("syntax", reworded, span))
        self._fail(reworded)

    def _blame_declaration_before(self, name: Span | None) -> NoReturn:
        """`int x int y;` reads as an old-style function definition until its body fails to come."""
        spans = [each.span for each in self._terminals]
        index = spans.index(name) if name in spans else self._mark() - 1
        while index < self._mark() - 1 and (
            written_at(spans[index + 1]).line == written_at(spans[index]).line and spans[index].text != ";"
        ):
            index += 1
        raise Mistake(_missing_semicolon(self._terminals[index]))

    def _fail(self, message: str, help: str = "") -> NoReturn:
        index = self._mark()
        if index >= len(self._terminals):
            problem = error("syntax", f"{message}, but the file ends", self._terminals[-1].span, help=help)
        else:
            token = self._terminals[index]
            if token.type == "ELSE":
                help = "this `else` has no `if`; look for a stray `;` or missing braces after the `if`"
            elif token.value == "{" and message == "expected `;`" and len(self._scope_stack) > 1:
                help = "if a new function starts here, the one before it lacks a `}`"
            elif token.value == "}" and len(self._scope_stack) == 1 and not self._unclosed():
                message = "there is no open `{` to close"
            problem = error("syntax", f"{message} before `{token.value[:40]}`", token.span, help=help)
        opener = self._unclosed()
        if opener and _OPENERS.get(message[-2]) == opener.value:
            problem = problem.also(opener.span, "to close this")
        raise Mistake(self._unknown_type() or problem)

    def _unclosed(self) -> _Terminal | None:
        opened: list[_Terminal] = []
        for token in self._terminals[: self._mark()]:
            if token.value in _OPENERS.values():
                opened.append(token)
            elif token.value in _OPENERS and opened:
                opened.pop()
        return opened[-1] if opened else None

    def _unknown_type(self) -> Diagnostic | None:
        """A declaration fails to parse if its type is a name that was never declared as one."""
        texts = [";", *(token.value for token in self._terminals)]
        for index in (self._mark() - 1, self._mark()):
            if not 0 <= index < len(self._terminals) - 1:
                continue
            name, following = self._terminals[index : index + 2]
            starts_declaration = texts[index] in (
                ";",
                "{",
                "}",
                "(",
                ",",
                "const",
                "static",
                "extern",
                "typedef",
            )
            is_known = any(name.value in scope for scope in self._scope_stack)
            if (
                name.type == "ID"
                and following.type in ("ID", "TIMES")
                and starts_declaration
                and not is_known
            ):
                before_first_use = texts[texts.index(name.value) - 1]
                typedefs = [word for scope in self._scope_stack for word, is_type in scope.items() if is_type]
                return unknown_type(name.value, name.span, before_first_use, [*_KEYWORDS, *typedefs])
        return None


def unknown_type(name: str, span: Span, tag_keyword: str, candidates: list[str]) -> Diagnostic:
    if tag_keyword in ("struct", "union", "enum"):
        help = f"write `{tag_keyword} {name}`, or declare a typedef"
    elif (exact := re.fullmatch(r"(u?int)(8|16|32|64)_t", name)) and "intmax_t" in candidates:
        help = f"this target has no type of exactly {exact[2]} bits; try `{exact[1]}_least{exact[2]}_t`"
    else:
        help = advice_to_include(name) or did_you_mean(name, candidates)
    return error("unknown-type", f"`{name}` is not the name of a type", span, help=help)


def _missing_semicolon(before: _Terminal) -> Diagnostic:
    span = written_at(before.span)
    return error(
        "missing-semicolon", "expected `;`", Span(span.source, span.end, span.end + 1), "add it here"
    )


def _join(first: Span, last: Span) -> Span:
    if first.call is not last.call:
        first, last = written_at(first), written_at(last)
    return first.through(last)

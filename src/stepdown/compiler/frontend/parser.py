"""Parse tokens with pycparser, and say what is wrong when they do not parse.

pycparser knows only a line and a column, and its messages are written for people who have read it.
The subclass here overrides some private methods (hence the pinned version) so that every node's
`coord` is a `Span`, and every syntax error names what was expected.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from pycparser import c_ast, c_parser

from stepdown.compiler.frontend.syntax_errors import Position, expected, missing_semicolon, unknown_type
from stepdown.compiler.frontend.terminals import SPELLINGS, Terminal, as_terminals
from stepdown.compiler.frontend.tokens import Token, written_at
from stepdown.source.diagnostics import Mistake, Report, error, warning
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

# pycparser's complaints, as what it wanted to see.
_WANTED = {
    "Invalid expression": "an expression",
    "Invalid declarator": "a name",
    "Invalid declaration": "a name",
    "Invalid specifier list": "a type",
    "Invalid function definition": "`;` or a function body",
    "Invalid struct reference": "a member's name",
    "Invalid struct/union declaration": "a tag or `{`",
    "At end of input": "more",
}
_REWORDED = {
    "Missing type in declaration": "this declaration has no type",
    "Invalid multiple types specified": "this declaration has two types; is a `;` missing before it?",
}
_CONSTANTS = ("FLOAT_CONST", "CHAR_CONST")


class Syntax(NamedTuple):
    items: list[c_ast.Node]
    parenthesized: set[int]  # the `id` of each expression that was written in parentheses
    packed: dict[int, int]  # and of each packed structure, with the most that its members are aligned to


def parse(tokens: list[Token], report: Report) -> Syntax:
    """Empties `tokens`, so that a long file is not held in two forms at once."""
    tokens.reverse()
    parser = _Parser(as_terminals(tokens.pop() for _ in range(len(tokens))), report)
    syntax = Syntax(parser.parse("").ext, parser.parenthesized, parser.packed)
    parser.__dict__.clear()  # it refers to itself, and so would keep every terminal alive
    return syntax


def is_range(node: c_ast.Node) -> bool:
    return isinstance(node, c_ast.BinaryOp) and node.op == "..."


def has_effect(node: c_ast.Node) -> bool:
    is_step = isinstance(node, c_ast.UnaryOp) and node.op.endswith(("++", "--"))
    is_action = isinstance(node, c_ast.FuncCall | c_ast.Assignment | c_ast.Compound)
    return is_step or is_action or any(map(has_effect, node))


def _is_old_style(declarator: c_ast.Node) -> bool:
    """Whether it lists only the names of its parameters, so that their declarations may follow."""
    listed = declarator.args if isinstance(declarator, c_ast.FuncDecl) else None
    return bool(listed and isinstance(listed.params[0], c_ast.ID))


class _Lexer:
    filename = ""

    def __init__(self, terminals: list[Terminal]) -> None:
        remaining = iter(terminals)
        self.token: Callable[[], Terminal | None] = lambda: next(remaining, None)

    def input(self, text: str, filename: str) -> None:
        """The tokens are here already."""


class _Parser(c_parser.CParser):  # type: ignore[misc]  # pycparser ships no types
    def __init__(self, terminals: list[Terminal], report: Report) -> None:
        super().__init__(lexer=lambda **_: _Lexer(terminals))
        self._terminals = terminals
        self._report = report
        self._last_unended: Terminal | None = None
        self.parenthesized: set[int] = set()
        self.packed: dict[int, int] = {}

    # Spans

    def _tok_coord(self, token: Terminal) -> Span:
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

    def _parse_initializer(self) -> c_ast.Node:
        first = self._peek()
        node = super()._parse_initializer()
        if isinstance(node, c_ast.InitList):
            node.coord = first.span
        return node

    def _parse_compound_statement(self, *, new_scope: bool = True) -> c_ast.Node:
        """A block's span runs from brace to brace."""
        block = super()._parse_compound_statement(new_scope=new_scope)
        opening, closing = written_at(block.coord), written_at(self._terminals[self._mark() - 1].span)
        if closing.source is opening.source:
            block.coord = opening._replace(end=max(opening.end, closing.end))
        return block

    # Grammar

    def _parse_external_declaration(self) -> list[c_ast.Node]:
        """A definition may leave out `int`, but pycparser then allows no old-style parameters."""
        if (self._peek_type(), self._peek_type(2)) != ("ID", "LPAREN"):
            return list(super()._parse_external_declaration())
        name, declarator = self._peek(), self._parse_id_declarator()
        if self._peek_type() != "LBRACE" and not (_is_old_style(declarator) and self._starts_declaration()):
            self._fail("`;` or a function body")
        message = f"`{name.value}` has no result type, so it returns an `int`"
        self._report.add(warning("implicit-int", message, name.span))
        specifiers = self._add_declaration_specifier(None, c_ast.IdentifierType(["int"], name.span), "type")
        return [self._parse_function_definition(specifiers, declarator)]

    def _parse_initializer_item(self) -> c_ast.Node:
        """Most of a table is lone constants, which the grammar takes some thirty calls to reach."""
        first = self._mark()
        ahead = self._terminals[first : first + 2]
        if len(ahead) == 2 and ahead[0].type in _CONSTANTS and ahead[1].type in ("COMMA", "RBRACE"):
            return self._parse_constant()
        return super()._parse_initializer_item()

    def _parse_constant(self) -> c_ast.Node:
        token = self._advance()
        return c_ast.Constant(
            "character" if token.type == "CHAR_CONST" else "number", token.value, token.span
        )

    def _parse_constant_expression(self) -> c_ast.Node:
        """GNU C allows `low ... high` in a `case` and in a designator."""
        first = self._mark()
        low = super()._parse_constant_expression()
        if self._terminals[first - 1].type in ("CASE", "LBRACKET") and self._accept("ELLIPSIS"):
            return self._spanning(c_ast.BinaryOp("...", low, super()._parse_constant_expression()), first)
        return low

    def _parse_expression(self) -> c_ast.Node | None:
        """GNU C's `a ?: b` has nothing in the middle."""
        if self._peek_type() == "COLON" and self._terminals[self._mark() - 1].type == "CONDOP":
            return None
        return super()._parse_expression()

    def _parse_array_decl_common(self, base_type: c_ast.Node | None, coord: Span | None = None) -> c_ast.Node:
        """pycparser takes the start of `a[*n]` for `a[*]`."""
        if self._peek_type(2) != "TIMES" or self._peek_type(3) == "RBRACKET":
            return super()._parse_array_decl_common(base_type, coord)
        opening, length = self._advance(), self._parse_assignment_expression()
        self._expect("RBRACKET")
        return c_ast.ArrayDecl(type=base_type, dim=length, dim_quals=[], coord=coord or opening.span)

    def _parse_unified_string_literal(self) -> c_ast.Node:
        """The value is the list of adjacent literals, since an escape cannot run from one to the next."""
        pieces = [self._expect("STRING_LITERAL")]
        while self._peek_type() == "STRING_LITERAL":
            pieces.append(self._advance())
        return c_ast.Constant("string", [piece.value for piece in pieces], pieces[0].span)

    def _parse_struct_or_union_specifier(self) -> c_ast.Node:
        keyword = self._peek()
        node = super()._parse_struct_or_union_specifier()
        if packing := self._terminals[self._mark() - 1].packing or keyword.packing:
            self.packed[id(node)] = packing
        return node

    def _parse_block_item(self) -> c_ast.Node:
        """A label may have the name of a typedef."""
        if self._peek_type() != "TYPEID" or self._peek_type(2) != "COLON":
            return super()._parse_block_item()
        name, _ = self._advance(), self._advance()
        return c_ast.Label(name.value, self._parse_statement(), name.span)

    def _parse_struct_declaration(self) -> c_ast.Node:
        if self._peek_type() == "SEMI":
            self._fail("a member", "remove the extra `;`")
        return super()._parse_struct_declaration()

    def _expect(self, token_type: str) -> Terminal:
        found = self._peek_type()
        if found == token_type or (found, token_type) == ("TYPEID", "ID"):
            token: Terminal = self._advance()
            return token
        wanted = SPELLINGS.get(token_type, "a string")
        if token_type != "SEMI" or found is None:
            self._fail(wanted)
        before, after = self._terminals[self._mark() - 1 : self._mark() + 1]
        ends_line = after.value == "}" or written_at(before.span).line < written_at(after.span).line
        is_head = (before.value, after.value) == (")", "{")  # of a function, or of a misspelt `while`
        if not ends_line or is_head or before.value in (";", "{") or before is self._last_unended:
            self._fail(wanted)
        self._last_unended = before  # carry on as if the `;` were there, but only once in one place
        self._report.add(missing_semicolon(before))
        return before

    # Errors

    def _parse_function_definition(self, specifiers: object, declarator: c_ast.Node) -> c_ast.Node:
        """`int x int y;` would otherwise be read as an old-style definition, and fail much later."""
        if self._peek_type() != "LBRACE" and not _is_old_style(declarator):
            raise Mistake(missing_semicolon(self._terminals[self._mark() - 1]))
        return super()._parse_function_definition(specifiers, declarator)

    def _parse_error(self, message: str, coord: object) -> NoReturn:
        if message in _WANTED or not isinstance(coord, Span):
            self._fail(_WANTED.get(message, "something else"))
        if "previously declared" in message:
            name = message.split("'")[1]
            raise Mistake(
                error("redeclared", f"`{name}` is declared both as a type and as something else", coord)
            )
        raise Mistake(
            unknown_type(self._position()) or error("syntax", _REWORDED.get(message, message.lower()), coord)
        )

    def _fail(self, wanted: str, help: str = "") -> NoReturn:
        raise Mistake(expected(self._position(), wanted, help))

    def _position(self) -> Position:
        return Position(self._terminals, self._mark(), self._scope_stack)


def _join(first: Span, last: Span) -> Span:
    if first.call is not last.call:
        first, last = written_at(first), written_at(last)
    return first.through(last)

"""The state that all parts of the type checker share: scopes, symbols, and the function being checked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pycparser import c_ast

from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.parser import Syntax
from stepdown.compiler.frontend.tokens import written_at
from stepdown.compiler.frontend.tree import Expression, Label, Symbol
from stepdown.compiler.frontend.types import CType, Enum, Record, Types
from stepdown.source.diagnostics import Mistake, Report, error, warning
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple


class Typedef(NamedTuple):
    type: CType
    span: Span


class Broken(NamedTuple):
    """A name whose declaration was wrong. Its uses are not worth more messages."""

    span: Span


class AlreadyReported(Exception):
    pass


Meaning = Symbol | Typedef | tree.Number | Broken


class Scope:
    def __init__(self) -> None:
        self.names: dict[str, Meaning] = {}
        self.tags: dict[str, Record | Enum] = {}


class SwitchCases:
    def __init__(self, type: CType, barriers: tuple[tree.Barrier, ...]) -> None:
        self.type = type
        self.barriers = barriers
        self.labels: dict[int | None, Label] = {}  # None is `default`
        self.ranges: list[tuple[int, int, Label]] = []  # `case low ... high`


class FunctionContext:
    def __init__(self, symbol: Symbol, result: CType) -> None:
        self.symbol = symbol
        self.result = result
        self.steps: list[tree.Step] = []
        self.locals: list[Symbol] = []
        self.labels: dict[str, Label] = {}
        self.gotos: list[tree.Goto] = []
        self.barriers: tuple[tree.Barrier, ...] = ()
        self.breaks: list[Label] = []
        self.continues: list[Label] = []
        self.switches: list[SwitchCases] = []


class Context(ABC):
    """C's grammar is circular: types hold expressions, which hold types and statements.

    The modules are not, because they reach back up through the abstract methods.
    """

    def __init__(self, types: Types, report: Report, syntax: Syntax, unseen_names: list[str]) -> None:
        self.types = types
        self.report = report
        self.parenthesized = syntax.parenthesized
        self.packed = syntax.packed
        self.unseen_names = unseen_names  # library functions that were dropped before parsing
        self.later_names: dict[str, c_ast.Decl] = {}  # everything at file scope, reached or not
        self.scopes = [Scope()]
        self.linked: dict[str, Symbol] = {}
        self.static_locals: list[Symbol] = []
        self.strings: dict[tuple[str, tuple[int, ...]], Symbol] = {}
        self.function: FunctionContext | None = None
        self.array_sizes: list[Expression] = []  # what the last declarators need computed at run time
        self.open_records: list[Record] = []
        self.definitions: dict[int, CType] = {}  # by `id` of the node, which `struct {...} a, b;` shares
        self.is_static_initializer = False
        self.is_unevaluated = False
        self.variadic_types: set[str] = set()
        self._labels_made = 0

    @abstractmethod
    def expression(self, node: c_ast.Node) -> Expression: ...

    @abstractmethod
    def statement_expression(self, node: c_ast.Compound) -> Expression: ...

    @abstractmethod
    def library_function(self, name: str) -> Symbol | None:
        """As its standard header declares it, whether or not that was included."""

    def find(self, name: str) -> Meaning | None:
        for scope in reversed(self.scopes):
            if name in scope.names:
                return scope.names[name]
        return None

    def declare(self, name: str, meaning: Meaning, span: Span | None = None) -> None:
        old = self.scopes[-1].names.get(name)
        if old is not None and old is not meaning and not isinstance(old, Broken):
            problem = error("redeclared", f"`{name}` is already declared in this scope", span or meaning.span)
            raise Mistake(problem.also(old.span, "first declared here"))
        self.scopes[-1].names[name] = meaning

    @contextmanager
    def scope(self, scope: Scope | None = None) -> Iterator[Scope]:
        self.scopes.append(scope or Scope())
        try:
            yield self.scopes[-1]
        finally:
            self.scopes.pop()

    def new_label(self, stem: str) -> str:
        self._labels_made += 1
        return f"{stem}.{self._labels_made}"

    def take_array_sizes(self, since: int = 0) -> list[Expression]:
        taken = self.array_sizes[since:]
        del self.array_sizes[since:]
        return taken

    def attempt(self, check: Callable[[Context, c_ast.Node], object], node: c_ast.Node) -> None:
        """Check one statement or declaration, and carry on with the next even if it is wrong."""
        try:
            check(self, node)
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
        except AlreadyReported:
            pass

    def warn(self, code: str, message: str, span: Span, help: str = "") -> None:
        self.report.add(warning(code, message, span, help=help))


def wrong(code: str, message: str, span: Span | None, help: str = "") -> Mistake:
    return Mistake(error(code, message, span, help=help))


def quoted(expression: Expression) -> str:
    """How a message refers to an expression: by its text, if that is short."""
    text = written_at(expression.span).text
    return f"`{text}`" if len(text) <= 30 and "\n" not in text else "this"


def ir_name(name: str) -> str:
    """Assemblers take only ASCII."""
    return name if name.isascii() else "".join(c if c.isascii() else f"_u{ord(c):04x}" for c in name)

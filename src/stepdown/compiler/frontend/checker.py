"""Check a whole file (C99 6.9), and list what it defines."""

from __future__ import annotations

from pycparser import c_ast

from stepdown.compiler.frontend import declarations, expressions, statements, suspicions, tree
from stepdown.compiler.frontend.context import Context, FunctionContext, wrong
from stepdown.compiler.frontend.declarators import (
    Prototype,
    computable,
    parameter,
    prototype,
    require_size,
    static_assertion,
)
from stepdown.compiler.frontend.headers import header_declaring, without_unused_prototypes
from stepdown.compiler.frontend.parser import Syntax, parse
from stepdown.compiler.frontend.preprocessor import Preprocessor
from stepdown.compiler.frontend.tree import Expression, Symbol
from stepdown.compiler.frontend.types import Function, Types, Void
from stepdown.source.diagnostics import Report
from stepdown.source.files import includer
from stepdown.source.text import Source
from stepdown.tuples import NamedTuple


class Unit(NamedTuple):
    """A checked file."""

    name: str
    types: Types
    definitions: list[Symbol]
    variadic_types: frozenset[str]  # which of double, long, long long and void * its calls pass through `...`


class _Checker(Context):
    def expression(self, node: c_ast.Node) -> Expression:
        return expressions.expression(self, node)

    def statement_expression(self, node: c_ast.Compound) -> Expression:
        return statements.statement_expression(self, node)

    def library_function(self, name: str) -> Symbol | None:
        header = header_declaring(name)
        if not header:
            return None
        report, source = Report(), Source(name, f"#include <{header}>")
        tokens = Preprocessor(self.types, includer([]), (), report).run(source, ())
        syntax = parse(without_unused_prototypes(tokens, name)[0], report)
        library = _Checker(self.types, report, syntax, [])
        for node in syntax.items:
            library.attempt(declarations.declaration, node)
        symbol = library.linked.get(name)
        return symbol if symbol and isinstance(symbol.type, Function) else None


def check(name: str, syntax: Syntax, types: Types, unseen_names: list[str], report: Report) -> Unit:
    cx = _Checker(types, report, syntax, unseen_names)
    for node in reversed(syntax.items):
        declared = getattr(node, "decl", node)
        if isinstance(declared, c_ast.Decl):
            cx.later_names[declared.name] = declared
    checks = {c_ast.FuncDef: _function_definition, c_ast.StaticAssert: static_assertion}
    for node in syntax.items:
        cx.attempt(checks.get(type(node), declarations.declaration), node)
    for symbol in cx.linked.values():
        cx.attempt(_finish, symbol)
    defined = [symbol for symbol in cx.linked.values() if symbol.is_defined]
    defined.sort(key=lambda symbol: symbol.span.start)
    return Unit(name, types, defined + cx.static_locals, frozenset(cx.variadic_types))


def _finish(cx: Context, symbol: Symbol) -> None:
    if not isinstance(symbol.type, Function):
        if symbol.is_defined:
            declarations.finish_tentative(cx, symbol)
    elif symbol.linkage == "internal" and symbol.first_use and not symbol.is_defined:
        raise wrong(
            "undefined", f"`{symbol.name}` is `static`, but this file never defines it", symbol.first_use
        )


def _function_definition(cx: Context, node: c_ast.FuncDef) -> None:
    declared, span = node.decl, node.decl.coord
    if not isinstance(declared.type, c_ast.FuncDecl):
        raise wrong(
            "syntax", f"`{declared.name}` has a body but no parameter list", span, "is `()` or `=` missing?"
        )
    with declarations.declaring(cx, declared):
        head = _old_style_parameters(cx, node, prototype(cx, declared.type, span))
    symbol = declarations.function(cx, declared, head.type)
    declarations.require_first_definition(symbol, span)
    symbol.span, symbol.is_defined = span, True
    assert isinstance(symbol.type, Function)
    passed = symbol.type.parameters
    if passed is None:
        passed = [cx.types.promoted_argument(each.type) for each in head.parameters]
    _check_head(cx, symbol, head, len(passed))
    sizes = computable(head.array_sizes)
    cx.function = function = FunctionContext(symbol, head.type.result)
    function.steps += [tree.Evaluate(span, size) for size in sizes]
    parameters = list(zip(head.parameters, passed, strict=True))
    symbol.body = tree.Body(parameters, function.locals, function.steps, statements.closing_brace(node.body))
    statements.block(cx, node.body, head.scope)
    statements.check_gotos(cx, function)
    cx.function = None
    if not cx.report.errors:
        for variable in function.locals:
            suspicions.check_ever_set(cx, variable)


def _check_head(cx: Context, symbol: Symbol, head: Prototype, declared_count: int) -> None:
    if not isinstance(head.type.result, Void):
        require_size(cx, head.type.result, f"the result of `{symbol.name}`", symbol.span)
    if declared_count != len(head.parameters):
        message = (
            f"`{symbol.name}` was declared with {declared_count} parameter(s), not {len(head.parameters)}"
        )
        raise wrong("conflicting-types", message, symbol.span)
    for each in head.parameters:
        if not each.name:
            raise wrong("bad-parameter", "a parameter needs a name where the function is defined", each.span)
        require_size(cx, each.type, f"`{each.name}`", each.span)


def _as_int(name: c_ast.ID) -> c_ast.Typename:
    return c_ast.Typename(name.name, [], None, c_ast.IdentifierType(["int"]), name.coord)


def _old_style_parameters(cx: Context, node: c_ast.FuncDef, head: Prototype) -> Prototype:
    """`f(a, b) int a, b; {...}`."""
    listed = node.decl.type.args.params if node.decl.type.args and head.type.parameters is None else []
    names = [each.name for each in listed]
    declared: dict[str, Symbol] = {}
    with cx.scope(head.scope):
        for each in node.param_decls or []:
            if not isinstance(each, c_ast.Decl) or each.name not in names or each.init:
                raise wrong("syntax", "expected `;` or a function body before this declaration", each.coord)
            declared[each.name] = parameter(cx, each, each.coord)
        for index, each in enumerate(listed):
            if each.name in names[:index]:
                raise wrong("bad-parameter", f"there is already a parameter `{each.name}`", each.coord)
            if each.name not in declared:
                cx.warn("implicit-int", f"parameter `{each.name}` has no type, so it is an `int`", each.coord)
                declared[each.name] = parameter(cx, _as_int(each), each.coord)
    if not listed:
        return head
    return head._replace(parameters=[declared[name] for name in names], array_sizes=cx.take_array_sizes())

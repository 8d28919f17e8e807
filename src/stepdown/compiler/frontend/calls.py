"""Check function calls (C99 6.5.2.2), and the built-ins that only look like them."""

from __future__ import annotations

from collections.abc import Callable

from pycparser import c_ast

from stepdown.compiler.frontend import formats, operators, tree
from stepdown.compiler.frontend.context import Context, quoted, wrong
from stepdown.compiler.frontend.conversions import as_if_assigned, convert, integer, promote, value
from stepdown.compiler.frontend.declarators import require_size, type_name
from stepdown.compiler.frontend.implicit import declare_callee
from stepdown.compiler.frontend.tree import Expression, Number, Symbol
from stepdown.compiler.frontend.types import (
    INT_RANK,
    Array,
    CType,
    Float,
    Function,
    Integer,
    Pointer,
    Void,
)
from stepdown.compiler.model import round_up
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span


def call(cx: Context, node: c_ast.FuncCall) -> Expression:
    nodes = node.args.exprs if node.args else []
    if isinstance(node.name, c_ast.ID) and node.name.name in _BUILT_INS:
        count, check = _BUILT_INS[node.name.name]
        if len(nodes) != count:
            raise wrong("argument-count", f"`{node.name.name}` takes {_arguments(count)}", node.coord)
        return check(cx, nodes, node.coord)
    if isinstance(node.name, c_ast.ID) and cx.find(node.name.name) is None:
        declare_callee(cx, node.name)
    written = cx.expression(node.name)
    symbol = written.symbol if isinstance(written, tree.Name) else None
    callee = value(cx, written)
    function = operators.called_function(callee)
    name = f"`{symbol.name}`" if symbol else "this function"
    _check_count(cx, function, len(nodes), name, symbol, node.coord)
    if not isinstance(function.result, Void):
        require_size(cx, function.result, f"the result of {name}", node.coord)
    parameters = function.parameters or []
    named = [
        as_if_assigned(cx, cx.expression(each), type, f"parameter {number} of {name}")
        for number, (each, type) in enumerate(zip(nodes, parameters, strict=False), 1)
    ]
    rest = [_promoted_argument(cx, cx.expression(each)) for each in nodes[len(named) :]]
    if symbol and named and function.is_variadic and symbol.name in formats.PRINTERS | formats.SCANNERS:
        formats.check_format(cx, symbol.name, named[-1], rest)
    return tree.Call(
        function.result, node.coord, callee, named + rest, len(named) if function.is_variadic else None
    )


def _check_count(
    cx: Context, function: Function, given: int, name: str, symbol: Symbol | None, span: Span
) -> None:
    if function.parameters is None:
        if symbol and symbol.body and len(symbol.body.parameters) != given:
            wanted = _arguments(len(symbol.body.parameters))
            cx.warn("argument-count", f"{name} takes {wanted}, but this call gives {given}", span)
        return
    count = len(function.parameters)
    if given < count or (given > count and not function.is_variadic):
        wanted = "at least " * function.is_variadic + _arguments(count)
        problem = error("argument-count", f"{name} takes {wanted}, but this call gives {given}", span)
        raise Mistake(problem.also(symbol.span if symbol else None, "declared here"))


def _arguments(count: int) -> str:
    return f"{count or 'no'} argument{'s' * (count != 1)}"


def _promoted_argument(cx: Context, argument: Expression) -> Expression:
    argument = promote(cx, value(cx, argument))
    if isinstance(argument.type, Void):
        raise wrong(
            "type-mismatch",
            f"{quoted(argument)} has type `void`, so there is no value to pass",
            argument.span,
        )
    _note_variadic_type(cx, argument.type)
    return convert(argument, cx.types.promoted_argument(argument.type))


def _note_variadic_type(cx: Context, type: CType) -> None:
    """`printf` and `scanf` can leave out their code for types that no call in the program passes."""
    while isinstance(type, Pointer | Array):
        type = type.target if isinstance(type, Pointer) else type.element
        if isinstance(type, Void):
            cx.variadic_types.add("void *")
    if isinstance(type, Float):
        cx.variadic_types.add("double")
    elif isinstance(type, Integer) and type.rank > INT_RANK:
        cx.variadic_types.add(type.name.removeprefix("unsigned "))


def _va_start(cx: Context, nodes: list[c_ast.Node], span: Span) -> Expression:
    type = cx.function.symbol.type if cx.function else None
    if not (isinstance(type, Function) and type.is_variadic):
        raise wrong("bad-va-start", "`va_start` belongs in a function whose parameters end with `...`", span)
    target = _va_list(cx, nodes[0])
    cx.expression(nodes[1])
    return operators.assign(cx, target, tree.VariableArguments(target.type.bare, span), span)


def _va_arg(cx: Context, nodes: list[c_ast.Node], span: Span) -> Expression:
    """`*(T *)((list = aligned(list) + size) - size)`, with `size` in whole words."""
    target, (type, sizes) = _va_list(cx, nodes[0]), type_name(cx, nodes[1])
    require_size(cx, type, "an argument", span)
    passed = cx.types.promoted_argument(type)
    if passed.size != type.size:
        cx.warn(
            "va-arg-promoted", f"`{type}` is passed through `...` as `{passed}`", span, f"ask for `{passed}`"
        )
    word = cx.types.model.word_bits // cx.types.model.char.bits

    def apply(operator: str, left: Expression, number: int) -> Expression:
        return tree.Binary(target.type.bare, span, operator, left, Number(cx.types.ptrdiff_t, span, number))

    start: Expression = tree.OldValue(target.type.bare, span)
    if passed.align > word:
        start = apply("&", apply("+", start, passed.align - 1), -passed.align)
    size = round_up(passed.size, word)
    end = tree.Update(target.type.bare, span, target, apply("+", start, size), gives_old_value=False)
    argument = tree.Dereference(passed, span, apply("-", end, size))
    return tree.after(sizes, tree.Convert(type.bare, span, argument))


def _va_list(cx: Context, node: c_ast.Node) -> Expression:
    target = cx.expression(node)
    if not (tree.is_lvalue(target) and isinstance(target.type, Pointer)):
        raise wrong("type-mismatch", f"{quoted(target)} is not a `va_list`", target.span)
    return target


def _offset_of(cx: Context, nodes: list[c_ast.Node], span: Span) -> Expression:
    def place(node: c_ast.Node) -> Expression:
        if isinstance(node, c_ast.ArrayRef):
            return operators.subscript(cx, place(node.name), cx.expression(node.subscript), span)
        if isinstance(node, c_ast.StructRef):
            return operators.member(cx, place(node.name), ".", node.field.name, node.field.coord, span)
        null = Number(cx.types.pointer(type_name(cx, nodes[0])[0]), span, 0)
        return operators.member(cx, null, "->", node.name, node.coord, span)

    return convert(operators.address_of(cx, place(nodes[1]), span), cx.types.size_t)


def _expect(cx: Context, nodes: list[c_ast.Node], span: Span) -> Expression:
    tested, _ = (integer(cx, cx.expression(each), "this argument") for each in nodes)
    return tested


def _alloca(cx: Context, nodes: list[c_ast.Node], span: Span) -> Expression:
    size = as_if_assigned(cx, cx.expression(nodes[0]), cx.types.size_t, "the parameter of `alloca`")
    return tree.StackSpace(cx.types.pointer(cx.types.void), span, size)


_BUILT_INS: dict[str, tuple[int, Callable[[Context, list[c_ast.Node], Span], Expression]]] = {
    "__builtin_va_start": (2, _va_start),
    "__builtin_va_arg": (2, _va_arg),
    "__builtin_offsetof": (2, _offset_of),
    "__builtin_expect": (2, _expect),
    "__builtin_alloca": (1, _alloca),
}

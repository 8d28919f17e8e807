"""Give each kind of expression its type (C99 6.5): one function for each of pycparser's nodes."""

from __future__ import annotations

from collections.abc import Callable

from pycparser import c_ast

from stepdown.compiler.frontend import calls, conversions, formats, literals, operators, suspicions, tree
from stepdown.compiler.frontend.context import AlreadyReported, Broken, Context, Typedef, wrong
from stepdown.compiler.frontend.conversions import scalar, size_of, value
from stepdown.compiler.frontend.declarators import type_name, unevaluated
from stepdown.compiler.frontend.implicit import advice_to_declare
from stepdown.compiler.frontend.initializers import initialize
from stepdown.compiler.frontend.tree import Expression, Number, Symbol
from stepdown.compiler.frontend.types import Array, Integer, size_variable
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span, encode_text


def expression(cx: Context, node: c_ast.Node) -> Expression:
    return _CHECKS[type(node)](cx, node)


def condition(cx: Context, node: c_ast.Node) -> Expression:
    suspicions.check_condition(cx, node)
    return scalar(cx, expression(cx, node))


def _identifier(cx: Context, node: c_ast.ID) -> Expression:
    name, span = node.name, node.coord
    meaning = cx.find(name)
    if isinstance(meaning, Symbol):
        if not cx.is_unevaluated:
            meaning.first_use = meaning.first_use or span
        return tree.Name(meaning.type, span, meaning)
    if isinstance(meaning, Number):
        return Number(meaning.type, span, meaning.value)
    if isinstance(meaning, Broken):
        raise AlreadyReported
    if isinstance(meaning, Typedef):
        raise wrong("bad-operand", f"`{name}` is a type, not a value", span)
    if cx.function and name in ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"):
        return _string(cx, [*encode_text(cx.function.symbol.name), 0], cx.types.char, span)
    cx.scopes[: 1 + bool(cx.function)][-1].names[name] = Broken(span)
    raise wrong("undeclared", f"`{name}` is not declared", span, _advice_for_undeclared(cx, name))


def _advice_for_undeclared(cx: Context, name: str) -> str:
    if name in cx.later_names:
        return advice_to_declare(cx, name)
    if tag := next((scope.tags[name] for scope in reversed(cx.scopes) if name in scope.tags), None):
        return f"the type is called `{tag}`"
    known = [
        each
        for scope in reversed(cx.scopes)
        for each, meaning in scope.names.items()
        if not isinstance(meaning, Broken)
    ]
    return advice_to_declare(cx, name) or did_you_mean(name, known + cx.unseen_names)


def _constant(cx: Context, node: c_ast.Constant) -> Expression:
    text, span = node.value, node.coord
    if node.type == "string":
        return _string(cx, *literals.string(text, span, cx.types), span)
    if node.type == "character":
        return Number(cx.types.int, span, literals.character(text, span, cx.types))
    number, type = (literals.floating if literals.is_floating(text) else literals.integer)(
        text, span, cx.types
    )
    return Number(type, span, number)


def _string(cx: Context, units: list[int], element: Integer, span: Span) -> Expression:
    key = element.name, tuple(units)
    if key not in cx.strings:
        cx.strings[key] = symbol = Symbol("", Array(element, len(units)), span, cx.new_label("str"))
        symbol.text, symbol.is_defined = units, True
        if formats.may_skip_float(units):
            cx.variadic_types.add("double")
    return tree.Name(cx.strings[key].type, span, cx.strings[key])


def _unary(cx: Context, node: c_ast.UnaryOp) -> Expression:
    operator, span = node.op, node.coord
    if operator == "sizeof":
        return _size_of(cx, node)
    if operator == "_Alignof":
        type, _ = type_name(cx, node.expr)
        size_of(cx, type, span)
        return Number(cx.types.size_t, span, type.align)
    if operator == "&" and isinstance(node.expr, c_ast.ArrayRef):
        return operators.address_of(cx, _subscript(cx, node.expr, is_accessed=False), span)
    operand = expression(cx, node.expr)
    if operator == "&":
        return operators.address_of(cx, operand, span)
    if operator == "*":
        return operators.dereference(cx, operand, span)
    if len(operator) > 1:
        one = Number(cx.types.int, span, 1)
        return operators.update(cx, operator[-1], operand, one, span, is_postfix=operator[0] == "p")
    return operators.unary(cx, operator, operand, span)


def _size_of(cx: Context, node: c_ast.UnaryOp) -> Expression:
    if isinstance(node.expr, c_ast.Typename):
        type, sizes = type_name(cx, node.expr)
        return tree.after(sizes if size_variable(type) else [], size_of(cx, type, node.coord))
    operand = unevaluated(cx, node.expr)
    if isinstance(operand, tree.Field) and operand.member.bit_width:
        raise wrong("bad-operand", "`sizeof` does not apply to a bit-field", node.coord)
    suspicions.check_size_of(cx, operand)
    return tree.after(
        [value(cx, operand)] if size_variable(operand.type) else [], size_of(cx, operand.type, node.coord)
    )


def _binary(cx: Context, node: c_ast.BinaryOp) -> Expression:
    suspicions.check_grouping(cx, node)
    left = expression(cx, node.left)
    is_skipped = isinstance(left, Number) and node.op == ("||" if left.value else "&&")
    right = (unevaluated if is_skipped else expression)(cx, node.right)
    span = node.coord if node.coord is not node.left.coord else left.span.through(right.span)
    return operators.binary(cx, node.op, left, right, span)


def _assignment(cx: Context, node: c_ast.Assignment) -> Expression:
    target, source = expression(cx, node.lvalue), expression(cx, node.rvalue)
    if node.op == "=":
        return operators.assign(cx, target, source, node.coord)
    return operators.update(cx, node.op[:-1], target, source, node.coord)


def _conditional(cx: Context, node: c_ast.TernaryOp) -> Expression:
    test = scalar(cx, expression(cx, node.cond))
    known = bool(test.value) if isinstance(test, Number) else None
    if node.iftrue:
        then = (unevaluated if known is False else expression)(cx, node.iftrue)
    elif known is None:  # GNU C's `a ?: b` works out `a` only once
        test, then = tree.remembered(test)
    else:
        then = test
    otherwise = (unevaluated if known else expression)(cx, node.iffalse)
    return operators.conditional(cx, test, then, otherwise, node.coord)


def _comma(cx: Context, node: c_ast.ExprList) -> Expression:
    *effects, last = [value(cx, expression(cx, each)) for each in node.exprs]
    return tree.Comma(last.type.bare, node.coord, effects, last)


def _cast(cx: Context, node: c_ast.Cast) -> Expression:
    type, sizes = type_name(cx, node.to_type)
    return tree.after(sizes, conversions.cast(cx, expression(cx, node.expr), type, node.coord))


def _subscript(cx: Context, node: c_ast.ArrayRef, *, is_accessed: bool = True) -> Expression:
    array, index = expression(cx, node.name), expression(cx, node.subscript)
    if is_accessed:
        suspicions.check_index(cx, array, index)
    return operators.subscript(cx, array, index, node.coord)


def _member(cx: Context, node: c_ast.StructRef) -> Expression:
    return operators.member(
        cx, expression(cx, node.name), node.type, node.field.name, node.field.coord, node.coord
    )


def _compound_literal(cx: Context, node: c_ast.CompoundLiteral) -> Expression:
    label = "" if cx.function else cx.new_label("literal")
    type, sizes = type_name(cx, node.type)
    symbol = Symbol("", type, node.coord, label)
    items = initialize(cx, symbol, node.init)
    if cx.function:
        literal = tree.CompoundLiteral(symbol.type, node.coord, symbol, items)
        if not sizes:
            return literal
        pointer = tree.AddressOf(cx.types.pointer(symbol.type), node.coord, literal)
        return tree.Dereference(symbol.type, node.coord, tree.after(sizes, pointer))  # so it stays a place
    symbol.initial, symbol.is_defined = items, True
    return tree.Name(symbol.type, node.coord, symbol)


def _generic_selection(cx: Context, node: c_ast.GenericSelection) -> Expression:
    type = value(cx, unevaluated(cx, node.expr)).type.bare
    listed = [each for each in node.associations if each.type]
    matches = [each for each in listed if cx.types.are_compatible(type, type_name(cx, each.type)[0])]
    matches = matches or [each for each in node.associations if not each.type]
    if len(matches) != 1:
        raise wrong("bad-generic", f"`_Generic` has {len(matches) or 'no'} choices for `{type}`", node.coord)
    for each in node.associations:
        if each is not matches[0]:
            unevaluated(cx, each.expr)
    return expression(cx, matches[0].expr)


_CHECKS: dict[type, Callable[[Context, c_ast.Node], Expression]] = {
    c_ast.ID: _identifier,
    c_ast.Constant: _constant,
    c_ast.UnaryOp: _unary,
    c_ast.BinaryOp: _binary,
    c_ast.Assignment: _assignment,
    c_ast.TernaryOp: _conditional,
    c_ast.ExprList: _comma,
    c_ast.Cast: _cast,
    c_ast.ArrayRef: _subscript,
    c_ast.StructRef: _member,
    c_ast.FuncCall: calls.call,
    c_ast.CompoundLiteral: _compound_literal,
    c_ast.GenericSelection: _generic_selection,
    c_ast.Compound: lambda cx, node: cx.statement_expression(node),
}

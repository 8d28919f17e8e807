"""Warnings about code that is valid C but seldom what a beginner meant."""

from __future__ import annotations

from pycparser import c_ast

from stepdown.compiler.frontend import tree
from stepdown.compiler.frontend.context import Context, quoted
from stepdown.compiler.frontend.tokens import written_at
from stepdown.compiler.frontend.tree import Expression, Symbol
from stepdown.compiler.frontend.types import SCALAR, Array, Function, Pointer, Void

_ORDERINGS = ("<", "<=", ">", ">=")


def check_condition(cx: Context, node: c_ast.Node) -> None:
    if isinstance(node, c_ast.Assignment) and node.op == "=" and id(node) not in cx.parenthesized:
        help = "to compare, write `==`; to assign here, add another pair of parentheses"
        cx.warn("assignment-in-condition", "this condition assigns with `=`", node.coord, help)


def check_grouping(cx: Context, node: c_ast.BinaryOp) -> None:
    for operand in (node.left, node.right):
        if not isinstance(operand, c_ast.BinaryOp) or id(operand) in cx.parenthesized:
            continue
        if node.op in _ORDERINGS and operand.op in _ORDERINGS:
            message = f"`{node.op}` here compares the 0 or 1 that the first comparison gives"
            cx.warn("chained-comparison", message, node.coord, "write two comparisons, joined by `&&`")
        elif node.op in ("&", "|", "^") and operand.op in ("==", "!=") and _is_plain(node, operand):
            message = f"`{operand.op}` is applied before `{node.op}`"
            cx.warn("precedence", message, node.coord, f"put parentheses around the `{node.op}`")


def _is_plain(node: c_ast.BinaryOp, comparison: c_ast.BinaryOp) -> bool:
    """`a == b & c == d` means what it seems to."""
    return not isinstance(node.left if comparison is node.right else node.right, c_ast.BinaryOp)


def check_empty_body(cx: Context, node: c_ast.Node, following: c_ast.Node | None) -> None:
    """`if (x);` is always a slip, and `while (x);` is one if a block or an indented line follows."""
    is_if = isinstance(node, c_ast.If) and node.iffalse is None
    body = node.iftrue if is_if else node.stmt if isinstance(node, c_ast.While | c_ast.For) else None
    if not isinstance(body, c_ast.EmptyStatement) or body.coord.call:
        return
    before = body.coord.source.text[body.coord.start - 1]
    is_meant_as_body = isinstance(following, c_ast.Compound)
    if before == ")" and (is_if or is_meant_as_body) and written_at(node.coord).line == body.coord.line:
        cx.warn(
            "empty-body", "this `;` is the whole body", body.coord, "remove it, or write `{}` if you mean it"
        )


def check_effect(cx: Context, node: c_ast.Node, expression: Expression) -> None:
    if expression.span.call or isinstance(expression.type, Void) or expression.type.is_volatile:
        return
    if isinstance(expression.type, Function):
        cx.warn("no-effect", f"{quoted(expression)} is not called", expression.span, "put `()` after it")
    elif isinstance(node, c_ast.BinaryOp) and node.op not in ("&&", "||"):
        help = "to assign, write `=`" * (node.op == "==")
        cx.warn("no-effect", f"the result of `{node.op}` is not used", expression.span, help)
    elif (
        isinstance(node, c_ast.UnaryOp) and node.op == "*" and getattr(node.expr, "op", "") in ("p++", "p--")
    ):
        help = f"to change what it points at, write `(*p){node.expr.op[1:]}`"
        cx.warn(
            "no-effect", "this moves the pointer, and does not use what it points at", expression.span, help
        )


def check_index(cx: Context, array: Expression, index: Expression) -> None:
    """A member is let off, for the old idiom of a last member that runs past its structure."""
    type = array.type
    length = type.length if isinstance(array, tree.Name) and isinstance(type, Array) else None
    if length and isinstance(index, tree.Number) and not 0 <= index.value < length and not cx.is_unevaluated:
        message = f"{quoted(array)} has elements 0 to {length - 1}, so {index.value} is outside it"
        cx.warn("array-bounds", message, index.span)


def check_size_of(cx: Context, operand: Expression) -> None:
    if isinstance(operand, tree.Name) and operand.symbol.was_array:
        message = f"{quoted(operand)} is a parameter, so this is the size of a pointer"
        cx.warn("sizeof-parameter", message, operand.span, "pass the array's length as another parameter")


def check_returned(cx: Context, value: Expression) -> None:
    symbol, _ = tree.constant_address(value) or (None, 0)
    if isinstance(value.type, Pointer) and symbol and not symbol.label:
        message = f"`{symbol.name}` stops existing when this function returns"
        cx.warn("dangling-pointer", message, value.span, "make it `static`, or allocate it with `malloc`")


def check_ever_set(cx: Context, variable: Symbol) -> None:
    if variable.first_use and not variable.is_set and isinstance(variable.type, SCALAR):
        message = f"`{variable.name}` is used, but is never given a starting value"
        cx.warn("uninitialized", message, variable.first_use, "a local variable does not start at zero")

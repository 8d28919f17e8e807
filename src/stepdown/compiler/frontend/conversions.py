"""Turn an expression into a value of another type (C99 6.3), and decide when C allows it."""

from __future__ import annotations

from pycparser import c_ast

from stepdown.compiler.frontend import folding, tree
from stepdown.compiler.frontend.context import Context, quoted, wrong
from stepdown.compiler.frontend.parser import is_range
from stepdown.compiler.frontend.tokens import written_at
from stepdown.compiler.frontend.tree import Expression, Number
from stepdown.compiler.frontend.types import (
    ARITHMETIC,
    CHAR_RANK,
    SCALAR,
    Array,
    Bool,
    CType,
    Enum,
    Float,
    Function,
    Integer,
    Pointer,
    Record,
    Void,
    size_variable,
)
from stepdown.compiler.model import wrap
from stepdown.source.text import Span

NULL_IS_A_POINTER = "`NULL` is for pointers; write `0`, or `'\\0'` for the end of a string"


def value(cx: Context, expression: Expression) -> Expression:
    """An expression where its value is wanted: an array or function stands for its address."""
    type = expression.type
    if isinstance(type, Array | Function):
        target = type.element if isinstance(type, Array) else type
        return address(expression, cx.types.pointer(target), expression.span)
    if isinstance(type, Record) and not type.is_complete:
        raise wrong("incomplete-type", f"`{type}` is not defined, so it has no value", expression.span)
    if cx.is_static_initializer and type.is_const and isinstance(expression, tree.Name):
        match expression.symbol.initial:  # GCC reads a constant here too
            case [tree.Item(value=Number() as number)] if isinstance(type, SCALAR):
                return number._replace(span=expression.span)
    return expression


def address(place: Expression, type: Pointer, span: Span) -> Expression:
    pointer = tree.AddressOf(type, span, place)
    if isinstance(place, tree.Field | tree.Dereference):
        match tree.constant_address(pointer):
            case None, int(offset):  # the classic `offsetof`
                return Number(type, span, wrap(offset, type.bits, False))
    return pointer


def convert(expression: Expression, type: CType) -> Expression:
    if expression.type.bare is type.bare:
        return expression
    if isinstance(expression, Number):
        result = folding.converted(expression.value, type)
        if result is not None:
            return Number(type.bare, expression.span, result)
    elif (
        isinstance(type, Bool)
        and isinstance(expression, tree.AddressOf)
        and tree.constant_address(expression)
    ):
        return Number(type.bare, expression.span, 1)
    return tree.Convert(type.bare, expression.span, expression)


def rvalue(expression: Expression, span: Span) -> Expression:
    """The same value, as something that cannot be assigned to and is no longer a bit-field."""
    if tree.is_lvalue(expression) or tree.bit_width(expression):
        return tree.Convert(expression.type.bare, span, expression)
    return expression._replace(span=span)


def promote(cx: Context, expression: Expression) -> Expression:
    if isinstance(expression.type, Integer):
        return convert(expression, cx.types.promoted(expression.type, tree.bit_width(expression)))
    return expression


def balance(cx: Context, left: Expression, right: Expression) -> tuple[Expression, Expression]:
    """The usual arithmetic conversions."""
    left, right = promote(cx, left), promote(cx, right)
    assert isinstance(left.type, ARITHMETIC) and isinstance(right.type, ARITHMETIC)
    common = cx.types.common(left.type, right.type)
    return convert(left, common), convert(right, common)


def is_null(expression: Expression) -> bool:
    type = expression.type
    is_untyped = isinstance(type, Integer) or (isinstance(type, Pointer) and isinstance(type.target, Void))
    return is_untyped and isinstance(expression, Number) and expression.value == 0


def scalar(cx: Context, expression: Expression) -> Expression:
    """Something that can be true or false."""
    result = value(cx, expression)
    if not isinstance(result.type, SCALAR):
        message = f"{quoted(result)} has type `{result.type}`, which is neither true nor false"
        raise wrong("bad-operand", message, result.span)
    return result


def integer(cx: Context, expression: Expression, role: str) -> Expression:
    result = value(cx, expression)
    if not isinstance(result.type, Integer):
        raise wrong("not-an-integer", f"{role} must be an integer, not `{result.type}`", result.span)
    return promote(cx, result)


def integer_constant(cx: Context, expression: Expression, role: str) -> int:
    result = integer(cx, expression, role)
    if not isinstance(result, Number):
        help = "in C a `const` variable is not a constant; use `#define` or `enum`" * expression.type.is_const
        raise wrong("not-constant", f"{role} must be a constant", result.span, help)
    return int(result.value)


def constant_range(cx: Context, node: c_ast.Node, role: str) -> tuple[int, int]:
    """Both ends of `low ... high`, or one constant twice."""
    ends = [node.left, node.right] if is_range(node) else [node]
    numbers = [integer_constant(cx, cx.expression(each), role) for each in ends]
    if numbers[0] > numbers[-1]:
        raise wrong("bad-range", f"there is nothing from {numbers[0]} up to {numbers[-1]}", node.coord)
    return numbers[0], numbers[-1]


def size_of(cx: Context, type: CType, span: Span) -> Expression:
    if not type.is_complete:
        raise wrong("incomplete-type", f"the size of `{type}` is not known", span)
    variable = size_variable(type)
    if variable:
        return tree.Convert(variable.type, span, tree.Name(variable.type, span, variable))
    return Number(cx.types.size_t, span, type.size)


def cast(cx: Context, expression: Expression, type: CType, span: Span) -> Expression:
    """6.5.4."""
    result = value(cx, expression)
    kinds = {result.type.__class__, type.__class__}
    is_scalar = isinstance(result.type, SCALAR) and isinstance(type, SCALAR) and kinds != {Pointer, Float}
    if not is_scalar and not isinstance(type, Void):
        raise wrong("bad-cast", f"cannot cast `{result.type}` to `{type}`", span)
    return rvalue(convert(result, type), span)


def as_if_assigned(cx: Context, expression: Expression, type: CType, role: str) -> Expression:
    """6.5.16.1. `role` names what receives the value, such as "argument 1 of `f`"."""
    result = value(cx, expression)
    given = result.type
    if isinstance(type, ARITHMETIC) and isinstance(given, ARITHMETIC):
        _warn_if_changed(cx, result, type)
    elif isinstance(type, Pointer) and isinstance(given, Pointer) and can_point_alike(cx, type, given):
        if given.target.is_const > type.target.is_const:
            cx.warn(
                "discarded-const",
                f"{role} has type `{type}`, which loses the `const` of `{given}`",
                result.span,
            )
    elif not (
        (isinstance(type, Pointer) and is_null(result))
        or (isinstance(type, Bool) and isinstance(given, Pointer))
        or (isinstance(type, Record) and type.bare is given.bare)
    ):
        message = f"{role} has type `{type.bare}`, but {quoted(result)} has type `{given}`"
        code, help = _excuse(cx, result, type)
        if not code:
            raise wrong("type-mismatch", message, result.span, _mismatch_help(cx, result, type))
        cx.warn(code, message, result.span, help)
    return convert(result, type)


def can_point_alike(cx: Context, a: Pointer, b: Pointer) -> bool:
    if isinstance(a.target, Void) or isinstance(b.target, Void):
        return True
    return cx.types.are_compatible(_without_qualifiers(a.target), _without_qualifiers(b.target))


def is_null_as_number(expression: Expression, other: CType) -> bool:
    return isinstance(other, Integer) and is_null(expression) and written_at(expression.span).text == "NULL"


def undefined_record(a: CType, b: CType) -> Record | None:
    """What `next` points to in `typedef struct { struct node *next; } node;`, if it meets a true `node *`."""
    match a, b:
        case Pointer(target=Record() as x), Pointer(target=Record() as y) if x.is_complete != y.is_complete:
            return y if x.is_complete else x
    return None


def _excuse(cx: Context, given: Expression, wanted: CType) -> tuple[str, str]:
    """A warning's code and help, if C forbids this assignment but it does what its writer meant."""
    if is_null_as_number(given, wanted):
        return "null-as-number", NULL_IS_A_POINTER
    if record := undefined_record(given.type, wanted):
        return "pointer-type", f"`{record.bare}` is not defined; is a structure missing its tag?"
    if not (isinstance(wanted, Pointer) and isinstance(given.type, Pointer)):
        return "", ""
    have, want = given.type.target, wanted.target
    if _differ_by_sign(have, want):
        return "pointer-sign", ""
    if isinstance(have, Array) and can_point_alike(cx, cx.types.pointer(have.element), wanted):
        return "pointer-type", "remove the `&`" * given.span.text.startswith("&")
    is_callback = isinstance(have, Function) and isinstance(want, Function)
    is_indirect = isinstance(have, Pointer) and isinstance(want, Pointer) and can_point_alike(cx, have, want)
    return "pointer-type" * (is_callback or is_indirect), ""


def _differ_by_sign(a: CType, b: CType) -> bool:
    names = {"unsigned int" if isinstance(each, Enum) else each.name for each in (a, b)}
    return any(f"unsigned {name.removeprefix('signed ')}" in names for name in names)


def _without_qualifiers(type: CType) -> CType:
    if isinstance(type, Array):
        return Array(_without_qualifiers(type.element), type.length, type.size_variable)
    return type.bare


def _warn_if_changed(cx: Context, constant: Expression, type: CType) -> None:
    """`unsigned x = -1` and `char c = 0xFF` are idioms, so either sign of the same width may hold it."""
    if isinstance(constant, Number) and isinstance(type, Integer) and not isinstance(type, Bool):
        fits = -(1 << type.bits - 1) <= constant.value < 1 << type.bits
        is_narrowed = constant.type.size > type.size and type.rank > CHAR_RANK
        if not fits or (is_narrowed and constant.value > type.maximum):
            becomes = folding.converted(constant.value, type)
            message = f"{constant.value} does not fit in the {type.bits} bits of `{type.bare}`"
            cx.warn("overflow", f"{message} and becomes {becomes}", constant.span)


def _mismatch_help(cx: Context, given: Expression, wanted: CType) -> str:
    is_string = isinstance(given, tree.AddressOf) and given.span.text.endswith('"')
    if isinstance(given.type, Void):
        return "`void` means that there is no value"
    if is_string and isinstance(wanted, Integer) and wanted.rank == CHAR_RANK:
        return "one character goes in single quotes"
    if isinstance(wanted, Pointer) and isinstance(given, Number) and given.span.text.startswith("'"):
        return "a string goes in double quotes"
    if isinstance(wanted, Pointer) and cx.types.are_compatible(wanted.target.bare, given.type.bare):
        return "take its address with `&`" * tree.is_lvalue(given)
    if isinstance(given.type, Pointer) and cx.types.are_compatible(given.type.target.bare, wanted.bare):
        return "remove the `&`" if given.span.text.startswith("&") else "follow the pointer with `*`"
    if isinstance(given.type, Pointer) and isinstance(given.type.target, Function):
        return "to call a function, put `()` after it" * (not isinstance(wanted, Pointer))
    return "if you mean it, write a cast" * (isinstance(wanted, Pointer) and isinstance(given.type, Pointer))

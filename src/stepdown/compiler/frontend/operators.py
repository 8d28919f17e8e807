"""Apply C's operators to typed operands (C99 6.5): check them, convert them, and fold constants."""

from __future__ import annotations

from stepdown.compiler.frontend import folding, tree
from stepdown.compiler.frontend.context import Context, quoted, wrong
from stepdown.compiler.frontend.conversions import (
    NULL_IS_A_POINTER,
    address,
    as_if_assigned,
    balance,
    can_point_alike,
    convert,
    is_null,
    is_null_as_number,
    promote,
    rvalue,
    scalar,
    size_of,
    undefined_record,
    value,
)
from stepdown.compiler.frontend.folding import COMPARISONS
from stepdown.compiler.frontend.tree import Expression, Number
from stepdown.compiler.frontend.types import (
    ARITHMETIC,
    SCALAR,
    Array,
    CType,
    Float,
    Function,
    Integer,
    Pointer,
    Record,
    Void,
    part_type,
)
from stepdown.compiler.model import wrap
from stepdown.source.diagnostics import Mistake
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span

_ON_FLOATS_TOO = {"+", "-", "*", "/", *COMPARISONS}


def unary(cx: Context, operator: str, operand: Expression, span: Span) -> Expression:
    if operator == "!":
        return _is_zero(cx, "==", scalar(cx, operand), span)
    operand = promote(cx, value(cx, operand))
    type = operand.type.bare
    if not isinstance(type, Integer if operator == "~" else ARITHMETIC):
        raise wrong("bad-operand", f"`{operator}` does not apply to `{type}`", span)
    if operator == "+":
        return rvalue(operand, span)
    if isinstance(operand, Number):
        result = folding.converted(-operand.value - (operator == "~"), type)
        return Number(type, span, result if result is not None else 0)
    return tree.Unary(type, span, operator, operand)


def binary(cx: Context, operator: str, left: Expression, right: Expression, span: Span) -> Expression:
    if operator in ("&&", "||"):
        return _logical(cx, operator, scalar(cx, left), scalar(cx, right), span)
    left, right = value(cx, left), value(cx, right)
    a, b = left.type, right.type
    allowed = ARITHMETIC if operator in _ON_FLOATS_TOO else Integer
    if isinstance(a, allowed) and isinstance(b, allowed):
        if operator in ("<<", ">>"):
            return _combine(cx, operator, promote(cx, left), convert(right, cx.types.int), span)
        return _combine(cx, operator, *balance(cx, left, right), span)
    if operator in COMPARISONS and (Pointer in (type(a), type(b))):
        return _compare_pointers(cx, operator, left, right, span)
    if operator in ("+", "-") and isinstance(a, Pointer) and isinstance(b, Integer):
        return _combine(cx, operator, left, _scaled(cx, right, a), span)
    if operator == "+" and isinstance(a, Integer) and isinstance(b, Pointer):
        return _combine(cx, operator, right, _scaled(cx, left, b), span)
    if operator == "-" and isinstance(a, Pointer) and isinstance(b, Pointer):
        return _distance(cx, left, right, span)
    raise _bad_operands(operator, left, right, span)


def _bad_operands(operator: str, left: Expression, right: Expression, span: Span) -> Mistake:
    help = ""
    if Float in (type(left.type), type(right.type)):
        help = {"%": "use `fmod` from <math.h>", "^": "`^` is exclusive or; for a power, use `pow`"}.get(
            operator, ""
        )
    elif operator in COMPARISONS and isinstance(left.type, Record):
        help = "compare structures member by member"
    elif operator in COMPARISONS and (_is_string(left) or _is_string(right)):
        help = "one character goes in single quotes"
    return wrong(
        "bad-operand", f"`{operator}` does not apply to `{left.type}` and `{right.type}`", span, help
    )


def _combine(cx: Context, operator: str, left: Expression, right: Expression, span: Span) -> Expression:
    """Build the node for operands that are already converted."""
    kind = left.type.bare
    type = cx.types.int if operator in COMPARISONS else kind
    result = None
    if isinstance(right, Number) and isinstance(kind, Float):
        if isinstance(left, Number):
            result = folding.float_operation(operator, left.value, right.value, kind)
    elif isinstance(right, Number) and isinstance(kind, Integer | Pointer):
        known = int(left.value) if isinstance(left, Number) else 0
        exact = folding.integer_operation(operator, known, int(right.value), kind.bits)
        if exact is None:
            problem = "divides by zero" if operator in "/%" else f"shifts {kind.bits} bits by {right.value}"
            _warn_if_evaluated(cx, "undefined-result", f"this {problem}", span)
        elif isinstance(left, Number):
            result = folding.converted(exact, type)
            if result != exact and isinstance(type, Integer) and type.is_signed and operator != "<<":
                message = f"{exact} does not fit in the {type.bits} bits of `{type}` and becomes {result}"
                _warn_if_evaluated(cx, "overflow", message, span)
    return tree.Binary(type, span, operator, left, right) if result is None else Number(type, span, result)


def _warn_if_evaluated(cx: Context, code: str, message: str, span: Span) -> None:
    if not cx.is_unevaluated:
        cx.warn(code, message, span)


def _is_zero(cx: Context, operator: str, operand: Expression, span: Span) -> Expression:
    operand = promote(cx, operand)
    return _combine(cx, operator, operand, convert(Number(cx.types.int, span, 0), operand.type), span)


def _logical(cx: Context, operator: str, left: Expression, right: Expression, span: Span) -> Expression:
    if not isinstance(left, Number):
        return tree.Logical(cx.types.int, span, operator, left, right)
    if bool(left.value) == (operator == "||"):
        return Number(cx.types.int, span, int(operator == "||"))
    return _is_zero(cx, "!=", right, span)


def _step_size(cx: Context, pointer: Pointer, span: Span) -> Expression:
    if not pointer.target.is_complete:
        help = "cast it to `char *` to count bytes" * isinstance(pointer.target, Void)
        raise wrong(
            "incomplete-type",
            f"cannot step a `{pointer}`: the size of `{pointer.target}` is not known",
            span,
            help,
        )
    return convert(size_of(cx, pointer.target, span), cx.types.ptrdiff_t)


def _shift_for(cx: Context, size: Expression) -> Number | None:
    if isinstance(size, Number) and int(size.value).bit_count() == 1:
        return Number(cx.types.int, size.span, int(size.value).bit_length() - 1)
    return None


def _scaled(cx: Context, index: Expression, pointer: Pointer) -> Expression:
    size, index = _step_size(cx, pointer, index.span), convert(index, cx.types.ptrdiff_t)
    if isinstance(index, Number) and isinstance(size, Number):
        return index._replace(value=index.value * size.value)
    shift = _shift_for(cx, size)
    if shift is None:
        return tree.Binary(index.type, index.span, "*", index, size)
    return tree.Binary(index.type, index.span, "<<", index, shift) if shift.value else index


def _distance(cx: Context, left: Expression, right: Expression, span: Span) -> Expression:
    a, b, type = left.type, right.type, cx.types.ptrdiff_t
    assert isinstance(a, Pointer) and isinstance(b, Pointer)
    size = _step_size(cx, a, span)
    if not can_point_alike(cx, a, b) or isinstance(b.target, Void):
        raise _bad_operands("-", left, right, span)
    units = convert(
        _combine(cx, "-", convert(left, cx.types.size_t), convert(right, cx.types.size_t), span), type
    )
    start, end = tree.constant_address(right), tree.constant_address(left)
    if start and end and start[0] is end[0]:
        units = Number(type, span, wrap(end[1] - start[1], type.bits, True))
    shift = _shift_for(cx, size)
    if shift is None:
        return _combine(cx, "/", units, size, span)
    return _combine(cx, ">>", units, shift, span) if shift.value else units


def _compare_pointers(
    cx: Context, operator: str, left: Expression, right: Expression, span: Span
) -> Expression:
    a, b = left.type, right.type
    is_equality = operator in ("==", "!=")
    if record := undefined_record(a, b):
        cx.warn("pointer-type", f"this compares `{a}` with `{b}`", span, f"`{record.bare}` is not defined")
        is_valid = True
    elif isinstance(a, Pointer) and isinstance(b, Pointer):
        one_is_void = isinstance(a.target, Void) != isinstance(b.target, Void)
        is_valid = can_point_alike(cx, a, b) and (is_equality or not one_is_void)
    else:
        pointer, number = (left, right) if isinstance(a, Pointer) else (right, left)
        is_valid = is_equality and is_null(number)
        if is_equality and not is_valid and is_null_as_number(pointer, number.type):
            cx.warn("null-as-number", f"{quoted(number)} is not a pointer", span, NULL_IS_A_POINTER)
            return binary(cx, operator, number, Number(cx.types.int, span, 0), span)
    if not is_valid:
        raise _bad_operands(operator, left, right, span)
    if (_is_string(left) and not is_null(right)) or (_is_string(right) and not is_null(left)):
        cx.warn(
            "string-comparison", "this compares addresses, not text", span, "use `strcmp` from <string.h>"
        )
    common = a if isinstance(a, Pointer) else b
    return _combine(cx, operator, convert(left, common), convert(right, common), span)


def _is_string(expression: Expression) -> bool:
    match expression:
        case tree.AddressOf(operand=tree.Name(symbol=symbol)):
            return symbol.text is not None
    return False


def conditional(
    cx: Context, test: Expression, then: Expression, otherwise: Expression, span: Span
) -> Expression:
    then, otherwise = value(cx, then), value(cx, otherwise)
    if isinstance(then.type, ARITHMETIC) and isinstance(otherwise.type, ARITHMETIC):
        then, otherwise = balance(cx, then, otherwise)
    type = _common_type(cx, then, otherwise)
    if type is None:
        raise wrong(
            "type-mismatch", f"the choices of `?:` have types `{then.type}` and `{otherwise.type}`", span
        )
    if isinstance(then.type, Void) != isinstance(otherwise.type, Void):
        cx.warn("void-choice", "only one choice of this `?:` has a value, so the whole has none", span)
    then, otherwise = convert(then, type), convert(otherwise, type)
    if isinstance(test, Number):
        return rvalue(then if test.value else otherwise, span)
    return tree.Conditional(type, span, test, then, otherwise)


def _common_type(cx: Context, then: Expression, otherwise: Expression) -> CType | None:
    """6.5.15."""
    a, b = then.type.bare, otherwise.type.bare
    if a is b or (isinstance(a, Pointer) and is_null(otherwise)):
        return a
    if isinstance(b, Pointer) and is_null(then):
        return b
    if isinstance(a, Pointer) and isinstance(b, Pointer) and can_point_alike(cx, a, b):
        target = b.target if isinstance(b.target, Void) else cx.types.composite(a.target, b.target)
        is_const, is_volatile = (
            a.target.is_const or b.target.is_const,
            a.target.is_volatile or b.target.is_volatile,
        )
        return cx.types.pointer(target.qualified(is_const, is_volatile))
    return cx.types.void if Void in (type(a), type(b)) else None  # one `void` is enough for GCC


def assign(cx: Context, target: Expression, source: Expression, span: Span) -> Expression:
    _require_assignable(target)
    if isinstance(target, tree.Name):
        target.symbol.is_set = True
    return tree.Assign(
        target.type.bare, span, target, as_if_assigned(cx, source, target.type, quoted(target))
    )


def update(
    cx: Context,
    operator: str,
    target: Expression,
    operand: Expression,
    span: Span,
    *,
    is_postfix: bool = False,
) -> Expression:
    _require_assignable(target)
    type = target.type.bare
    operand = value(cx, operand)
    if not isinstance(type, SCALAR) or not isinstance(operand.type, ARITHMETIC):
        raise _bad_operands(f"{operator}=", target, operand, span)
    old: Expression = tree.OldValue(type, target.span)
    if isinstance(type, Integer):
        old = convert(old, cx.types.promoted(type, tree.bit_width(target)))
    return tree.Update(
        type, span, target, convert(binary(cx, operator, old, operand, span), type), is_postfix
    )


def _require_assignable(target: Expression) -> None:
    type = target.type
    if isinstance(type, Array):
        help = "copy its elements, with a loop, `strcpy` or `memcpy`"
        raise wrong(
            "not-assignable", f"{quoted(target)} is an array, which cannot be assigned to", target.span, help
        )
    if not tree.is_lvalue(target) or not type.is_complete:
        raise wrong("not-assignable", f"{quoted(target)} is not a place that can hold a value", target.span)
    if type.is_const or type.has_const_member:
        why = "is `const`" if type.is_const else "has a `const` member"
        raise wrong("not-assignable", f"{quoted(target)} {why}, so it cannot be changed", target.span)


def address_of(cx: Context, operand: Expression, span: Span) -> Expression:
    if not tree.is_lvalue(operand):
        raise wrong(
            "no-address", f"{quoted(operand)} is a value rather than a place, so it has no address", span
        )
    if tree.bit_width(operand):
        raise wrong("no-address", "a bit-field has no address", span)
    if isinstance(operand, tree.Name):
        operand.symbol.is_set = True
        if operand.symbol.is_register:
            raise wrong(
                "no-address", f"{quoted(operand)} is a `register` variable, so it has no address", span
            )
    return address(operand, cx.types.pointer(operand.type), span)


def dereference(cx: Context, operand: Expression, span: Span) -> Expression:
    pointer = value(cx, operand)
    if not isinstance(pointer.type, Pointer):
        raise wrong(
            "not-a-pointer", f"{quoted(pointer)} has type `{pointer.type}`, which is not a pointer", span
        )
    return tree.Dereference(pointer.type.target, span, pointer)


def subscript(cx: Context, array: Expression, index: Expression, span: Span) -> Expression:
    if isinstance(index.type, Array | Pointer) and isinstance(array.type, Integer):
        array, index = index, array
    if not isinstance(array.type, Array | Pointer):
        raise wrong(
            "not-an-array", f"{quoted(array)} has type `{array.type}`, not an array or pointer", array.span
        )
    if not isinstance(index.type, Integer):
        raise wrong("not-an-integer", f"an index must be an integer, not `{index.type}`", index.span)
    return dereference(cx, binary(cx, "+", array, index, span), span)


def member(
    cx: Context, operand: Expression, operator: str, name: str, name_span: Span, span: Span
) -> Expression:
    record = operand
    if operator == "->" and not isinstance(operand.type, Record):
        record = dereference(cx, operand, span)
    elif operator == "->":
        raise wrong(
            "bad-member", f"{quoted(operand)} is not a pointer", name_span, "write `.` in place of `->`"
        )
    type = record.type
    if not isinstance(type, Record):
        needs_arrow = operator == "." and isinstance(type, Pointer) and isinstance(type.target, Record)
        message = f"{quoted(operand)} has type `{operand.type}`, which has no members"
        raise wrong("bad-member", message, name_span, "write `->` in place of `.`" * needs_arrow)
    for index in member_path(type, name, name_span):
        assert isinstance(record.type, Record)
        each = record.type.members[index]
        record = tree.Field(part_type(record.type, each.type), span, record, each)
    return record


def member_path(record: Record, name: str, span: Span) -> tuple[int, ...]:
    if not record.is_complete:
        raise wrong("incomplete-type", f"`{record.bare}` is not defined, so its members are not known", span)
    if name not in record.paths:
        raise wrong(
            "bad-member", f"`{record.bare}` has no member `{name}`", span, did_you_mean(name, record.paths)
        )
    return record.paths[name]


def called_function(callee: Expression) -> Function:
    if isinstance(callee.type, Pointer) and isinstance(callee.type.target, Function):
        return callee.type.target
    help = "a product needs its `*`" * isinstance(callee.type, ARITHMETIC)
    raise wrong(
        "not-a-function",
        f"{quoted(callee)} has type `{callee.type}`, which cannot be called",
        callee.span,
        help,
    )

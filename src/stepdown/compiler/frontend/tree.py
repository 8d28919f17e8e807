"""What the type checker makes of a C file, and lowering reads.

Expressions are trees in which nothing is implicit: conversions are nodes, constants are folded, and
`p + i` has become `p + i * sizeof *p`. Statements are already a flat list of labels and jumps:

    while (n) n--;      Goto(test)  body  Evaluate(n--)  test  Branch(n, body, end)  end
"""

from __future__ import annotations

from typing import Literal

from stepdown.compiler.frontend.types import CType, Member
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

Linkage = Literal["external", "internal", "none"]


class Symbol:
    """A variable or function, or (without a name) an object that the compiler made."""

    def __init__(
        self, name: str, type: CType, span: Span, label: str = "", linkage: Linkage = "none"
    ) -> None:
        self.name = name
        self.type = type
        self.span = span
        self.label = label  # its name in the IR; empty if it lives in a frame
        self.linkage = linkage
        self.align = 1  # at least; raised by `_Alignas`
        self.size = 0  # at least; raised by an initialiser for a last member of no length
        self.is_defined = False
        self.is_register = False
        self.is_parameter = False
        self.was_array = False  # a parameter that was declared as one
        self.is_inline = False
        self.is_inline_only = True  # C99 exports a function unless every declaration says just `inline`
        self.never_returns = False
        self.initial: list[Item] | None = None
        self.text: list[int] | None = None  # the elements of a string literal
        self.body: Body | None = None
        self.last_line = 0  # of its scope
        self.first_use: Span | None = None
        self.is_set = False


class Item(NamedTuple):
    """One value of an initialiser. What no item covers is zero."""

    offset: int
    type: CType
    value: Expression
    bit_field: Member | None = None


class Number(NamedTuple):
    type: CType
    span: Span
    value: float


class Name(NamedTuple):
    type: CType
    span: Span
    symbol: Symbol


class CompoundLiteral(NamedTuple):
    type: CType
    span: Span
    symbol: Symbol
    items: list[Item]


class Dereference(NamedTuple):
    type: CType
    span: Span
    pointer: Expression


class Field(NamedTuple):
    type: CType
    span: Span
    record: Expression
    member: Member


class AddressOf(NamedTuple):
    type: CType
    span: Span
    operand: Expression


class Convert(NamedTuple):
    type: CType
    span: Span
    operand: Expression


class Unary(NamedTuple):
    type: CType
    span: Span
    operator: str  # - ~
    operand: Expression


class Binary(NamedTuple):
    """The operands are equally wide, except that a shift count is an `int`. `!x` is `x == 0`."""

    type: CType
    span: Span
    operator: str
    left: Expression
    right: Expression


class Logical(NamedTuple):
    type: CType
    span: Span
    operator: str  # && ||
    left: Expression
    right: Expression


class Conditional(NamedTuple):
    type: CType
    span: Span
    test: Expression
    then: Expression
    otherwise: Expression


class Comma(NamedTuple):
    type: CType
    span: Span
    effects: list[Expression]
    value: Expression


class Assign(NamedTuple):
    type: CType
    span: Span
    target: Expression
    value: Expression


class Update(NamedTuple):
    """`+=`, `++` and the like. The leftmost leaf of `value` is an `OldValue`."""

    type: CType
    span: Span
    target: Expression
    value: Expression
    gives_old_value: bool


class OldValue(NamedTuple):
    type: CType
    span: Span


class Call(NamedTuple):
    type: CType
    span: Span
    callee: Expression
    arguments: list[Expression]
    named: int | None  # how many come before `...`, if it is variadic


class VariableArguments(NamedTuple):
    """The address of the first argument that `...` stands for."""

    type: CType
    span: Span


class StackSpace(NamedTuple):
    """The address of fresh memory that lasts until the function returns."""

    type: CType
    span: Span
    size: Expression


class StatementExpression(NamedTuple):
    type: CType
    span: Span
    steps: list[Step]


Expression = (
    Number
    | Name
    | CompoundLiteral
    | Dereference
    | Field
    | AddressOf
    | Convert
    | Unary
    | Binary
    | Logical
    | Conditional
    | Comma
    | Assign
    | Update
    | OldValue
    | Call
    | VariableArguments
    | StackSpace
    | StatementExpression
)


class Barrier(NamedTuple):
    """Opens a stretch of code that no jump may enter. Leaving it restores `saved_stack`, if it has one."""

    span: Span
    what: str
    saved_stack: Symbol | None = None


class Label:
    def __init__(self, hint: str, barriers: tuple[Barrier, ...]) -> None:
        self.hint = hint
        self.barriers = barriers
        self.span: Span | None = None  # where the user defined it


class Evaluate(NamedTuple):
    span: Span
    expression: Expression


class Initialize(NamedTuple):
    span: Span
    symbol: Symbol
    items: list[Item]


class Allocate(NamedTuple):
    """Make room for a variable-length array."""

    span: Span
    array: Symbol
    saved_stack: Symbol


class Goto(NamedTuple):
    span: Span
    label: Label
    barriers: tuple[Barrier, ...]
    is_written: bool = False  # as `goto`, `break` or `continue`, so that a debugger can stop on it


class Branch(NamedTuple):
    span: Span
    test: Expression
    if_true: Label
    if_false: Label


class Switch(NamedTuple):
    span: Span
    value: Expression
    cases: dict[int, Label]
    default: Label


class Return(NamedTuple):
    span: Span
    value: Expression | None


Step = Label | Evaluate | Initialize | Allocate | Goto | Branch | Switch | Return


class Body(NamedTuple):
    parameters: list[tuple[Symbol, CType]]  # each with the type that callers pass it as
    locals: list[Symbol]
    steps: list[Step]
    closing_brace: Span


def remembered(value: Expression) -> tuple[Expression, Name]:
    """The same value by way of a new variable, and that variable."""
    variable = Name(value.type.bare, value.span, Symbol("", value.type.bare, value.span))
    return Assign(variable.type, value.span, variable, value), variable


def after(effects: list[Expression], result: Expression) -> Expression:
    return Comma(result.type.bare, result.span, effects, result) if effects else result


def is_lvalue(expression: Expression) -> bool:
    while isinstance(expression, Field):
        expression = expression.record
    return isinstance(expression, Name | Dereference | CompoundLiteral)


def bit_width(expression: Expression) -> int:
    """Of the bit-field that the value comes from, or 0."""
    match expression:
        case Assign(target=source) | Update(target=source) | Comma(value=source):
            return bit_width(source)
        case Field(member=member):
            return member.bit_width
    return 0


def constant_address(pointer: Expression) -> tuple[Symbol | None, int] | None:
    """A pointer's value as a symbol and an offset, if it has that form."""
    match pointer:
        case Number(value=int(value)):
            return None, value
        case AddressOf(operand=operand):
            return _constant_place(operand)
        case Convert(operand=operand) if pointer.type.size == operand.type.size:
            return constant_address(operand)
        case Binary(operator="+" | "-" as operator, left=left, right=Number(value=int(step))):
            base = constant_address(left)
            return base and (base[0], base[1] + (step if operator == "+" else -step))
    return None


def _constant_place(place: Expression) -> tuple[Symbol | None, int] | None:
    match place:
        case Name(symbol=symbol):
            return symbol, 0
        case Dereference(pointer=pointer):
            return constant_address(pointer)
        case Field(record=record, member=member):
            base = _constant_place(record)
            return base and (base[0], base[1] + member.offset)
    return None

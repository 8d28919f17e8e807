"""The one typed IR that stands between C and every machine.

A function is a list of basic blocks of three-address instructions. Each `Temp` is assigned once.
The front end keeps every C variable in a `Slot` and reaches it with `load` and `store`, which is
what `-O0` shows; the optimiser promotes slots to temps and `phi`s.

Types say only how wide a value is and whether it is a float. Signedness belongs to operations, and
a pointer is an integer as wide as the data model says. Arithmetic is never narrower than `int`:
narrower types appear only in `load`, `store` and conversions. Sizes count address units.

    int twice(int x) { return x + x; }      entry: store [x], %0
                                                   %1:i32 = load [x]
                                                   %2:i32 = load [x]
                                                   %3:i32 = add %1, %2
                                                   return %3
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import TypeVar

from stepdown.objects.debug import DebugType
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

Item = TypeVar("Item")


class Type(NamedTuple):
    bits: int
    is_float: bool = False

    def __str__(self) -> str:
        return f"{'f' if self.is_float else 'i'}{self.bits}"


class Aggregate(NamedTuple):
    """A structure or union passed or returned by value. The operand that carries one is its address."""

    size: int
    align: int


class Signature(NamedTuple):
    """For a call, `parameters` lists the arguments as passed, including the variable ones.

    Integers narrower than `int` travel as `int`. A function that returns an `Aggregate` gets the
    address for its result as an extra first operand (and first parameter), which `parameters` omits.
    """

    result: Type | Aggregate | None
    parameters: tuple[Type | Aggregate, ...]
    named: int | None = None  # how many parameters come before `...`, if it is variadic


class Temp:
    __slots__ = ("number", "type")

    def __init__(self, number: int, type: Type) -> None:
        self.number = number
        self.type = type


class Constant(NamedTuple):
    """An integer is held unsigned, in `type.bits` bits."""

    value: int | float
    type: Type

    @property
    def unsigned(self) -> int:
        return int(self.value)

    @property
    def signed(self) -> int:
        value, bits = int(self.value), self.type.bits
        return value - (value >> (bits - 1) << bits)

    def __eq__(self, other: object) -> bool:
        # Python holds 0.0 and -0.0 equal, but one cannot stand for the other.
        is_equal = tuple.__eq__(self, other) is True
        return is_equal and (not self.type.is_float or repr(self) == repr(other))

    def __ne__(self, other: object) -> bool:
        return not self == other


def integer(value: int, type: Type) -> Constant:
    """`value` wrapped into `type`."""
    return Constant(value & ((1 << type.bits) - 1), type)


def zero(type: Type) -> Constant:
    return Constant(0.0 if type.is_float else 0, type)


class Slot:
    """Storage in the frame: a C variable, or (without a name) room that the compiler needs."""

    __slots__ = ("align", "debug_type", "is_parameter", "is_volatile", "name", "scope", "size")

    def __init__(self, name: str, size: int, align: int) -> None:
        self.name = name
        self.size = size
        self.align = align
        self.is_parameter = False
        self.is_volatile = False
        self.debug_type: int | None = None
        self.scope = (0, 0)  # first and last source line


class Address(NamedTuple):
    """The address of a slot, or of the global or function of that name, plus an offset."""

    base: Slot | str
    offset: int
    type: Type


Operand = Temp | Constant | Address


class Op(StrEnum):
    COPY = auto()
    PHI = auto()  # operands[i] arrives from targets[i]

    # Integers wrap. Both operands have the result's type, except that a shift count is an `int`.
    ADD = auto()
    SUB = auto()
    MUL = auto()
    SDIV = auto()
    UDIV = auto()
    SREM = auto()
    UREM = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SHL = auto()
    SHR = auto()
    SAR = auto()
    NEG = auto()
    NOT = auto()

    FADD = auto()
    FSUB = auto()
    FMUL = auto()
    FDIV = auto()
    FNEG = auto()

    # Comparisons give an `int`, 0 or 1. For "greater", swap the operands.
    EQ = auto()
    NE = auto()
    SLT = auto()
    SLE = auto()
    ULT = auto()
    ULE = auto()
    FEQ = auto()
    FNE = auto()
    FLT = auto()
    FLE = auto()

    # Conversions, from the operand's type to the result's.
    SEXT = auto()
    ZEXT = auto()
    TRUNC = auto()
    SINT_TO_FLOAT = auto()
    UINT_TO_FLOAT = auto()
    FLOAT_TO_SINT = auto()
    FLOAT_TO_UINT = auto()
    FLOAT_RESIZE = auto()

    LOAD = auto()  # address
    STORE = auto()  # address, value
    COPY_MEMORY = auto()  # destination, source; `detail` is an Aggregate
    ZERO_MEMORY = auto()  # destination; `detail` is an Aggregate
    ALLOCATE = auto()  # size; gives stack space for a variable-length array
    SAVE_STACK = auto()
    RESTORE_STACK = auto()  # what SAVE_STACK gave; frees what was allocated since
    VARARGS = auto()  # gives the address just past the last named argument
    CALL = auto()  # callee, arguments...; `detail` is a Signature

    # Only the optimiser and the back end make these.
    SELECT = auto()  # integer, value, value; gives the first value unless the integer is zero
    SMUL_HIGH = auto()  # the upper half of the double-width product
    UMUL_HIGH = auto()
    JOIN = auto()  # words, least significant first; gives the wide value that they make
    PART = auto()  # wide value, constant index; gives that word of it

    # Exactly one of these ends each block.
    JUMP = auto()
    BRANCH = auto()  # integer; goes to targets[0] unless it is zero, then to targets[1]
    SWITCH = auto()  # integer, cases...; goes to targets[i] for operands[i], and by default to targets[0]
    JUMP_TABLE = auto()  # index; goes to targets[index]. Only the back end makes it
    RETURN = auto()  # the value, if any; an aggregate has already been copied to its place
    UNREACHABLE = auto()


TERMINATORS = frozenset({Op.JUMP, Op.BRANCH, Op.SWITCH, Op.JUMP_TABLE, Op.RETURN, Op.UNREACHABLE})
INTEGER_COMPARISONS = frozenset({Op.EQ, Op.NE, Op.SLT, Op.SLE, Op.ULT, Op.ULE})
COMPARISONS = INTEGER_COMPARISONS | {Op.FEQ, Op.FNE, Op.FLT, Op.FLE}
SHIFTS = frozenset({Op.SHL, Op.SHR, Op.SAR})
DIVISIONS = frozenset({Op.SDIV, Op.UDIV, Op.SREM, Op.UREM})
COMMUTATIVE = frozenset({Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQ, Op.NE})
WRITES_MEMORY = frozenset({Op.STORE, Op.COPY_MEMORY, Op.ZERO_MEMORY, Op.CALL})
EFFECTS = WRITES_MEMORY | TERMINATORS | {Op.ALLOCATE, Op.RESTORE_STACK}
PURE = frozenset(Op) - EFFECTS - {Op.PHI, Op.LOAD, Op.SAVE_STACK}  # a function of its operands alone

# `not (a op b)` is `b OPPOSITE[op] a`.
OPPOSITE = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.SLT: Op.SLE, Op.SLE: Op.SLT, Op.ULT: Op.ULE, Op.ULE: Op.ULT}


def opposite_order(op: Op, operands: list[Item]) -> list[Item]:
    """The operands for `OPPOSITE[op]`. Those of an equality stay put, so that a constant stays second."""
    return operands if op in COMMUTATIVE else operands[::-1]


class Instruction:
    __slots__ = ("detail", "is_volatile", "op", "operands", "result", "span", "targets")

    def __init__(
        self,
        op: Op,
        result: Temp | None,
        operands: list[Operand],
        span: Span | None,
        targets: list[Block] | None = None,
        detail: Signature | Aggregate | None = None,
    ) -> None:
        self.op = op
        self.result = result
        self.operands = operands
        self.span = span
        self.targets = targets or []
        self.detail = detail
        self.is_volatile = False

    def copy(self, result: Temp | None, operands: list[Operand]) -> Instruction:
        twin = Instruction(self.op, result, operands, self.span, list(self.targets), self.detail)
        twin.is_volatile = self.is_volatile
        return twin


class Block:
    """`hint` names the construct (`while`, `else`), so that labels read well."""

    __slots__ = ("hint", "instructions")

    def __init__(self, hint: str) -> None:
        self.hint = hint
        self.instructions: list[Instruction] = []

    @property
    def successors(self) -> list[Block]:
        return self.instructions[-1].targets

    @property
    def phis(self) -> list[Instruction]:
        count = 0
        while self.instructions[count].op is Op.PHI:
            count += 1
        return self.instructions[:count]


class Function:
    """`blocks[0]` is the entry, and nothing jumps to it.

    A scalar parameter arrives in a temp. An aggregate parameter is a slot that the calling
    convention has filled.
    """

    def __init__(self, name: str, signature: Signature, is_exported: bool, span: Span) -> None:
        self.name = name
        self.signature = signature
        self.is_exported = is_exported
        self.span = span
        self.is_inline = False
        self.calls_setjmp = False  # then control can come back along an edge that the blocks do not show
        self.debug_result: int = 0
        self.parameters: list[Temp | Slot] = []
        self.slots: list[Slot] = []
        self.blocks: list[Block] = []
        self.temp_count = 0

    def new_temp(self, type: Type) -> Temp:
        self.temp_count += 1
        return Temp(self.temp_count - 1, type)

    def new_slot(self, size: int, align: int) -> Slot:
        self.slots.append(Slot("", size, align))
        return self.slots[-1]

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions

    def addressed(self) -> list[Slot | str]:
        """The slot or name behind each use of an address."""
        return [
            each.base for user in self.instructions() for each in user.operands if isinstance(each, Address)
        ]

    def mentioned_names(self) -> list[str]:
        return [each for each in self.addressed() if isinstance(each, str)]

    def used_slots(self) -> list[Slot]:
        return [each for each in dict.fromkeys(self.addressed()) if isinstance(each, Slot)]


class Global:
    """Static data. `contents` holds values by ascending offset; everything between them is zero.

    `name` is unique in the module. A string literal or a function's static variable gets one with a
    dot in it (`str.1`, `count.2`), which no C name has; each target spells it in its own way.
    """

    def __init__(self, name: str, size: int, align: int, is_exported: bool, span: Span) -> None:
        self.name = name
        self.size = size
        self.align = align
        self.is_exported = is_exported
        self.span = span
        self.is_read_only = False
        self.debug_type: int | None = None
        self.contents: list[tuple[int, Constant | Address]] = []

    def mentioned_names(self) -> list[str]:
        return [str(value.base) for _, value in self.contents if isinstance(value, Address)]


class Module:
    """One C file. A name that an `Address` uses and nothing here defines is external."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.functions: list[Function] = []
        self.globals: list[Global] = []
        self.external_functions: set[str] = set()
        self.debug_types: list[DebugType] = []

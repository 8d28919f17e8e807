"""All that the back end knows about a machine: a `Target` for each file and a `Frame` for each function.

A table must have rules for `copy`, `load`, `store`, `jump`, constants and addresses; for `add`,
`sub`, `neg`, `and`, `or` and `not`; for `sext`, `zext` and `trunc` below a word; for `eq`, `ne`,
`slt` and `sle`, as values and under `branch`; and for `varargs`, `allocate`, `save_stack` and
`restore_stack`. Whatever else it lacks is lowered to those, or to a call. Every branch is on a
comparison, and the opposite of `flt(a, b)` is `eq(flt(a, b), 0)`.
"""

from __future__ import annotations

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from stepdown.compiler.backend.code import Bank, Line, Node, Place, Register, leaf
from stepdown.compiler.backend.rules import Table
from stepdown.compiler.evaluate import IEEE_LETTERS
from stepdown.compiler.ir import (
    Address,
    Aggregate,
    Constant,
    Global,
    Module,
    Op,
    Operand,
    Signature,
    Slot,
    Type,
)
from stepdown.compiler.model import DataModel, wrap
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.compiler.backend.select import Selector

Item = TypeVar("Item")

ESCAPES = {
    ord("\n"): "\\n",
    ord("\t"): "\\t",
    ord('"'): '\\"',
    ord("\\"): "\\\\",
}  # in an assembler's strings


class Parameter(NamedTuple):
    """Its words must be brought to `slot` or to `registers` (in memory order); an unused one has neither."""

    type: Type | Aggregate
    size: int  # rounded up to whole words
    slot: Slot | None
    registers: list[Register]


class Argument(NamedTuple):
    """`values` has a scalar's words in memory order (a hardware float is one), or an aggregate's address.

    An aggregate is aligned for words and can be read in whole words.
    """

    type: Type | Aggregate
    size: int  # rounded up to whole words
    values: list[Node]


class Zeros(NamedTuple):
    size: int


class Numbers(NamedTuple):
    """Unsigned, and no wider than a word."""

    bits: int
    values: list[int]

    @property
    def signed(self) -> list[int]:
        return [wrap(each, self.bits, True) for each in self.values]


Datum = Zeros | Numbers | Address


class Frame(ABC):
    """One function's calling convention and frame layout.

    `enter`, `call` and `leave` run during selection; the rest once registers are allocated. Offsets
    count from the frame's base, which is the value that the stack pointer had on entry. The address
    for an aggregate result is the first parameter or argument.
    """

    def __init__(self, code: Selector) -> None:
        self.code = code
        self.offsets: dict[Slot, int] = {}
        self.saved: list[tuple[str, int]] = []  # each register that the prologue saves, and where
        self.size = 0

    @abstractmethod
    def enter(self, parameters: list[Parameter]) -> None: ...

    @abstractmethod
    def call(
        self, callee: Node, arguments: list[Argument], signature: Signature, result: list[Register]
    ) -> None:
        """`result` is empty if there is none or nothing uses it."""

    @abstractmethod
    def leave(self, result: list[Node]) -> list[Register]:
        """Put the result in its place, and give the machine's registers that then hold it."""

    @abstractmethod
    def lay_out(self, slots: list[Slot], preserved: list[Register]) -> None:
        """Fill in `offsets`, `saved` and `size`, given the preserved registers that the code uses."""

    @abstractmethod
    def prologue(self) -> list[Line]: ...

    @abstractmethod
    def epilogue(self) -> list[Line]:
        """Ends with the jump back to the caller."""

    @abstractmethod
    def displacement(self, place: Place) -> int:
        """The distance from the register through which the code reaches its frame."""

    @abstractmethod
    def spell(self, displacement: int) -> str:
        """A place in the frame, for the comment that lists them."""

    def field(self, name: str) -> str:
        """The text for `{name}` in a template."""
        raise KeyError(name)

    def stack_down(self, slots: list[Slot], top: int) -> int:
        """Put `slots` one under another from `top`, and give the lowest offset."""
        for slot in slots:
            top = self.offsets[slot] = (top - slot.size) // slot.align * slot.align
        return top

    def receive(self, parameter: Parameter, offset: int) -> None:
        """Take a parameter that the caller left in memory."""
        slot = parameter.slot or Slot("", parameter.size, 1)
        self.offsets[slot] = offset
        for index, register in enumerate(parameter.registers):
            self.code.load_home(register, Place(slot, index * self.code.word_size))


class Target(ABC):
    """A machine and the state of writing one file for it."""

    model: DataModel
    table: Table
    words: Bank
    floats: Bank | None = None  # without these, floating point is done by the run-time library
    comment_mark: str
    assembly_suffix: str
    max_frame_size: int
    library_folders: tuple[str, ...] = ()  # of `libc/`, that it shares with machines of its kind
    leaf_variables = 0  # how many variables a function that calls nothing keeps in registers, even at -O0
    shares_epilogue = False  # whether even optimised code has only one, to save room
    has_optional_frames = False  # whether a function can work and return without its prologue

    @abstractmethod
    def new_frame(self, code: Selector) -> Frame: ...

    @abstractmethod
    def begin(self, module: Module, level: int) -> list[Line]:
        """The top of the file. By now `module` names every run-time helper that it calls."""

    @abstractmethod
    def function(self, frame: Frame, body: list[Line], tables: dict[str, list[str]]) -> list[Line]:
        """Add the function's label and jump tables, and see to whatever needs finished instructions."""

    @abstractmethod
    def variable(self, variable: Global, data: list[Datum]) -> list[Line]: ...

    def finish(self, lines: list[Line]) -> list[Line]:
        """See to whatever needs the whole file, such as the reach of jumps."""
        return lines

    @abstractmethod
    def symbol(self, name: str) -> str:
        """How a function or global is spelt in assembly."""

    @abstractmethod
    def label(self, hint: str, number: int) -> str:
        """A label for a block. `number` is unique in the file."""

    @abstractmethod
    def format(self, line: Line) -> str:
        """The text of a line, apart from its comment."""

    def address(self, address: Address) -> str:
        assert isinstance(address.base, str)
        return self.symbol(address.base) + (f"{address.offset:+}" if address.offset else "")

    def float_bits(self, constant: Constant) -> int:
        """A float as it lies in memory. This is IEEE 754; a machine with its own format overrides it."""
        letter = ">" + IEEE_LETTERS[constant.type.bits]
        try:
            return int.from_bytes(struct.pack(letter, constant.value))
        except OverflowError:
            return int.from_bytes(struct.pack(letter, math.copysign(math.inf, constant.value)))

    def is_split(self, type: Type) -> bool:
        """Whether values of this type are held as separate words."""
        return self.floats is None if type.is_float else type.bits > self.model.word_bits

    def has(self, op: Op, type: Type | None, *operands: Operand | Type) -> bool:
        """Whether the table has a rule for this operation on these constants, or values of these types."""
        leaves = [
            leaf(each if isinstance(each, Constant) else Register(self.words, _type_of(each)))
            for each in operands
        ]
        return (
            self.table.choose("reg" if type else "effect", Node(op, type, leaves), self.address) is not None
        )

    def split(self, constant: Constant) -> list[Constant]:
        """The words of a constant, least significant first."""
        word = Type(self.model.word_bits)
        bits = self.float_bits(constant) if constant.type.is_float else constant.unsigned
        shifts = range(0, constant.type.bits, word.bits)
        return [Constant(bits >> shift & ((1 << word.bits) - 1), word) for shift in shifts]


def _type_of(operand: Operand | Type) -> Type:
    return operand if isinstance(operand, Type) else operand.type


def in_memory_order(words: Sequence[Item], model: DataModel) -> list[Item]:
    """From least significant first to ascending addresses, or back."""
    return list(words if model.byte_order == "little" else reversed(words))

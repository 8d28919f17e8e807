"""Fields are runs of bits in an instruction; operand types say what those bits stand for."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.isa.values import Register, Value
from stepdown.tuples import NamedTuple


class Field(NamedTuple):
    name: str
    shift: int
    width: int
    is_signed: bool = False
    is_never_zero: bool = False

    @property
    def lowest(self) -> int:
        return -(1 << (self.width - 1)) if self.is_signed else int(self.is_never_zero)

    @property
    def highest(self) -> int:
        return (1 << (self.width - self.is_signed)) - 1

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.shift

    def extract(self, word: int) -> int:
        _, shift, width, is_signed, _ = self
        number = (word >> shift) & ((1 << width) - 1)
        return number - (1 << width) if is_signed and number >> (width - 1) else number

    def read(self, word: Value, width: int) -> Value:
        """As `extract`, from a word that is known only at run time."""
        bits = word.bits(self.shift + self.width - 1, self.shift)
        return bits.sext(width) if self.is_signed else bits.zext(width)

    def insert(self, number: int) -> int:
        """The low bits of `number`, in place. Whoever has a source position checks the range."""
        return (number & ((1 << self.width) - 1)) << self.shift


class Selector:
    """Bits that choose among behaviours. The meaning gets a plain `int`; `names` spell each choice."""

    def __init__(self, names: Sequence[str | None] = ()) -> None:
        self.names = names

    def allows(self, number: int) -> bool:
        return not self.names or (number < len(self.names) and self.names[number] is not None)

    def show(self, number: int, next_address: int) -> str:
        return str(self.names[number] if self.names else number)


class Bank:
    """A register number. The meaning gets the `Register`; a `None` in the bank is an illegal encoding."""

    def __init__(self, registers: Sequence[Register | None]) -> None:
        self.registers = {number: each for number, each in enumerate(registers) if each}

    def allows(self, number: int) -> bool:
        return number in self.registers

    def show(self, number: int, next_address: int) -> str:
        return self.registers[number].name


class Immediate:
    """A number. The meaning gets a `Value` of `width` bits, extended as the field's sign says.

    It is usually a constant, but not when the program keeps patching this field, so a meaning
    must never depend on knowing it.
    """

    def __init__(self, width: int, form: str = "{}") -> None:
        self.width = width
        self.form = form

    def allows(self, number: int) -> bool:
        return True

    def show(self, number: int, next_address: int) -> str:
        return self.form.format(number)


class Relative(Immediate):
    """A distance from the next instruction, in steps of `scale`. The meaning gets the address."""

    def __init__(self, width: int, form: str, scale: int = 1) -> None:
        super().__init__(width, form)
        self.scale = scale

    def target(self, number: int, next_address: int) -> int:
        return (next_address + number * self.scale) % (1 << self.width)

    def value(self, number: Value, next_address: Value) -> Value:
        return next_address + number * self.scale

    def show(self, number: int, next_address: int) -> str:
        return self.form.format(self.target(number, next_address))


Operand = Selector | Bank | Immediate

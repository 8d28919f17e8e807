"""What the hardware is: its sizes, its registers and its instruction table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from stepdown.isa.cpu import ByteOrder, Cpu
from stepdown.isa.table import Decoded, InstructionSet
from stepdown.isa.values import Register
from stepdown.tuples import NamedTuple


class View(NamedTuple):
    """A register as users know it, worked out from hidden ones. Both functions take `process.registers`."""

    name: str
    width: int
    read: Callable[[Sequence[int]], int]
    write: Callable[[list[int], int], None]
    names: tuple[str, ...] = ()  # how to spell its values, if it has only a few


class Architecture(NamedTuple):
    """Addresses count units of `unit_bytes` bytes, and so does every size and offset outside a file.

    Memory is protected in pages of `1 << page_bits` units. A machine whose programs mix code and
    data word by word has no pages, and says 0.
    """

    name: str
    word_bits: int
    address_bits: int  # the width of a computed address, at most 32; not all of them need exist
    unit_bytes: int
    byte_order: ByteOrder  # unless a program says otherwise
    page_bits: int
    instruction_align: int
    registers: tuple[Register, ...]  # in slot order
    instructions: InstructionSet
    hex_form: str  # how the machine's books write an address: `0x{:08x}`, `x{:04X}`
    views: tuple[View, ...] = ()

    @property
    def word_units(self) -> int:
        return self.word_bits // (8 * self.unit_bytes)

    def hex(self, number: int) -> str:
        return self.hex_form.format(number)

    def register(self, name: str) -> Register | None:
        """By any of its names, in any case, with or without a leading `$`."""
        wanted = name.lower().removeprefix("$")
        for register in self.registers:
            if any(wanted == each.lower().removeprefix("$") for each in (register.name, *register.aliases)):
                return register
        return None

    def decode(self, data: bytes, address: int, byte_order: ByteOrder | None = None) -> Decoded | None:
        """The instruction that `data` starts with, if it is one."""
        for width in self.instructions.widths:
            if width <= 8 * len(data):
                word = int.from_bytes(data[: width // 8], byte_order or self.byte_order)
                row = self.instructions.find(word, width)
                if row:
                    return Decoded(row, word, address, width // (8 * self.unit_bytes))
        return None

    def disassemble(
        self, data: bytes, address: int, byte_order: ByteOrder | None = None
    ) -> Iterator[tuple[int, bytes, Decoded | None]]:
        """Each instruction's address, bytes and decoding; None where the bytes are no instruction."""
        offset, longest = 0, self.instructions.widths[-1] // 8
        while offset < len(data):
            here = address + offset // self.unit_bytes
            decoded = self.decode(data[offset : offset + longest], here, byte_order)
            length = (decoded.size if decoded else self.instruction_align) * self.unit_bytes
            yield here, data[offset : offset + length], decoded
            offset += length

    def cpu(self, decoded: Decoded, traits: frozenset[str], byte_order: ByteOrder | None = None) -> Cpu:
        """A fresh notebook for `decoded.perform`."""
        return Cpu(decoded.address, decoded.size, self.address_bits, byte_order or self.byte_order, traits)


class Convention(NamedTuple):
    """How procedures call one another. A course can declare its own; what is empty is not assumed."""

    return_address: Register
    stack_pointer: Register | None = None
    frame_pointer: Register | None = None
    stack_grows_down: bool = True
    arguments: tuple[Register, ...] = ()  # the rest go on the stack
    results: tuple[Register, ...] = ()
    callee_saved: tuple[Register, ...] = ()
    caller_saved: tuple[Register, ...] = ()
    stack_argument_offset: int = 0  # from the stack pointer at entry to the first argument on the stack
    result_on_stack: bool = False  # the callee returns with its result pushed
    float_arguments: tuple[Register, ...] = ()  # for those that come before any other argument

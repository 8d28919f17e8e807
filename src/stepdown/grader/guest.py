"""Put a test's values into a process, and read values of the same shape back out of it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from stepdown.engine.process import Process
from stepdown.engine.stops import Fault
from stepdown.engine.system import System
from stepdown.grader.layout import Layout
from stepdown.grader.stage import Stage
from stepdown.grader.values import Address, Block, Number, Place, Pointer, Real, Space, Text, Value
from stepdown.isa.architecture import View
from stepdown.isa.values import Register
from stepdown.source.diagnostics import BuildError, error

GAP = 16  # units left between two pieces of data, so that a small overrun of one does not change the next
MAX_EXTRA_TEXT = 1000  # read of a string that is longer than expected


class Guest:
    """The test's own data goes in the middle of the largest free stretch, far from heap and stack.

    `seen` lists the memory that has been read back. Methods raise `BuildError` for a missing label.
    """

    def __init__(self, stage: Stage, process: Process[System]) -> None:
        self.stage, self.process = stage, process
        self.layout = Layout(stage.built.machine)
        self.data: dict[str, range] = {}
        self.seen: list[range] = []
        self.used = range(0)
        self._free_end = 0

    # Places

    def register(self, name: str) -> Register:
        register = self.process.architecture.register(name)
        assert register, "the spec was checked"
        return register

    def view(self, name: str) -> View:
        return next(each for each in self.process.architecture.views if each.name == name)

    def address(self, place: Place) -> int:
        if place.kind == "indirect":
            base = self.process[self.register(place.name)]
        else:
            base = self._label(place.name) if place.kind == "label" else 0
        return (base + place.offset) & self.process.address_mask

    def _label(self, name: str) -> int:
        return self.data[name].start if name in self.data else self.stage.address(name)

    def _parts(self, register: Register, bits: int) -> Sequence[Register]:
        """A wide value goes on into the next register, low half first."""
        count = max(1, bits // register.width) if register.group == "float" else 1
        return self.process.architecture.registers[register.slot : register.slot + count]

    # Writing

    def define(self, data: Sequence[tuple[str, Value]]) -> None:
        """Each piece may hold the address of any other."""
        self.data |= {name: self._allocate(self.layout.size(value)) for name, value in data}
        for name, value in data:
            self._store(self.data[name].start, value)

    def assign(self, place: Place, value: Value) -> None:
        process = self.process
        if place.is_bare_label and place.name not in self.data:
            self.stage.require_room(self.stage.label(place.name), self.layout.size(value))
        if place.is_memory:
            self._store(self.address(place), value)
        elif place.kind == "pc":
            process.go_to(self.word(value))
        elif place.kind == "view":
            self.view(place.name).write(process.registers, self.word(value))
        else:
            bits = self.word(value)
            for register in self._parts(self.register(place.name), self.layout.bits(value)):
                process[register], bits = bits, bits >> register.width

    def word(self, value: Value) -> int:
        """The bits of a value that is not laid out in place. A pointer's target is made now."""
        match value:
            case Number(number):
                return number % (1 << self.layout.bits(value))
            case Real(number):
                traits = self.process.program.space.traits
                return self.stage.built.machine.float_bits(number, self.layout.bits(value), traits)
            case Address(label, offset):
                return (self._label(label) + offset) & self.process.address_mask
        assert isinstance(value, Pointer)
        self._store(start := self._allocate(self.layout.size(value.target)).start, value.target)
        return start

    def _store(self, address: int, value: Value) -> None:
        process = self.process
        if address + self.layout.size(value) > process.address_mask + 1:
            raise BuildError(error("no-room", "the test's data would run past the end of memory"))
        if isinstance(value, Block):
            for offset, item in self.layout.parts(value):
                self._store(address + offset, item)
        elif isinstance(value, Text):
            unit, codes = process.architecture.unit_bytes, value.data + b"\0" * value.is_ended
            process.memory.poke(address, b"".join(each.to_bytes(unit, process.byte_order) for each in codes))
        elif not isinstance(value, Space):
            process.poke(address, self.layout.bits(value), self.word(value))

    def _allocate(self, size: int) -> range:
        if not self.used:
            free = max(self.stage.gaps(self.process.memory.regions), key=len, default=range(0))
            middle = (free.start + free.stop) // 2 // GAP * GAP
            self.used, self._free_end = range(middle, middle), free.stop
        start = self.used.stop + GAP + -self.used.stop % GAP
        if start + size > self._free_end:
            raise BuildError(
                error("no-room", "the program leaves too little free memory for the test's data")
            )
        self.used = range(self.used.start, start + size)
        return range(start, start + size)

    # Reading

    def observe(self, place: Place, shape: Value) -> Value:
        """What the place holds, read as if it were a value like `shape`."""
        process = self.process
        if place.is_memory:
            return self.load(self.address(place), shape)
        if place.kind == "pc":
            return self.interpret(process.pc, shape)
        if place.kind == "view":
            return self.interpret(self.view(place.name).read(process.registers), shape)
        parts = self._parts(self.register(place.name), self.layout.bits(shape))
        return self.interpret(sum(process[each] << n * each.width for n, each in enumerate(parts)), shape)

    def load(self, address: int, shape: Value) -> Value:
        if isinstance(shape, Block):
            return Block(
                tuple(self.load(address + offset, item) for offset, item in self.layout.parts(shape))
            )
        if isinstance(shape, Space):
            self.seen.append(range(address, address + shape.units))
            return shape
        value = self._text(address, shape) if isinstance(shape, Text) else None
        self.seen.append(range(address, address + self.layout.size(value or shape)))
        return value or self.interpret(self.process.peek(address, self.layout.bits(shape)), shape)

    def interpret(self, bits: int, shape: Value) -> Value:
        """A number is signed unless `shape` shows that it is meant not to be."""
        width = self.layout.bits(shape)
        bits %= 1 << width
        if isinstance(shape, Real):
            traits = self.process.program.space.traits
            return shape._replace(value=self.stage.built.machine.float_value(bits, width, traits))
        if isinstance(shape, Number):
            is_signed = shape.value < 1 << width - 1
            return shape._replace(value=bits - (is_signed * bits >> width - 1 << width))
        if isinstance(shape, Pointer) and bits and self._is_readable(bits, self.layout.size(shape.target)):
            return Pointer(self.load(bits, shape.target))
        if isinstance(shape, Address) and shape.label and self.word(shape) == bits:
            return shape
        named = (Address(name, bits - room.start) for name, room in self.data.items() if bits in room)
        return next(named, Number(bits))

    def rounded(self, value: Real) -> float:
        """The nearest that the machine can hold."""
        held = self.interpret(self.word(value), value)
        return held.value if isinstance(held, Real) else math.nan

    def _is_readable(self, address: int, size: int) -> bool:
        try:
            return not self.process.memory.admit("load", address, max(1, size)).is_device
        except Fault:
            return False

    def _text(self, address: int, shape: Text) -> Text:
        process, unit = self.process, self.process.architecture.unit_bytes
        raw = process.memory.peek(address, len(shape.data) + MAX_EXTRA_TEXT * shape.is_ended)
        codes = [int.from_bytes(raw[at : at + unit], process.byte_order) for at in range(0, len(raw), unit)]
        data = bytes(min(each, 0xFF) for each in codes)
        end = data.find(0, shape.data.rfind(0) + 1) if shape.is_ended else -1
        return Text(data, is_ended=False) if end < 0 else Text(data[:end])

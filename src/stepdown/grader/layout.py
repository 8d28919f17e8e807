"""How large a test's values are on a machine, and where the parts of a block go."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.grader.values import Block, Number, Real, Space, Text, Value
from stepdown.machines.machine import Machine

SINGLE_BITS = 32


class Layout:
    """Sizes count address units. Where instructions are aligned, so is each number, as in a C structure."""

    def __init__(self, machine: Machine) -> None:
        self._architecture = machine.architecture
        self._unit_bits = 8 * machine.architecture.unit_bytes

    def bits(self, scalar: Value) -> int:
        if isinstance(scalar, Real) and not scalar.bits:
            floats = (each.width for each in self._architecture.registers if each.group == "float")
            return next(floats, SINGLE_BITS)
        stated = scalar.bits if isinstance(scalar, Number | Real) else 0
        return max(stated, self._unit_bits) if stated else self._architecture.word_bits

    def size(self, value: Value) -> int:
        match value:
            case Text(data, is_ended):
                return len(data) + is_ended
            case Space(units):
                return units
            case Block():
                return max((offset + self.size(item) for offset, item in self.parts(value)), default=0)
        return self.bits(value) // self._unit_bits

    def parts(self, block: Block) -> Iterator[tuple[int, Value]]:
        offset = 0
        for item in block.items:
            offset += -offset % self._alignment(item)
            yield offset, item
            offset += self.size(item)

    def _alignment(self, value: Value) -> int:
        if self._architecture.instruction_align == 1 or isinstance(value, Text | Space):
            return 1
        if isinstance(value, Block):
            return max(map(self._alignment, value.items), default=1)
        return self.size(value)

"""The empty table, and the operand type that each field name stands for."""

from __future__ import annotations

from functools import partial

from stepdown.isa.operands import Bank, Immediate, Operand, Relative, Selector
from stepdown.isa.table import InstructionSet
from stepdown.isa.values import Value
from stepdown.machines.mips.registers import CONDITIONS, FLOATS, GENERAL

HARDWARE = "hardware"
"""The trait of code written for a real processor. Other code gets what SPIM and MARS do instead.

There, `mul` also writes HI and LO, dividing by zero leaves them alone, `cvt.w` always truncates,
and the NaN that arithmetic makes is Java's.
"""


class InRegion(Relative):
    """A jump's target: a word in the same 256 MiB as the next instruction."""

    def target(self, number: int, next_address: int) -> int:
        return next_address & 0xF000_0000 | number << 2

    def value(self, number: Value, next_address: Value) -> Value:
        return next_address & 0xF000_0000 | number << 2


class BitSpan(Selector):
    """Ten bits, written `position, size`. Their upper five hold `ext`'s size or `ins`'s end, less one."""

    def __init__(self, *, holds_end: bool) -> None:
        super().__init__()
        self.holds_end = holds_end

    def encode(self, position: int, size: int) -> int:
        return (size - 1 + position * self.holds_end) << 5 | position

    def decode(self, number: int) -> tuple[int, int]:
        last, position = divmod(number, 32)
        return position, last + 1 - position * self.holds_end

    def allows(self, number: int) -> bool:
        position, size = self.decode(number)
        return 0 < size <= 32 - position

    def show(self, number: int, next_address: int) -> str:
        return "{}, {}".format(*self.decode(number))


REGISTER = Bank(GENERAL)
SINGLE = Bank(FLOATS)
PAIR = Bank(FLOATS)  # SPIM lets a pair start at an odd register, so the decoder does too
CONDITION = Bank(CONDITIONS)
NUMBERED_REGISTER = Selector([f"${number}" for number in range(32)])
NUMBER = Selector()

INSTRUCTIONS = InstructionSet(
    {
        **dict.fromkeys(("rs", "rt", "rd", "base", "index"), REGISTER),
        **dict.fromkeys(("fs", "ft", "fd", "fr"), SINGLE),
        **dict.fromkeys(("imm", "offset", "shamt"), Immediate(32)),
        **dict.fromkeys(("code", "subcode", "hint", "sel"), NUMBER),
        "uimm": Immediate(32, "0x{:x}"),
        "label": Relative(32, "0x{:08x}", scale=4),
        "target": InRegion(32, "0x{:08x}", scale=4),
        "cc": CONDITION,
        "control": NUMBERED_REGISTER,
    }
)


def add_row(
    syntax: str, pattern: str, meaning: partial[None], group: str, summary: str, **operands: Operand
) -> None:
    """Add one of a family of rows that share a meaning."""
    meaning.__doc__ = summary
    INSTRUCTIONS.add(syntax, pattern, meaning, group, **operands)

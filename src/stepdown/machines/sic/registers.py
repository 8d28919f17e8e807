"""The registers of SIC and SIC/XE, and the status word that is pieced together from hidden ones.

A comparison stores only the difference of its operands, so compare-then-jump is a subtraction and
a sign test. The two bits of the condition code are worked out when someone looks at SW.
"""

from __future__ import annotations

from collections.abc import MutableSequence, Sequence

from stepdown.isa.values import Register

WORD_BITS = 24
WORD_MASK = (1 << WORD_BITS) - 1
SIC_MEMORY, XE_MEMORY = 1 << 15, 1 << 20

RETURN_TO_SYSTEM = 0xFFFFFF
"""What L holds at the start. No memory is there, and a jump to it ends the program."""

A = Register("A", 0, 24)
X = Register("X", 1, 24)
L = Register("L", 2, 24)
DIFFERENCE = Register("difference", 3, 32, "status", is_hidden=True)
STATUS = Register("status", 4, 24, "status", is_hidden=True)  # SW without CC

# The device numbers that reach the console without leaving fast code, or NO_DEVICE.
CONSOLE_IN = Register("console input", 5, 16, "device", is_hidden=True)
CONSOLE_OUT = Register("console output", 6, 16, "device", is_hidden=True)
NO_DEVICE = 0x100
IS_DIRECT = Register("direct", 7, 1, "device", is_hidden=True)  # supervisor mode, and no device is ever busy

B = Register("B", 8, 24)
S = Register("S", 9, 24)
T = Register("T", 10, 24)
F = Register("F", 11, 48, "float")
F_TAIL = Register("float tail", 12, 16, "float", is_hidden=True)  # SicTools' F is a whole double

SIC_REGISTERS = (A, X, L, DIFFERENCE, STATUS, CONSOLE_IN, CONSOLE_OUT, IS_DIRECT)
XE_REGISTERS = (*SIC_REGISTERS, B, S, T, F, F_TAIL)

# Format 2 can name these two, though neither has a slot.
PC, SW = Register("PC", -1, 24), Register("SW", -2, 24)
NUMBERED = (A, X, L, B, S, T, F, None, PC, SW)

# SW, from the left: MODE, IDLE, ID:4, CC:2, MASK:4, unused:4, ICODE:8.
SUPERVISOR, IDLE = 0x800000, 0x400000
ID_SHIFT, CC_SHIFT = 18, 16
ICODE = 0xFF

EQUAL, LESS, GREATER = range(3)
CONDITIONS = ("=", "<", ">")


def condition(registers: Sequence[int]) -> int:
    difference = registers[DIFFERENCE.slot]
    return LESS if difference >> 31 else GREATER if difference else EQUAL


def set_condition(registers: MutableSequence[int], code: int) -> None:
    registers[DIFFERENCE.slot] = 0xFFFF_FFFF if code & LESS else 1 if code & GREATER else 0


def status_word(registers: Sequence[int]) -> int:
    return registers[STATUS.slot] | condition(registers) << CC_SHIFT


def set_status_word(registers: MutableSequence[int], word: int) -> None:
    registers[STATUS.slot] = word & WORD_MASK & ~(3 << CC_SHIFT)
    set_condition(registers, word >> CC_SHIFT)

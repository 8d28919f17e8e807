"""How native functions are called, and what they share with Python.

Every function has one signature, `(base, pc, budget) -> (pc, budget)`, and switches on `pc` to find
its entry. A guest call is a host call that must come back with the expected `pc`; anything else is
passed up until a frame does expect it, or the dispatcher is reached. So host frames are only a
cache of the guest's stack, and can be dropped at any time. Between functions the guest's registers
are in the control block.

To leave for Python, a function sets a reason above the 32 bits of `pc`, and above that how much of
the budget it had paid in advance but did not use.
"""

from __future__ import annotations

from itertools import accumulate

from stepdown.engine.arena import CONTROL_BYTES, Plan
from stepdown.isa.architecture import Architecture
from stepdown.isa.cpu import ByteOrder
from stepdown.isa.values import Register
from stepdown.tuples import NamedTuple

RESULT = "{i64, i64}"
CONVENTION = "preserve_nonecc"  # nothing is live across a guest call, so nothing needs saving
REASON_SHIFT, REFUND_SHIFT = 32, 40

NO_CODE, SPENT, CAREFUL, OUTSIDE_WINDOW, BAD_GUESS = range(1, 6)

# The control block, in bytes from the base.
INPUT_BYTES = 2048
INPUT = -CONTROL_BYTES
WORDS = INPUT + INPUT_BYTES + 8
OUTPUT_USED, OUTPUT_ROOM, ERRORS_END, ERRORS_ROOM, INPUT_USED, INPUT_SIZE = range(WORDS, WORDS + 48, 8)
CAME_FROM, BUDGET, STACK_LIMIT, WORDS_END = range(WORDS + 48, WORDS + 80, 8)

STACK_BYTES = 256 << 10  # with the largest frame, well inside the 512 KiB of a macOS thread
TABLE_BITS = 22

UNLIKELY, LIKELY = "!prof !0", "!prof !1"
METADATA = '!0 = !{!"branch_weights", i32 1, i32 1000000}\n!1 = !{!"branch_weights", i32 1000000, i32 1}'


class Target(NamedTuple):
    """What generated code is specialised to. `table` is the host address of the table of functions."""

    architecture: Architecture
    byte_order: ByteOrder
    plan: Plan
    window: tuple[int, int]
    table: int

    @property
    def align_bits(self) -> int:
        return self.architecture.instruction_align.bit_length() - 1

    def table_index(self, address: int) -> int:
        """Addresses that share a slot do no harm: a function that lacks the entry says so."""
        return (address >> self.align_bits) & ((1 << TABLE_BITS) - 1)


def cell_bits(width: int) -> int:
    """A register's room in the control block. It is read and written whole, or the host would stall."""
    return 64 if width > 32 else 32


def register_places(registers: tuple[Register, ...]) -> list[int]:
    """They go downward from the base, and tightly, so that most get the host's shortest addressing form."""
    return [*accumulate(-cell_bits(register.width) // 8 for register in registers)]


def exit_code(reason: int, address: int, refund: int) -> int:
    return refund << REFUND_SHIFT | reason << REASON_SHIFT | address

"""Where the tools keep their state: in the process's side words, which native code can reach.

Each *cell* of guest memory has one side word in each of two planes. A cell is a word on a machine that
aligns its words, and otherwise one address. A small memory is shadowed whole. Of a large one we shadow
the start of the data and the top of the stack; the rest reads as zero, which means "nothing is known".
"""

from __future__ import annotations

import struct
from collections.abc import Iterator

from stepdown.engine.calls import CALL_WORDS
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.isa.architecture import Architecture
from stepdown.isa.effects import side_word
from stepdown.isa.values import Register, Value, constant, select
from stepdown.objects.space import AddressSpace
from stepdown.tuples import NamedTuple

Run = Process[System]

MAX_COUNTERS, MAX_MUTES, MAX_REGISTERS = 3 << 17, 1 << 16, 1 << 10
FRAME_WORDS, MAX_FRAMES = 72, 7000
CACHED_BLOCKS, LOGGED_BLOCKS = 1 << 19, 1 << 12
DATA_CELLS, STACK_CELLS = 2 << 20, 1 << 18
MARGIN = 64  # spare cells round a window, so that a run of cells needs only one test
_PLANE = DATA_CELLS + STACK_CELLS + 4 * MARGIN
NOWHERE_TO_READ, NOWHERE_TO_WRITE = 0, MARGIN

COUNTERS = CALL_WORDS  # a profile's
IN_USE = COUNTERS + MAX_COUNTERS  # whether a checker has left anything in the words that follow
FIRST_RETURN = IN_USE + 1  # where the main program returns to
LAST_CALL = IN_USE + 2  # where the last call that has finished returned to
LAST_USER_CALL = IN_USE + 3  # where the user's code last made one
REQUEST = IN_USE + 4  # four words, for the allocator's call that is under way
WRITERS = REQUEST + 4  # for each register, one more than the address of its last write
MAKERS = WRITERS + MAX_REGISTERS  # the frame and address of the last write that did not also read it
MUTES = MAKERS + MAX_REGISTERS
BLOCK_CACHE = MUTES + MAX_MUTES
FRAMES = BLOCK_CACHE + CACHED_BLOCKS
UNSET = FRAMES + FRAME_WORDS * (MAX_FRAMES + 1)
BOUNDS = UNSET + _PLANE
BLOCK_LOG = BOUNDS + _PLANE


def word_at(index: int) -> Value:
    return side_word(constant(index, 32))


def fill(process: Run, first: int, count: int, word: int) -> None:
    process.memory.arena.side_bytes[8 * first : 8 * (first + count)] = struct.pack("Q", word) * count


class Window(NamedTuple):
    start: int
    end: int
    first_cell: int


class Piece(NamedTuple):
    """The `width` bits of an access from bit `low` on, which lie in a cell from bit `shift` on."""

    cell: Value
    low: int
    width: int
    shift: Value


class Cells:
    """`stack` is the stack's window, if it has one to itself."""

    def __init__(self, architecture: Architecture, space: AddressSpace, pointer: Register | None) -> None:
        is_aligned = architecture.instruction_align == architecture.word_units
        self.units = units = architecture.word_units if is_aligned and architecture.page_bits else 1
        self.unit_bits = 8 * architecture.unit_bytes
        self.bits = units * self.unit_bits
        self._is_big_endian = space.image.byte_order == "big"
        writable = [each for each in space.regions if "w" in each.permissions]
        end = max((each.end for each in writable), default=0)
        self._is_whole = end <= DATA_CELLS * units
        start = 0 if self._is_whole else min(each.start for each in writable) // units * units
        data = Window(start, min(end, start + DATA_CELLS * units), 2 * MARGIN)
        top = space.registers.get(pointer, 0) if pointer else 0
        top = max((each.end for each in writable if each.start <= top < each.end), default=0)
        bottom = top - STACK_CELLS * units
        self.stack = Window(bottom, top, DATA_CELLS + 3 * MARGIN) if bottom >= data.end else None
        self._windows = [data, self.stack] if self.stack else [data]

    def cell(self, address: Value, *, writing: bool = False) -> Value:
        address, shift = address.zext(32), self.units.bit_length() - 1
        cell = constant(NOWHERE_TO_WRITE if writing else NOWHERE_TO_READ, 32)
        for start, end, first in self._windows:
            inside = (address - start >> shift) + first
            cell = inside if self._is_whole else select((address - start).ltu(end - start), inside, cell)
        return cell

    def pieces(self, address: Value, width: int, *, writing: bool = False) -> list[Piece]:
        first = self.cell(address, writing=writing)
        if width < self.bits:
            offset = address.zext(32) & (self.units - 1)
            offset = offset ^ (self.units - width // self.unit_bits) if self._is_big_endian else offset
            return [Piece(first, 0, width, offset * self.unit_bits)]
        lows = range(0, width, self.bits)[:: -1 if self._is_big_endian else 1]
        return [Piece(first + index, low, self.bits, constant(0, 32)) for index, low in enumerate(lows)]

    def fill(self, process: Run, plane: int, start: int, end: int, word: int) -> None:
        """Set every cell that these addresses touch."""
        for first, count in self._runs(start, end):
            fill(process, plane + first, count, word)

    def clear(self, process: Run) -> None:
        for plane in (UNSET, BOUNDS):
            self.fill(process, plane, 0, 1 << 32, 0)

    def round_up(self, address: int) -> int:
        return address + -address % self.units

    def _runs(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for window in self._windows:
            low, high = max(start, window.start) - window.start, min(end, window.end) - window.start
            if low < high:
                yield window.first_cell + low // self.units, -(-high // self.units) - low // self.units

"""What memory is known to hold at one point, so that a load can be spared and a store found useless."""

from __future__ import annotations

from typing import TypeVar

from stepdown.compiler.ir import Instruction, Operand
from stepdown.compiler.optimiser.aliases import MAX_LOCATIONS, Footprint, Location, Memory

Entry = TypeVar("Entry")


class Contents:
    """Starts a block with what holds after all of `sources`. Only the latest few places are kept."""

    def __init__(self, memory: Memory, sources: list[Contents | None]) -> None:
        self.memory = memory
        first, *others = [each.values if each else {} for each in sources] or [{}]
        self.values: dict[Location, Operand] = {
            place: value for place, value in first.items() if all(each.get(place) == value for each in others)
        }
        self.unread: dict[Location, Instruction] = {}  # this block's stores that nothing has seen

    def load(self, place: Location, value: Operand | None) -> None:
        """A volatile load has no `value` that can be used again."""
        self.unread = self._apart_from({place}, self.unread)
        if value:
            _note(self.values, place, value)

    def store(self, place: Location, store: Instruction) -> Instruction | None:
        """Gives the earlier store that this one makes useless, if any."""
        if store.is_volatile:
            self.disturb({place})  # it may tell a device or a handler to look
            return None
        useless = self.unread.get(place)
        self.values = self._apart_from({place}, self.values)
        _note(self.values, place, store.operands[1])
        _note(self.unread, place, store)
        return useless

    def disturb(self, written: Footprint) -> None:
        """Something, such as a call, may read anything and write these."""
        self.values = self._apart_from(written, self.values)
        self.unread = {}

    def _apart_from(self, footprint: Footprint, table: dict[Location, Entry]) -> dict[Location, Entry]:
        return {place: each for place, each in table.items() if not self.memory.touches(footprint, place)}


def _note(table: dict[Location, Entry], place: Location, entry: Entry) -> None:
    if len(table) >= MAX_LOCATIONS:
        del table[next(iter(table))]
    table[place] = entry

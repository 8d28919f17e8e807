"""The accounts of `mmap`. Blocks are given out from the top of the heap's range downward."""

from __future__ import annotations

from bisect import bisect_left


class Mappings:
    """`floor` is where the lowest block starts. `gaps` are the free ranges above it, ascending."""

    def __init__(self, top: int) -> None:
        self.floor = top
        self.blocks: dict[int, int] = {}  # each one's start and end
        self.gaps: list[tuple[int, int]] = []
        self._widest = 0  # no gap is wider

    def copy(self) -> Mappings:
        twin = Mappings(self.floor)
        twin.blocks, twin.gaps, twin._widest = dict(self.blocks), list(self.gaps), self._widest
        return twin

    def is_free(self, address: int) -> bool:
        index = bisect_left(self.gaps, (address + 1,))
        return address < self.floor or (index > 0 and address < self.gaps[index - 1][1])

    def take(self, size: int, lowest: int) -> int | None:
        """The start of a new block, in the highest room there is; None if that is below `lowest`."""
        for index in reversed(range(len(self.gaps) if size <= self._widest else 0)):
            start, end = self.gaps[index]
            if end - start >= size:
                self.gaps[index : index + 1] = [(start, end - size)] * (end - start > size)
                break
        else:
            self._widest, end = min(self._widest, size - 1), self.floor
            if end - size < lowest:
                return None
            self.floor -= size
        self.blocks[end - size] = end
        return end - size

    def give_back(self, start: int) -> None:
        end, gaps = self.blocks.pop(start), self.gaps
        index = bisect_left(gaps, (start,))
        if index < len(gaps) and gaps[index][0] == end:
            end = gaps.pop(index)[1]
        if index and gaps[index - 1][1] == start:
            index -= 1
            start = gaps.pop(index)[0]
        if start == self.floor:
            self.floor = end
        else:
            gaps.insert(index, (start, end))
            self._widest = max(self._widest, end - start)

"""Snapshots of a run, thinned so that they lie closest together around the present."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter

from stepdown.engine.process import Snapshot

MAX_CHECKPOINTS = 1000
MAX_BYTES = 192 << 20
ENTRY_BYTES = 40  # for each chunk in a snapshot's table


class Checkpoints:
    """The first snapshot and those that hold `edits` cannot be made again, so they are never dropped."""

    def __init__(self, first: Snapshot) -> None:
        self.edits: list[int] = []
        self.size = 0  # in bytes
        self._snapshots: list[Snapshot] = []
        self._users: Counter[int] = Counter()  # of each chunk, by identity: snapshots share them
        self.add(first)

    def __len__(self) -> int:
        return len(self._snapshots)

    def _after(self, step: int) -> int:
        return bisect_right(self._snapshots, step, key=lambda snapshot: snapshot.steps)

    def before(self, step: int) -> Snapshot:
        """The latest at or before this step."""
        return self._snapshots[self._after(step) - 1]

    def next_edit(self, step: int) -> int | None:
        index = bisect_right(self.edits, step)
        return self.edits[index] if index < len(self.edits) else None

    def add(self, snapshot: Snapshot) -> None:
        index = self._after(snapshot.steps)
        if index and self._snapshots[index - 1].steps == snapshot.steps:
            return
        self._snapshots.insert(index, snapshot)
        self._count(snapshot, 1)
        while (len(self) > MAX_CHECKPOINTS or self.size > MAX_BYTES) and self._thin(snapshot.steps):
            pass

    def edit(self, snapshot: Snapshot) -> None:
        """This replaces all that was known from its step on."""
        while self._snapshots and self._snapshots[-1].steps >= snapshot.steps:
            self._count(self._snapshots.pop(), -1)
        self.edits[bisect_right(self.edits, snapshot.steps - 1) :] = [snapshot.steps]
        self.add(snapshot)

    def _thin(self, present: int) -> bool:
        """Drop the one whose loss leaves the smallest gap for its distance from the present."""
        steps, kept = [each.steps for each in self._snapshots], {present, *self.edits}
        spare = [index for index in range(1, len(steps) - 1) if steps[index] not in kept]
        if spare:
            index = min(spare, key=lambda at: (steps[at + 1] - steps[at - 1]) / abs(steps[at] - present))
            self._count(self._snapshots.pop(index), -1)
        return bool(spare)

    def _count(self, snapshot: Snapshot, change: int) -> None:
        chunks, users = snapshot.memory.chunks, self._users
        self.size += change * (len(snapshot.side_words) + ENTRY_BYTES * len(chunks))
        for chunk in chunks.values():
            if not users[id(chunk)]:
                self.size += len(chunk)
            users[id(chunk)] += change
            if not users[id(chunk)]:
                self.size -= len(chunk)
                del users[id(chunk)]

"""Notices optimised code whose bets keep losing, since each loss costs a trip to Python.

There are two bets, each with its own reason for leaving: that a load is in the window, and that a
widened or hoisted check will pass.
"""

from __future__ import annotations

from collections import Counter

from stepdown.engine.native.abi import BAD_GUESS, OUTSIDE_WINDOW
from stepdown.engine.native.graph import Graph
from stepdown.engine.native.profile import Profile

PATIENCE = 200  # failures of one check before its code is compiled again without that bet


class Misses:
    """The guest's thread calls `note`, and the optimiser's calls the rest."""

    def __init__(self, profile: Profile) -> None:
        self._runs = profile.runs
        self._counts: Counter[tuple[int, int]] = Counter()
        self._bytes_written = 0
        self._losers: dict[int, set[int]] = {OUTSIDE_WINDOW: set(), BAD_GUESS: set()}
        self._news: list[int] = []

    def note(self, reason: int, address: int, bytes_written: int) -> bool:
        """True if that was one too many. While the guest takes up fresh memory, any check would fail."""
        self._counts[reason, address] += bytes_written == self._bytes_written
        self._bytes_written = bytes_written
        if self._counts[reason, address] < PATIENCE:
            return False
        del self._counts[reason, address]
        holders = {run.address for run in self._runs.values() if run.address <= address <= run.last.address}
        fresh = holders - self._losers[reason]
        self._losers[reason] |= fresh
        self._news += fresh
        return bool(fresh)

    def take_news(self) -> set[int]:
        """The runs that have been given up on since this was last asked."""
        return {self._news.pop() for _ in range(len(self._news))}

    def allows(self, reason: int, graph: Graph) -> bool:
        return self._losers[reason].isdisjoint(graph.addresses)

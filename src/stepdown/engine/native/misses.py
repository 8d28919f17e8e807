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
    """The guest's thread calls `note`, and the optimiser's calls `allows`."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._counts: Counter[tuple[int, int]] = Counter()
        self._bytes_written = 0
        self._losers: dict[int, set[int]] = {OUTSIDE_WINDOW: set(), BAD_GUESS: set()}

    def note(self, reason: int, address: int, bytes_written: int) -> set[int]:
        """The runs to give up on, if any. While the guest takes up fresh memory, any check would fail."""
        self._counts[reason, address] += bytes_written == self._bytes_written
        self._bytes_written = bytes_written
        if self._counts[reason, address] < PATIENCE:
            return set()
        del self._counts[reason, address]
        fresh = self._profile.holders(address) - self._losers[reason]
        self._losers[reason] |= fresh
        return fresh

    def allows(self, reason: int, graph: Graph) -> bool:
        return self._losers[reason].isdisjoint(graph.addresses)

"""Decides when a region has earned optimising, and has it compiled while the guest runs on."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable

from stepdown.engine.native.graph import Graph
from stepdown.engine.native.profile import Profile
from stepdown.engine.native.regions import Regions
from stepdown.engine.tiering import Policy

WINDOW_MISSES = 500  # exits by one load before its region is compiled to use the page flags instead
BATCH_STEPS = 600  # a larger batch would keep LLVM from code that turns hot meanwhile


class Optimiser:
    """`install` compiles graphs and enters them in the table. It is called on another thread."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._thread: threading.Thread | None = None
        self._last: dict[int, int] = {}  # counts at the previous look
        self._covered: dict[int, int] = {}  # counts when the run was last optimised
        self._rounds: Counter[int] = Counter()
        self._window_misses: Counter[int] = Counter()
        self._misses_window: set[int] = set()
        self._urgent: list[int] = []
        self._latest: set[int] = set()
        self._made = 0

    @property
    def is_busy(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def note_window_miss(self, address: int) -> None:
        self._window_misses[address] += 1
        if self._window_misses[address] == WINDOW_MISSES:
            runs = self._profile.runs.values()
            holders = [run.address for run in runs if run.address <= address <= run.last.address]
            self._misses_window.update(holders)
            self._urgent += holders

    def look(self, policy: Policy, install: Callable[[list[Graph]], None]) -> bool:
        """Start on the hottest region that has earned it. True if one is under way."""
        if self.is_busy:
            return True
        runs, counts = self._profile.runs, self._profile.counts()
        recent = {
            address: (count - self._last.get(address, 0)) * runs[address].steps
            for address, count in counts.items()
        }
        self._last = counts
        if self._latest:  # what ran there while it was being compiled says nothing about the result
            self._covered.update({address: counts[address] for address in self._latest})
            self._latest = set()
        seeds = [
            address for address, work in recent.items() if work and self._fresh(address) >= policy.hot_runs
        ]
        if not seeds and not self._urgent:
            return False
        seeds.sort(key=lambda address: -recent[address])
        chosen = self._choose(Regions(self._profile, counts), seeds, recent, policy)
        if chosen and policy.is_eager:
            install(chosen)
        elif chosen:
            self._thread = threading.Thread(target=install, args=(chosen,), name="stepdown-optimiser")
            self._thread.start()
        return bool(chosen)

    def _choose(
        self, regions: Regions, seeds: list[int], recent: dict[int, int], policy: Policy
    ) -> list[Graph]:
        """The hottest region that has earned it, and others that are nearly as hot, up to one batch."""
        graphs: list[Graph] = []
        urgent, self._urgent = self._urgent, []
        tried: set[int] = set()
        size = floor = 0
        for seed in urgent + seeds:
            if size >= BATCH_STEPS or (recent[seed] < floor and seed not in urgent):
                break
            members = set() if seed in tried else regions.around(seed)
            tried |= members
            if members and (seed in urgent or self._has_earned(members, policy)):
                self._made += 1
                graphs.append(graph := regions.graph(f"hot_{self._made}", members))
                graph.uses_window = not any(node.run.address in self._misses_window for node in graph.nodes)
                size += sum(node.run.steps for node in graph.nodes)
                floor = floor or recent[seed] // 4
                self._rounds.update(members)
                self._latest |= members
        return graphs

    def _fresh(self, address: int) -> int:
        return self._last[address] - self._covered.get(address, 0)

    def _has_earned(self, members: set[int], policy: Policy) -> bool:
        """Optimising the same code again must be earned four times over, each time."""
        runs = self._profile.runs
        work = sum(self._fresh(address) * runs[address].steps for address in members)
        cost = sum(runs[address].steps << 2 * self._rounds[address] for address in members)
        return 2 * work >= cost * policy.hot_runs

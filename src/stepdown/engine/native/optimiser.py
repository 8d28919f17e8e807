"""Decides when a region has earned optimising, and compiles it, all while the guest runs on.

The guest's thread only reports progress. Now and then that starts a second thread, which reads the
counters and optimises the hottest regions one after another until none is left that has earned it.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Set
from time import perf_counter

from stepdown.engine.native.abi import BAD_GUESS, OUTSIDE_WINDOW
from stepdown.engine.native.graph import Graph
from stepdown.engine.native.misses import Misses
from stepdown.engine.native.profile import Profile
from stepdown.engine.native.proofs import place_checks
from stepdown.engine.native.regions import Regions
from stepdown.engine.native.registers import place_registers
from stepdown.engine.tiering import NEVER, Policy
from stepdown.tuples import NamedTuple

Install = Callable[[list[Graph]], None]
"""Compiles graphs and enters them in the table."""

BATCH_STEPS = 150  # small regions share a module, but a larger batch would keep the first one waiting
LONGEST_REST = 1 << 26  # instructions between looks that find nothing
SETTLED_SECONDS = 0.06  # optimised code runs that many in less time than this, and is left longer
NEGLIGIBLE = 200  # quick code is left alone while it runs less than one instruction in this many


class _Optimised(NamedTuple):
    """What it takes to make a function again. `addresses` are its `members` and the runs that it inlined."""

    members: frozenset[int]
    entries: frozenset[int]
    addresses: frozenset[int]


class Optimiser:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._regions = Regions(profile)
        self.next_look = LONGEST_REST  # in the steps that have been reported; never, while one is under way
        self.steps = self._looked_at = 0
        self._settled_until = 0.0
        self._covered: dict[int, int] = {}  # counts when the run was last optimised
        self._rounds: Counter[int] = Counter()
        self._misses = Misses(profile)
        self._installed: dict[int, _Optimised] = {}  # by entry
        self._outdated: list[int] = []
        self._made = 0

    def note_progress(self, steps: int, policy: Policy, install: Install) -> None:
        self.steps += steps
        if self.steps >= self.next_look and perf_counter() < self._settled_until:
            self.next_look += LONGEST_REST
        elif self.steps >= self.next_look:
            self.next_look = NEVER
            if policy.is_eager:
                self._work(policy, install)
            else:
                threading.Thread(None, self._work, "stepdown-optimiser", (policy, install)).start()

    def note_new_code(self, policy: Policy) -> None:
        self._look_within(self._shortest_rest(policy))

    def note_miss(self, reason: int, address: int, bytes_written: int) -> None:
        self.note_outdated(self._misses.note(reason, address, bytes_written))

    def note_outdated(self, runs: Set[int]) -> None:
        """Have each function that holds one of these runs made again."""
        if runs:
            self._outdated += runs
            self._look_within(0)

    def _look_within(self, steps: int) -> None:
        if self.next_look != NEVER:  # else it is the other thread's to set
            self._settled_until = 0.0
            self.next_look = min(self.next_look, self.steps + steps)

    def _work(self, policy: Policy, install: Install) -> None:
        rest = min(LONGEST_REST, (self.steps - self._looked_at) * 3 // 2)
        while True:
            self._redo_outdated(install)
            graphs, members = self._choose(policy)
            if not graphs:
                break
            install(graphs)
            # What ran there while it was being compiled says nothing about the result.
            self._covered.update({address: self._profile.count(address) for address in members})
            self._rounds.update(members)
            rest = 0
        self._settled_until = perf_counter() + SETTLED_SECONDS * (rest == LONGEST_REST)
        self.next_look = self.steps + max(rest, self._shortest_rest(policy))

    def _redo_outdated(self, install: Install) -> None:
        if runs := {self._outdated.pop() for _ in range(len(self._outdated))}:
            self._regions.refresh()
            for old in {each for each in self._installed.values() if not runs.isdisjoint(each.addresses)}:
                entries = {address for address in old.entries if self._installed[address] is old}
                install([self._graph(old.members, entries)])

    def _shortest_rest(self, policy: Policy) -> int:
        """A look reads every counter, so a larger program is looked at less often."""
        return policy.short_slice + policy.hot_runs * len(self._profile.runs)

    def _choose(self, policy: Policy) -> tuple[list[Graph], set[int]]:
        """One batch of the hottest regions that have earned it, and the runs that are in them."""
        regions, graphs, chosen, tried = self._regions, list[Graph](), set[int](), set[int]()
        batch = max(BATCH_STEPS, len(self._profile.runs) // 4)  # looking takes longer in a large program
        patience = 2 * len(self._profile.runs)  # regions overlap, and a look must not take quadratic time
        for seed in self._seeds(policy):
            members = set() if seed in tried else regions.around(seed)
            tried |= members
            patience -= len(members)
            if members and self._has_earned(members, policy):
                graphs.append(self._graph(members))
                chosen |= members
            if patience < 0 or sum(graph.steps for graph in graphs) >= batch:
                break
        return graphs, chosen

    def _graph(self, members: Set[int], entries: Set[int] = frozenset()) -> Graph:
        self._made += 1
        graph = self._regions.graph(f"hot_{self._made}", members, entries)
        place_registers(graph)
        graph.uses_window = self._misses.allows(OUTSIDE_WINDOW, graph)
        if self._misses.allows(BAD_GUESS, graph):
            place_checks(graph)
        made = _Optimised(
            frozenset(members), frozenset(each.run.address for each in graph.entries), graph.addresses
        )
        self._installed.update(dict.fromkeys(made.entries, made))
        return graph

    def _seeds(self, policy: Policy) -> list[int]:
        """The runs to grow regions from, starting with those that did most since the last look."""
        before, runs = self._regions.counts, self._profile.runs
        self._regions.refresh()
        counts = self._regions.counts
        recent = {
            address: (count - before.get(address, 0)) * runs[address].steps
            for address, count in counts.items() - before.items()
            if count - self._covered.get(address, 0) >= policy.hot_runs
        }
        elapsed, self._looked_at = self.steps - self._looked_at, self.steps
        if sum(recent.values()) * NEGLIGIBLE <= elapsed:
            return []
        return sorted(recent, key=lambda address: (-recent[address], address))

    def _has_earned(self, members: set[int], policy: Policy) -> bool:
        """Optimising the same code again must be earned four times over, each time."""
        runs, counts = self._profile.runs, self._regions.counts
        work = sum((counts[each] - self._covered.get(each, 0)) * runs[each].steps for each in members)
        cost = sum(runs[each].steps << 2 * self._rounds[each] for each in members)
        return 2 * work >= cost * policy.hot_runs

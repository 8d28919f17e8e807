"""Chooses what goes into each native function.

Quick functions are just neighbouring runs. An optimised one grows from the hottest run along jumps,
in both directions, for as long as the code is not much colder, and takes in copies of the small
procedures that it calls. What is left out stays in quick code, and is taken in later if it warms up.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Set

from stepdown.engine.native.graph import Graph, Node, Run, depth_first
from stepdown.engine.native.profile import Profile

QUICK_RUNS, QUICK_STEPS = 24, 200  # quick code searches for its entry, and has large frames
REGION_STEPS = 4000  # an interpreter must fit, as it is slow if split; this takes a second to compile
COLDEST = 2000  # a region takes code down to this many times colder than its seed
INLINE_STEPS, INLINE_TOTAL, INLINE_DEPTH = 64, 250, 2
INLINE_CALL_LENGTH = 200  # a call that runs longer than this hardly notices the cost of calling

Context = tuple[int, ...]
"""The return addresses of the inlined calls that lead to a node."""


def quick_graphs(runs: list[Run]) -> Iterator[Graph]:
    batches: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.address):
        if (
            not batches
            or len(batches[-1]) >= QUICK_RUNS
            or sum(each.steps for each in batches[-1]) >= QUICK_STEPS
        ):
            batches.append([])
        batches[-1].append(run)
    for batch in batches:
        nodes = {run.address: Node(run, f"%n{run.address:x}") for run in batch}
        for node in nodes.values():
            jump = node.run.jump
            node.after = nodes.get(node.run.end)
            if jump and jump.kind == "jump" and jump.target.known in nodes:
                node.targets[jump.target.known] = nodes[jump.target.known]
        yield Graph(f"quick_{batch[0].address:x}", [*nodes.values()], [*nodes.values()], is_optimised=False)


class Regions:
    """The program's flow of control, with the runs and counts as they stood at the last `refresh`."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.runs: dict[int, Run] = {}
        self.counts: dict[int, int] = {}
        self.called: set[int] = set()
        self._targets: dict[int, list[int]] = {}
        self._followers: dict[int, list[int]] = {}
        self._sources: defaultdict[int, set[int]] = defaultdict(set)

    def refresh(self) -> None:
        before, self.counts = self.runs, self.profile.counts()
        self.runs = {address: self.profile.runs[address] for address in self.counts}
        fresh = {address for address, run in self.runs.items() if before.get(address) is not run}
        for address in fresh | self.counts.keys() & self.profile.computed_jumps():
            run = self.runs[address]
            targets = self._targets[address] = self.profile.targets(run)
            kind = run.jump and run.jump.kind
            self.called.update(targets if kind == "call" else ())
            self._followers[address] = targets * (kind == "jump") + [run.end] * run.reaches_end
            for follower in self._followers[address]:
                self._sources[follower].add(address)

    def _onward(self, address: int) -> list[int]:
        """The runs that have followed this one in the same procedure."""
        return [each for each in self._followers[address] if self.counts.get(each)]

    def around(self, seed: int) -> set[int]:
        members: set[int] = set()
        waiting, size, floor = [(0, seed)], 0, self.counts[seed] // COLDEST
        while waiting and size < REGION_STEPS:
            address = heapq.heappop(waiting)[1]
            if address not in members:
                members.add(address)
                size += self.runs[address].steps
                for other in (*self._onward(address), *self._sources[address]):
                    if self.counts[other] > floor:
                        heapq.heappush(waiting, (-self.counts[other], other))
        return members

    def graph(self, name: str, members: Set[int], needed_entries: Set[int]) -> Graph:
        hottest_first = sorted(members, key=lambda address: (-self.counts[address], address))
        nodes = self._nodes(members, hottest_first)
        own = [nodes[address, ()] for address in hottest_first]
        entered = {node.after for node in own if node.makes_call} | {
            node for node in own if node.run.address in needed_entries or self._is_entered(node, members)
        }
        roots = sorted(
            own, key=lambda node: (node.run.address not in self.called, node not in entered, node.run.address)
        )
        entered.update(depth_first(roots)[1])
        entries = [node for node in own if node in entered] or own[:1]
        entries.sort(key=lambda node: node.run.address not in self.called)
        return Graph(name, [*nodes.values()], entries, is_optimised=True)

    def _is_entered(self, node: Node, members: Set[int]) -> bool:
        address = node.run.address
        sources = self._sources[address]
        outside = sum(self.counts[each] for each in sources if each not in members)
        return address in self.called or not sources or outside * 8 > self.counts[address]

    def _nodes(self, members: Set[int], hottest_first: list[int]) -> dict[tuple[int, Context], Node]:
        nodes: dict[tuple[int, Context], Node] = {}
        scopes: dict[Context, Set[int]] = {(): members}
        waiting: list[tuple[Node, Context]] = []
        room, floor = INLINE_TOTAL, self.counts[hottest_first[0]] // 50

        def node_at(address: int, context: Context) -> Node | None:
            if address in scopes[context] and (address, context) not in nodes:
                nodes[address, context] = Node(self.runs[address], f"%n{len(nodes)}")
                waiting.append((nodes[address, context], context))
            return nodes.get((address, context))

        for address in hottest_first:
            node_at(address, ())
        for node, context in waiting:
            run, jump, count = node.run, node.run.jump, self.counts[node.run.address]
            node.after = node_at(run.end, context) if run.reaches_end else None
            node.count = node.passed = count
            if jump is None:
                continue
            targets = dict.fromkeys(self._targets[run.address], context)
            if jump.kind == "call":
                may_inline = (
                    len(targets) == 1 and len(context) < INLINE_DEPTH and node.after and count >= floor
                )
                body = self._small_body(next(iter(targets)), min(room, INLINE_STEPS)) if may_inline else None
                targets = dict.fromkeys(targets if body else (), (*context, run.end))
                if body:
                    scopes[*context, run.end] = body
                    room -= sum(self.runs[address].steps for address in body)
            elif context and jump.target.known is None:
                targets[context[-1]] = context[:-1]
            node.targets = {
                each: found for each, inside in targets.items() if (found := node_at(each, inside))
            }
            self._weigh(node)
        return nodes

    def _weigh(self, node: Node) -> None:
        """Counts stop once code is optimised, so an edge that was never taken may be in use by now."""
        count, taken = self.counts[node.run.address], self.profile.taken(node.run)
        node.weights = {address: self.counts[address] for address in node.targets}
        node.taken = taken or min(count, sum(node.weights.values())) // 64
        node.passed = max(0, count - taken) or (
            min(count, self.counts[node.run.end]) // 64 if node.after else 0
        )

    def _small_body(self, root: int, room: int) -> set[int] | None:
        if not self.counts.get(root):
            return None
        body, waiting, work = {root}, [root], 0
        for address in waiting:
            room -= self.runs[address].steps
            work += self.runs[address].steps * self.counts[address]
            if room < 0:
                return None
            fresh = [each for each in self._onward(address) if each not in body]
            body.update(fresh)
            waiting += dict.fromkeys(fresh)
        return body if work <= INLINE_CALL_LENGTH * self.counts[root] else None

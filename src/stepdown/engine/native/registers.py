"""Where the guest's registers are at each point of a native function.

An optimised function keeps them in SSA values. On entering a node, `held` says which have been read
in and `dirty` which of those must be written back on the way out, as masks by slot. Where paths
meet, the one taken most often decides, and the others load or store to match. So a loop holds just
what it uses, and a quick way through a procedure does not pay for the long ones.

No more are held than the host has room for. LLVM would spill the rest to its stack, and copy them
from there to the control block at every call.
"""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.engine.native import abi
from stepdown.engine.native.graph import Graph, Node
from stepdown.engine.native.text import Pen
from stepdown.isa.values import Register

HOST_REGISTERS = 11  # what x86-64 has left after the base, the budget, its stack and two for scratch
LOOP_SHARE = 8  # a register that stays dirty round a loop costs nothing more, so a minority will do
RARE_EDGE = 8
FORESIGHT = 8  # nodes
ROUNDS = 6  # edges make up any difference, so the masks need not have settled


def place_registers(graph: Graph) -> None:
    """Set each node's `held` and `dirty`."""
    arrivals, heads, live, needs = graph.arrivals(), set(graph.loop_heads), _live(graph), _needs(graph)
    from_outside = {
        *graph.entries,
        *(node.after for node in graph.nodes if node.makes_call and not node.targets),
    }
    for _ in range(ROUNDS):
        is_settled = True
        for node, edges in arrivals.items():
            total = max(sum(count for _, count in edges), node.count if node in from_outside else 0)
            share = LOOP_SHARE if node in heads else 1
            dirty = _majority(
                [(each.dirty | each.run.writes, count) for each, count in edges], total // share
            )
            held = _majority(
                [(each.held | each.run.reads | each.run.writes, count) for each, count in edges], total
            )
            held = _fitted(held & live[node] | dirty, [*needs[node], node.run.writes, live[node], dirty])
            is_settled &= (dirty & held, held) == (node.dirty, node.held)
            node.dirty, node.held = dirty & held, held
        if is_settled:
            return


def _live(graph: Graph) -> dict[Node, int]:
    """The registers that may be read before they are written."""
    live, before = dict.fromkeys(graph.nodes, 0), None
    while live != before:
        before = dict(live)
        for node in reversed(graph.nodes):
            live[node] |= node.run.reads
            for successor in node.successors():
                live[node] |= live[successor] & ~node.run.writes
    return live


def _needs(graph: Graph) -> dict[Node, list[int]]:
    """The registers that each node reads; then those read within two nodes, by the usual edges; and so on."""
    needs = {node: [node.run.reads] for node in graph.nodes}
    usual = [
        (node, each)
        for node in graph.nodes
        for each, count in node.edges()
        if count * RARE_EDGE >= node.count
    ]
    for distance in range(FORESIGHT):
        for masks in needs.values():
            masks.append(masks[0])
        for node, successor in usual:
            needs[node][-1] |= needs[successor][distance] & ~node.run.writes
    return needs


def _fitted(held: int, preferences: list[int]) -> int:
    if held.bit_count() <= HOST_REGISTERS:
        return held
    best_first = dict.fromkeys(slot for mask in preferences for slot in slots(held & mask))
    return sum(1 << slot for slot in [*best_first][:HOST_REGISTERS])


def _majority(votes: list[tuple[int, int]], total: int) -> int:
    """The bits that are set in masks with more than half of the total weight."""
    everywhere, anywhere = -1 if 2 * sum(count for _, count in votes) > total else 0, 0
    for mask, _ in votes:
        everywhere, anywhere = everywhere & mask, anywhere | mask
    disputed = slots(anywhere & ~everywhere)
    won = (slot for slot in disputed if 2 * sum(count for mask, count in votes if mask >> slot & 1) > total)
    return everywhere | sum(1 << slot for slot in won)


def slots(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class RegisterFile:
    """Quick code works on the control block. Optimised code has local copies, which LLVM turns into SSA.

    `held` and `dirty` describe those copies at the point being written.
    """

    def __init__(self, pen: Pen, registers: tuple[Register, ...], is_local: bool) -> None:
        self.pen = pen
        self.widths = [register.width for register in registers]
        self.places = abi.register_places(registers)
        self.is_local = is_local
        self.held = self.dirty = 0

    def declare(self, mask: int) -> None:
        for slot in slots(mask if self.is_local else 0):
            self.pen.write(f"%r{slot} = alloca i{self.widths[slot]}")

    def get(self, slot: int) -> str:
        if self.held >> slot & 1:
            return self.pen.let(f"load i{self.widths[slot]}, ptr %r{slot}")
        value = self._fetch(slot)
        self._hold(slot, value)
        return value

    def set(self, slot: int, value: str) -> None:
        if self.is_local:
            self._hold(slot, value)
            self.dirty |= 1 << slot
        else:
            self._put(slot, value)

    def match(self, held: int, dirty: int) -> None:
        """Store and load whatever it takes to be in this state."""
        for slot in slots(self.dirty & ~dirty):
            self._put(slot, self.get(slot))
        for slot in slots(held & ~self.held):
            self.get(slot)
        self.held, self.dirty = held, dirty

    def _hold(self, slot: int, value: str) -> None:
        if self.is_local:
            self.pen.write(f"store i{self.widths[slot]} {value}, ptr %r{slot}")
            self.held |= 1 << slot

    def _fetch(self, slot: int) -> str:
        room = abi.cell_bits(self.widths[slot])
        return self.pen.resize(self.pen.load_control(self.places[slot], room), room, self.widths[slot])

    def _put(self, slot: int, value: str) -> None:
        room = abi.cell_bits(self.widths[slot])
        self.pen.store_control(self.places[slot], self.pen.resize(value, self.widths[slot], room), room)

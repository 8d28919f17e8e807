"""The control-flow graph of one native function, and the facts that its code is written from.

**Counting steps.** Testing the budget in every block would be slow, so only loop heads and entries
test it. Each of those pays in advance for the longest way to the next test, its `need`; an edge
onto a shorter way refunds the difference. A simple loop costs one subtraction a turn.

**Registers.** An optimised function keeps them in SSA values. `dirty` says which may differ from
the control block on entering a node, and so must be written back on the way out; `live` says which
must have been read in. Both are bit masks by slot.
"""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.engine.code import Unit
from stepdown.isa.effects import Jump, registers_read
from stepdown.isa.values import Value


class Run:
    """A straight run of units, with the constants that it sets folded into their uses."""

    def __init__(self, units: list[Unit], address_mask: int) -> None:
        self.address = units[0].address
        self.units: list[Unit] = []
        self.steps = self.reads = self.writes = 0
        constants: dict[int, Value] = {}
        for unit in units:
            read = registers_read(*unit.effects.values())
            if not read.isdisjoint(constants):
                unit = unit._replace(effects=unit.effects.given(constants))
            self.units.append(unit)
            self.steps += unit.steps
            self.reads |= sum(1 << slot for slot in read) & ~self.writes
            for register, value in unit.effects.writes:
                self.writes |= 1 << register.slot
                constants.pop(register.slot, None)
                if value.known is not None:
                    constants[register.slot] = value
            if unit.effects.always_escapes:
                break
        self.last = last = self.units[-1]
        self.end = last.end & address_mask
        self.is_dead_end = last.effects.always_escapes
        jump = last.effects.jump
        self.jump: Jump | None = jump if jump and jump.when.known != 0 and not self.is_dead_end else None

    @property
    def falls_through(self) -> bool:
        return not self.is_dead_end and (self.jump is None or self.jump.when.known is None)

    @property
    def reaches_end(self) -> bool:
        """By falling through, or by coming back from a call."""
        return self.falls_through or bool(self.jump and self.jump.kind == "call")


class Node:
    """`targets` are the jump's destinations that lie in this function; `after` is the node at its end.

    `weights` say how often the jump went to each address, and `passed` how often it was not taken.
    """

    def __init__(self, run: Run, label: str) -> None:
        self.run = run
        self.label = label
        self.targets: dict[int, Node] = {}
        self.after: Node | None = None
        self.weights: dict[int, int] = {}
        self.taken = self.passed = 0
        self.tests_budget = False
        self.need = self.dirty = self.live = 0

    @property
    def makes_call(self) -> bool:
        jump = self.run.jump
        return bool(jump and jump.kind == "call" and jump.target.known not in self.targets)

    def successors(self) -> Iterator[Node]:
        """Where control can go without passing through a call."""
        yield from self.targets.values()
        if self.after and self.run.falls_through:
            yield self.after


class Graph:
    """`entries` start with the one that is used most."""

    def __init__(self, name: str, nodes: list[Node], entries: list[Node], *, is_optimised: bool) -> None:
        self.name = name
        self.is_optimised = is_optimised
        self.uses_window = is_optimised
        self.entries = entries
        returns = [node.after for node in nodes if node.makes_call and node.after]
        order, self.loop_heads = depth_first([*entries, *returns])
        self.nodes = order[::-1]
        for node in (*entries, *returns, *self.loop_heads):
            node.tests_budget = True
        for node in order:
            onward = [each.need for each in node.successors() if not each.tests_budget]
            node.need = node.run.steps + max(onward, default=0)
        if is_optimised:
            self._track_registers()

    def _track_registers(self) -> None:
        waiting = self.nodes[::-1]
        while waiting:
            node = waiting.pop()
            dirty = node.dirty | node.run.writes
            for successor in node.successors():
                if dirty & ~successor.dirty:
                    successor.dirty |= dirty
                    waiting.append(successor)
        changed = True
        while changed:
            changed = False
            for node in reversed(self.nodes):
                live = node.run.reads | node.dirty
                for successor in node.successors():
                    live |= successor.live & ~node.run.writes
                changed |= live != node.live
                node.live = live


def depth_first(roots: list[Node]) -> tuple[list[Node], list[Node]]:
    """The reachable nodes in post-order, and the nodes that close a cycle."""
    order: list[Node] = []
    heads: dict[Node, None] = {}
    is_open: dict[Node, bool] = {}
    for root in roots:
        if root in is_open:
            continue
        is_open[root], path = True, [(root, root.successors())]
        while path:
            node, successors = path[-1]
            successor = next(successors, None)
            if successor is None:
                is_open[node] = False
                order.append(path.pop()[0])
            elif successor not in is_open:
                is_open[successor] = True
                path.append((successor, successor.successors()))
            elif is_open[successor]:
                heads[successor] = None
    return order, list(heads)


def slots(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest

"""The control-flow graph of one native function, and the facts that its code is written from.

Testing the budget in every block would be slow, so only loop heads and entries
test it. Each of those pays in advance for the longest way to the next test, its `need`; an edge
onto a shorter way refunds the difference. A simple loop costs one subtraction a turn. Quick code
pays as it goes, and at those places asks for enough to run the whole function once.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from stepdown.engine.code import Unit
from stepdown.engine.native.claims import Accesses, Claim
from stepdown.isa.architecture import Architecture
from stepdown.isa.effects import Effects, Jump, registers_read
from stepdown.isa.operations import ZEXT
from stepdown.isa.values import Value, constant


class Run:
    """A straight run of units, with the constants that it sets folded into their uses."""

    def __init__(self, units: list[Unit], architecture: Architecture) -> None:
        self.address = units[0].address
        self.units: list[Unit] = []
        self.steps = self.reads = self.writes = 0
        constants: dict[int, Value] = {}
        for unit in units:
            read = registers_read(*unit.effects.values())
            if not read.isdisjoint(constants):
                unit = unit._replace(effects=unit.effects.given(constants))
            if unit.only_if is not None and unit.only_if.known == 0:
                unit = Unit(unit.address, unit.end, 1, Effects())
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
        self.end = last.end % (1 << architecture.address_bits)
        self.accesses = Accesses(self.units, architecture)
        self.may_skip_last = last.only_if is not None and last.only_if.known is None
        self.is_dead_end = last.effects.always_escapes and not self.may_skip_last
        jump = last.effects.jump
        self.jump: Jump | None = jump if jump and jump.when.known != 0 and not self.is_dead_end else None

    @cached_property
    def deciding_flag(self) -> tuple[int, int] | None:
        """The register, set to 0 or 1 in this run, that alone decides the jump; and which value takes it."""
        written = {
            register.slot: value for unit in self.units[:-1] for register, value in unit.effects.writes
        }
        read = registers_read(self.jump.when) if self.jump else set()
        slot = read.pop() if len(read) == 1 else -1
        flag = written.get(slot)
        if flag is None or flag.operation is not ZEXT or flag.operands[0].width != 1:
            return None
        if any(register.slot == slot for register, _ in self.last.effects.writes):
            return None
        jumps = (self.last.effects.given({slot: constant(value, flag.width)}).jump for value in (0, 1))
        taken = [jump and jump.when.known for jump in jumps]
        return (slot, taken.index(1)) if taken in ([0, 1], [1, 0]) else None

    @property
    def falls_through(self) -> bool:
        return not self.is_dead_end and (self.jump is None or self.jump.when.known is None)

    @property
    def is_two_way(self) -> bool:
        return self.jump is not None and self.falls_through

    @property
    def reaches_end(self) -> bool:
        """By falling through, or by coming back from a call."""
        return self.falls_through or bool(self.jump and self.jump.kind == "call")


class Node:
    """`targets` are the jump's destinations that lie in this function; `after` is the node at its end.

    `weights` say how often the jump went to each address, and `passed` how often it was not taken.
    For each group of accesses, `checks` has the claim that covers it and whether that must be checked.
    Claims that are `assumed` hold as the run starts, and those that are `proven` as it ends.
    """

    def __init__(self, run: Run, label: str) -> None:
        self.run = run
        self.label = label
        self.targets: dict[int, Node] = {}
        self.after: Node | None = None
        self.weights: dict[int, int] = {}
        self.count = self.taken = self.passed = 0
        self.tests_budget = False
        self.need = self.dirty = self.held = 0
        self.checks = [(group, True) for group in run.accesses.groups]
        self.assumed: list[Claim] = []
        self.proven: list[Claim] = []

    @property
    def makes_call(self) -> bool:
        jump = self.run.jump
        return bool(jump and jump.kind == "call" and jump.target.known not in self.targets)

    def successors(self) -> Iterator[Node]:
        """Where control can go without passing through a call."""
        yield from self.targets.values()
        if self.after and self.run.falls_through:
            yield self.after

    def edges(self) -> Iterator[tuple[Node, int]]:
        """Each successor, and about how often control goes there."""
        total = sum(self.weights.values()) or 1
        for address, target in self.targets.items():
            yield target, self.taken * self.weights[address] // total
        if self.after and self.run.falls_through:
            yield self.after, self.passed


class Graph:
    """`entries` start with the one that is used most."""

    def __init__(self, name: str, nodes: list[Node], entries: list[Node], *, is_optimised: bool) -> None:
        self.name = name
        self.is_optimised = is_optimised
        self.uses_window = is_optimised
        self.entries = entries
        returns = [node.after for node in nodes if node.makes_call and node.after]
        order, self.loop_heads = depth_first([*entries, *returns])
        self.nodes = order[::-1] if is_optimised else nodes
        self.addresses = frozenset(node.run.address for node in nodes)
        self.steps = sum(node.run.steps for node in nodes)
        for node in (*entries, *returns, *self.loop_heads):
            node.tests_budget = True
        for node in order:
            onward = [each.need for each in node.successors() if not each.tests_budget]
            node.need = node.run.steps + max(onward, default=0)

    def arrivals(self) -> dict[Node, list[tuple[Node, int]]]:
        """For each node, the edges into it and about how often each is taken."""
        arrivals: dict[Node, list[tuple[Node, int]]] = {node: [] for node in self.nodes}
        for node in self.nodes:
            for successor, count in node.edges():
                arrivals[successor].append((node, count + 1))
        return arrivals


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

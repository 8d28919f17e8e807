"""What an access check establishes, and the checks that one straight run needs.

Accesses that differ only by a constant, such as the saves in a prologue, share a single check,
made before the first of them. A check may ask for more than the program will use, because failing
one only leaves the instruction to the stepper.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from stepdown.engine.code import Unit
from stepdown.engine.memory import READ, WRITE
from stepdown.isa import operations as op
from stepdown.isa.architecture import Architecture
from stepdown.isa.effects import Load
from stepdown.isa.values import Value
from stepdown.tuples import NamedTuple

Root = int | tuple[int, Value] | None
"""What offsets count from: a register slot as the run starts, a value that it computes, or zero."""


class Claim(NamedTuple):
    """`root + low` is a multiple of `align`, and from there up to `root + high` the flag `bit` is set."""

    root: Root
    bit: int
    low: int
    high: int
    align: int

    def covers(self, other: Claim) -> bool:
        return (
            self.root == other.root
            and self.bit >= other.bit  # what may be written may be read
            and self.low <= other.low
            and other.high <= self.high
            and self.align >= other.align
            and (other.low - self.low) % other.align == 0
        )

    def joined(self, other: Claim, reach: int) -> Claim | None:
        """One claim that covers both, with this one's alignment and at most `reach` long, if there is one."""
        if self.root != other.root:
            return None
        low = self.low - -(-max(0, self.low - other.low) // self.align) * self.align
        both = Claim(self.root, max(self.bit, other.bit), low, max(self.high, other.high), self.align)
        return both if both.high - low <= max(reach, self.high - self.low) and both.covers(other) else None

    def moved(self, root: Root, distance: int) -> Claim:
        return Claim(root, self.bit, self.low + distance, self.high + distance, self.align)


def displaced(value: Value) -> tuple[Value, int]:
    """The value as another one plus a signed constant."""
    if value.operation is op.ADD and (step := value.operands[1].known) is not None:
        base, distance = displaced(value.operands[0])
        return base, distance + step - (step >> (value.width - 1) << value.width)
    return value, 0


class Accesses:
    """`members` gives, for each load and store of a run in turn, its index in `groups` and its offset."""

    def __init__(self, units: list[Unit], architecture: Architecture) -> None:
        # A check looks at the pages of both ends, or without pages at one host word of flags.
        self.reach = 1 << architecture.page_bits if architecture.page_bits else 8
        self._sure_reach = self.reach if architecture.page_bits else 0  # code may lie between two words
        self.groups: list[Claim] = []
        self.members: list[tuple[int, int]] = []
        self._written: dict[int, tuple[Root, int]] = {}
        for unit in units:
            effects = unit.effects
            loads = [
                (READ, each.address, each.result, each.align)
                for each in effects.checks
                if isinstance(each, Load)
            ]
            for bit, address, value, align in loads + ([(WRITE, *effects.store)] if effects.store else []):
                (root, offset), size = (
                    self._split(address, unit),
                    value.width // (8 * architecture.unit_bytes),
                )
                self.members.append((self._group(Claim(root, bit, offset, offset + size, align)), offset))
            self._written.update(
                {register.slot: self._split(value, unit) for register, value in effects.writes}
            )

    def _split(self, value: Value, unit: Unit) -> tuple[Root, int]:
        """Instructions with the same word share their values, so a root also names its instruction."""
        base, distance = displaced(value)
        if base.operation is op.REGISTER:
            root, offset = self._written.get(base.number, (base.number, 0))
            return root, offset + distance
        return (None, base.number) if base.operation is op.CONSTANT else ((unit.address, base), distance)

    def _group(self, claim: Claim) -> int:
        for index, group in enumerate(self.groups):
            if group.covers(claim):
                return index
            if group.bit == claim.bit and (both := group.joined(claim, self._sure_reach)):
                self.groups[index] = both
                return index
        self.groups.append(claim)
        return len(self.groups) - 1

    def seen_from_start(self, claim: Claim) -> Claim:
        """A claim about the registers after the run, in the run's own terms."""
        return claim.moved(*self._written[claim.root]) if claim.root in self._written else claim

    def seen_from_end(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        """What claims in the run's own terms say about the registers after it."""
        for claim in claims:
            if not isinstance(claim.root, tuple) and claim.root not in self._written:
                yield claim
            for slot, (root, offset) in self._written.items():
                if root == claim.root and root is not None:
                    yield claim.moved(slot, -offset)

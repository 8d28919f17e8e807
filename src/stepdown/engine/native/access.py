"""Native loads and stores, and making their checks cheap.

Accesses in one run that differ only by a constant, such as the saves in a prologue, share a single
check, made before the first of them. A load in optimised code is compared with the window of
ordinary memory, which needs no look-up; all else tests the page flags.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator

from stepdown.engine.memory import READ, WRITE
from stepdown.engine.native import abi
from stepdown.engine.native.graph import Run
from stepdown.engine.native.text import Pen
from stepdown.isa import operations as op
from stepdown.isa.effects import Load
from stepdown.isa.values import Value


class Group:
    """Accesses at offsets `low` up to `high` from one unknown address. `origin` is set once it is checked."""

    def __init__(self, bit: int, offset: int, size: int, align: int) -> None:
        self.bit = bit
        self.low, self.high = offset, offset + size
        self.align = align
        self.origin: str | None = None

    def take(self, bit: int, offset: int, size: int, align: int, reach: int) -> bool:
        """Join if one check, of the alignment of `low` and of both ends, can vouch for this access too."""
        low, high = min(self.low, offset), max(self.high, offset + size)
        is_covered = (low, high) == (self.low, self.high)
        fits = is_covered or (bit == self.bit and high - low <= reach)
        if (
            not fits
            or bit > self.bit
            or align > self.align
            or (offset - self.low) % (align if low == self.low else self.align)
        ):
            return False
        self.low, self.high = low, high
        return True


def plan_groups(run: Run, target: abi.Target) -> Iterator[tuple[Group, int]]:
    """For each load and store of the run in turn, its group and its offset."""
    architecture = target.architecture
    reach = 1 << architecture.page_bits if architecture.page_bits else 0
    held: dict[int, tuple[object, int]] = {}
    groups: dict[object, list[Group]] = {}
    planned = []

    def split(value: Value) -> tuple[object, int]:
        if value.operation is op.REGISTER:
            return held.get(value.number, (value.number, 0))
        if value.operation is op.ADD and (step := value.operands[1].known) is not None:
            root, offset = split(value.operands[0])
            return root, offset + step - (step >> (value.width - 1) << value.width)
        return (None, value.number) if value.operation is op.CONSTANT else (value, 0)

    for unit in run.units:
        effects = unit.effects
        accesses = [
            (READ, each.address, each.result, each.align) for each in effects.checks if isinstance(each, Load)
        ]
        for bit, address, value, align in accesses + ([(WRITE, *effects.store)] if effects.store else []):
            (root, offset), size = split(address), value.width // (8 * architecture.unit_bytes)
            known = groups.setdefault(root, [])
            group = next((each for each in known if each.take(bit, offset, size, align, reach)), None)
            if group is None:
                known.append(group := Group(bit, offset, size, align))
            planned.append((group, offset))
        held.update({register.slot: split(value) for register, value in effects.writes})
    return iter(planned)


class Accessor:
    """`give_up(condition, reason)` leaves the current instruction to the stepper if the condition holds."""

    def __init__(self, pen: Pen, target: abi.Target, uses_window: bool, give_up: Callable[[str, int], None]):
        self.pen = pen
        self.target = target
        self.window = target.window if uses_window else (0, 0)
        self.give_up = give_up
        self.bits = target.architecture.address_bits
        self.unit = target.architecture.unit_bytes

    def reach(self, address: str, group: Group, offset: int) -> str:
        """A host pointer for the access, after its group's check."""
        pen = self.pen
        if group.origin is None:
            if address.isdigit():
                first = wide = str((int(address) + group.low - offset) % (1 << self.bits))
            else:
                first = (
                    pen.let(f"add i{self.bits} {address}, {group.low - offset}")
                    if group.low != offset
                    else address
                )
                wide = pen.resize(first, self.bits, 64)
            self._check(first, wide, group)
            group.origin = pen.let(f"getelementptr i{8 * self.unit}, ptr %base, i64 {wide}")
        return pen.offset(group.origin, (offset - group.low) * self.unit)

    def _check(self, first: str, wide: str, group: Group) -> None:
        pen, size, kind = self.pen, group.high - group.low, f"i{self.bits}"
        start, end = self.window
        start += -start % group.align
        is_known = first.isdigit()
        if is_known and int(first) % group.align:
            self.give_up("true", abi.CAREFUL)
        if group.bit == READ and end - start >= size:
            if not is_known:
                # Rotating an unaligned address makes it huge, so one comparison tests both.
                shift = group.align.bit_length() - 1
                inside = pen.let(f"sub {kind} {first}, {start}")
                if shift:
                    inside = pen.let(
                        f"call {kind} @llvm.fshr.{kind}({kind} {inside}, {kind} {inside}, {kind} {shift})"
                    )
                self.give_up(
                    pen.let(f"icmp ugt {kind} {inside}, {(end - start - size) >> shift}"), abi.OUTSIDE_WINDOW
                )
                return
            if start <= int(first) <= end - size:
                return
        refused = self._lacks_flag(wide, size, group)
        if group.align > 1 and not is_known:
            unaligned = pen.let(f"icmp ne {kind} {pen.let(f'and {kind} {first}, {group.align - 1}')}, 0")
            refused = pen.let(f"or i1 {refused}, {unaligned}")
        self.give_up(refused, abi.CAREFUL)

    def _lacks_flag(self, wide: str, size: int, group: Group) -> str:
        pen, page_bits = self.pen, self.target.architecture.page_bits

        def flags(address: str, width: int) -> str:
            page = pen.let(f"lshr i64 {address}, {page_bits}") if page_bits else address
            return pen.let(
                f"load i{width}, ptr {pen.offset(pen.offset('%base', page), self.target.plan.flags)}, align 1"
            )

        if page_bits or size == 1:
            found = flags(wide, 8)
            if size > group.align:
                found = pen.let(f"and i8 {found}, {flags(pen.let(f'add i64 {wide}, {size - 1}'), 8)}")
            return pen.let(f"icmp eq i8 {pen.let(f'and i8 {found}, {group.bit}')}, 0")
        width, wanted = 32 if size <= 4 else 64, int.from_bytes(bytes([group.bit]) * size)
        return pen.let(
            f"icmp ne i{width} {pen.let(f'and i{width} {flags(wide, width)}, {wanted}')}, {wanted}"
        )

    def load(self, place: str, width: int) -> str:
        pen, whole, total = self.pen, "", container(width)
        for offset, bits, shift in self._pieces(width):
            piece = self._swapped(pen.let(f"load i{bits}, ptr {pen.offset(place, offset)}, align 1"), bits)
            piece = pen.resize(piece, bits, total)
            piece = pen.let(f"shl i{total} {piece}, {shift}") if shift else piece
            whole = pen.let(f"or i{total} {whole}, {piece}") if whole else piece
        return pen.resize(whole, total, width)

    def store(self, place: str, width: int, value: str) -> None:
        pen, total = self.pen, container(width)
        value = pen.resize(value, width, total)
        for offset, bits, shift in self._pieces(width):
            piece = pen.resize(pen.let(f"lshr i{total} {value}, {shift}") if shift else value, total, bits)
            pen.write(f"store i{bits} {self._swapped(piece, bits)}, ptr {pen.offset(place, offset)}, align 1")

    def _pieces(self, width: int) -> Iterator[tuple[int, int, int]]:
        """Loads and stores split an odd width alike, or the host could not forward one to the other."""
        done = 0
        while done < width:
            bits = 1 << ((width - done).bit_length() - 1)
            yield done // 8, bits, done if self.target.byte_order == "little" else width - done - bits
            done += bits

    def _swapped(self, value: str, bits: int) -> str:
        if bits == 8 or self.target.byte_order == sys.byteorder:
            return value
        return self.pen.let(f"call i{bits} @llvm.bswap.i{bits}(i{bits} {value})")


def container(width: int) -> int:
    return max(8, 1 << (width - 1).bit_length())

"""Native loads and stores, and making their checks cheap.

Accesses in one run that differ only by a constant, such as the saves in a prologue, share a single
check, made before the first of them. A load in optimised code is compared with the window of
ordinary memory, which needs no look-up; all else tests the page flags. Alignment costs no branch
of its own: the address is first rotated right, so a stray low bit makes it huge, which is outside
the window and indexes flags that are never set.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator

from stepdown.engine.code import Unit
from stepdown.engine.memory import READ, WRITE
from stepdown.engine.native import abi
from stepdown.engine.native.graph import Run
from stepdown.engine.native.text import Pen
from stepdown.isa import operations as op
from stepdown.isa.effects import Load
from stepdown.isa.values import Value

MAX_DISPLACEMENT = 1 << 16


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


def displaced(value: Value) -> tuple[Value, int]:
    """The value as another one plus a signed constant."""
    if value.operation is op.ADD and (step := value.operands[1].known) is not None:
        base, distance = displaced(value.operands[0])
        return base, distance + step - (step >> (value.width - 1) << value.width)
    return value, 0


def plan_groups(run: Run, target: abi.Target) -> Iterator[tuple[Group, int]]:
    """For each load and store of the run in turn, its group and its offset."""
    architecture = target.architecture
    reach = 1 << architecture.page_bits if architecture.page_bits else 0
    held: dict[int, tuple[object, int]] = {}
    groups: dict[object, list[Group]] = {}
    planned = []

    def split(value: Value, unit: Unit) -> tuple[object, int]:
        """Instructions with the same word share their values, so a root also names its instruction."""
        base, distance = displaced(value)
        if base.operation is op.REGISTER:
            root, offset = held.get(base.number, (base.number, 0))
            return root, offset + distance
        return (None, base.number) if base.operation is op.CONSTANT else ((unit.address, base), distance)

    for unit in run.units:
        effects = unit.effects
        accesses = [
            (READ, each.address, each.result, each.align) for each in effects.checks if isinstance(each, Load)
        ]
        for bit, address, value, align in accesses + ([(WRITE, *effects.store)] if effects.store else []):
            (root, offset), size = split(address, unit), value.width // (8 * architecture.unit_bytes)
            known = groups.setdefault(root, [])
            group = next((each for each in known if each.take(bit, offset, size, align, reach)), None)
            if group is None:
                known.append(group := Group(bit, offset, size, align))
            planned.append((group, offset))
        held.update({register.slot: split(value, unit) for register, value in effects.writes})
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

    def reach(self, address: Value, group: Group, offset: int, name: Callable[[Value], str]) -> str:
        """A host pointer for the access, after its group's check."""
        if group.origin is None:
            base, distance = displaced(address)
            distance += group.low - offset
            wide = self._through_window(base, distance, group, name) or self._through_flags(
                base + distance, group, name
            )
            group.origin = self.pen.let(f"getelementptr i{8 * self.unit}, ptr %base, i64 {wide}")
        return self.pen.offset(group.origin, (offset - group.low) * self.unit)

    def _through_window(
        self, base: Value, distance: int, group: Group, name: Callable[[Value], str]
    ) -> str | None:
        pen, (start, end), kind = self.pen, self.window, f"i{self.bits}"
        start, last = start + -start % group.align, end - (group.high - group.low)
        if group.bit != READ or last < start:
            return None
        if (known := (base + distance).known) is not None:
            return str(known) if start <= known <= last and known % group.align == 0 else None
        if not -MAX_DISPLACEMENT <= distance <= min(start, MAX_DISPLACEMENT) or last - distance >> self.bits:
            base, distance = base + distance, 0
        # The sum cannot wrap once the check has passed, so the host may fold it into the access.
        shift = group.align.bit_length() - 1
        inside = self._rotated(pen.let(f"sub {kind} {name(base)}, {start - distance}"), shift)
        self.give_up(pen.let(f"icmp ugt {kind} {inside}, {(last - start) >> shift}"), abi.OUTSIDE_WINDOW)
        return pen.let(f"add i64 {pen.resize(name(base), self.bits, 64)}, {distance}")

    def _through_flags(self, first: Value, group: Group, name: Callable[[Value], str]) -> str:
        pen, size, page_bits = self.pen, group.high - group.low, self.target.architecture.page_bits
        address, kind = name(first), f"i{self.bits}"

        def flags(index: str, width: int) -> str:
            place = pen.offset(pen.offset("%base", pen.resize(index, self.bits, 64)), self.target.plan.flags)
            return pen.let(f"load i{width}, ptr {place}, align 1")

        if page_bits:
            shift = group.align.bit_length() - 1
            found = flags(pen.let(f"lshr {kind} {self._rotated(address, shift)}, {page_bits - shift}"), 8)
            if size > group.align:
                last = pen.let(f"add i64 {pen.resize(address, self.bits, 64)}, {size - 1}")
                last_page = pen.resize(pen.let(f"lshr i64 {last}, {page_bits}"), 64, self.bits)
                found = pen.let(f"and i8 {found}, {flags(last_page, 8)}")
            width, wanted = 8, group.bit
        else:
            if group.align > 1:
                self.give_up(name((first & group.align - 1).ne(0)), abi.CAREFUL)
            width, wanted = container(8 * size), int.from_bytes(bytes([group.bit]) * size)
            found = flags(address, width)
        self.give_up(
            pen.let(f"icmp ne i{width} {pen.let(f'and i{width} {found}, {wanted}')}, {wanted}"), abi.CAREFUL
        )
        return pen.resize(address, self.bits, 64)

    def _rotated(self, address: str, shift: int) -> str:
        """Spelt out, since the quick code generator is slow to handle `llvm.fshr`."""
        pen, kind = self.pen, f"i{self.bits}"
        if not shift:
            return address
        low, high = (
            pen.let(f"lshr {kind} {address}, {shift}"),
            pen.let(f"shl {kind} {address}, {self.bits - shift}"),
        )
        return pen.let(f"or {kind} {low}, {high}")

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

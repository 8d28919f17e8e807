"""Native loads and stores, and the checks before them.

A load in optimised code is compared with the window of ordinary memory, which needs no look-up;
all else tests the page flags. Alignment costs no branch of its own: the address is first rotated
right, so a stray low bit makes it huge, which is outside the window and indexes flags that are
never set.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator

from stepdown.engine.memory import READ, WRITE, WRITE_BEYOND
from stepdown.engine.native import abi
from stepdown.engine.native.claims import Claim
from stepdown.engine.native.graph import Graph
from stepdown.engine.native.text import Pen
from stepdown.isa.values import Value


class Accessor:
    """`name` writes a value. `give_up(condition, reason)` leaves the instruction to the stepper."""

    def __init__(
        self,
        pen: Pen,
        graph: Graph,
        target: abi.Target,
        name: Callable[[Value], str],
        give_up: Callable[[str, int], None],
    ) -> None:
        self.pen = pen
        self.target = target
        self.is_optimised = graph.is_optimised
        self.window = target.window if graph.uses_window else (0, 0)
        self.name = name
        self.give_up = give_up
        self.bits = target.architecture.address_bits
        self.unit = target.architecture.unit_bytes

    def check(self, claim: Claim, base: Value, *, is_guess: bool) -> None:
        """Give up unless the claim holds with `base` for its root."""
        first, (start, last) = base + claim.low, self._window_for(claim)
        if first.known is None and start <= last:
            shift = claim.align.bit_length() - 1
            inside = self._rotated(self.name(base + (claim.low - start)), shift)
            is_outside = self.pen.let(f"icmp ugt i{self.bits} {inside}, {(last - start) >> shift}")
            self.give_up(is_outside, abi.BAD_GUESS if is_guess else abi.OUTSIDE_WINDOW)
        elif first.known is None or not start <= first.known <= last or first.known % claim.align:
            self._check_flags(claim, first, abi.BAD_GUESS if is_guess else abi.CAREFUL)

    def pointer(self, proof: Claim, base: Value, distance: int) -> str:
        """The host's address for `base + distance`, which lies in `proof` with `base` for its root."""
        pen = self.pen
        if base.known is None and self.is_optimised and self._cannot_wrap(proof, distance):
            # The host can then fold the sum into the access.
            wide = pen.let(f"add i64 {pen.resize(self.name(base), self.bits, 64)}, {distance}")
        else:
            wide = self.name((base + distance).zext(64))
        return pen.let(f"getelementptr i{8 * self.unit}, ptr %base, i64 {wide}")

    def _cannot_wrap(self, proof: Claim, distance: int) -> bool:
        if proof.low <= 0 < proof.high:
            return True
        start, last = self._window_for(proof)
        return (
            proof.root is not None
            and start <= last
            and distance <= start
            and not self.window[1] - distance >> self.bits
        )

    def _window_for(self, claim: Claim) -> tuple[int, int]:
        """The first and last place in the window where the claim could start."""
        start, end = self.window if claim.bit == READ else (0, 0)
        return start + -start % claim.align, end - (claim.high - claim.low)

    def _check_flags(self, claim: Claim, first: Value, reason: int) -> None:
        pen, size, page_bits = self.pen, claim.high - claim.low, self.target.architecture.page_bits
        address, kind = self.name(first), f"i{self.bits}"

        def flags(index: str, width: int = 8) -> str:
            place = pen.offset(pen.offset("%base", pen.resize(index, self.bits, 64)), self.target.plan.flags)
            return pen.let(f"load i{width}, ptr {place}, align 1")

        def lacks(found: str, wanted: int, width: int = 8) -> str:
            return pen.let(f"icmp ne i{width} {pen.let(f'and i{width} {found}, {wanted}')}, {wanted}")

        if not page_bits:
            if claim.align > 1:
                self.give_up(self.name((first & claim.align - 1).ne(0)), reason)
            width = container(8 * size)
            self.give_up(
                lacks(flags(address, width), int.from_bytes(bytes([claim.bit]) * size), width), reason
            )
            return
        shift = claim.align.bit_length() - 1
        page = pen.let(f"lshr {kind} {self._rotated(address, shift)}, {page_bits - shift}")
        if size <= claim.align:
            self.give_up(lacks(flags(page), claim.bit), reason)
            return
        doubtful, sure = pen.name(), pen.name()
        has_shortcut = self.is_optimised and claim.bit == WRITE
        if has_shortcut:
            pen.write(
                f"br i1 {lacks(flags(page), WRITE_BEYOND)}, label {doubtful}, label {sure}, {abi.UNLIKELY}"
            )
            pen.start(doubtful)
        last = pen.let(f"add i64 {pen.resize(address, self.bits, 64)}, {size - 1}")
        last_page = pen.resize(pen.let(f"lshr i64 {last}, {page_bits}"), 64, self.bits)
        self.give_up(lacks(pen.let(f"and i8 {flags(page)}, {flags(last_page)}"), claim.bit), reason)
        if has_shortcut:
            pen.write(f"br label {sure}")
            pen.start(sure)

    def _rotated(self, address: str, shift: int) -> str:
        pen, kind = self.pen, f"i{self.bits}"
        if not shift:
            return address
        if self.is_optimised:
            return pen.let(f"call {kind} @llvm.fshr({kind} {address}, {kind} {address}, {kind} {shift})")
        # LLVM's quick code generator would hand that call to its slow one.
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

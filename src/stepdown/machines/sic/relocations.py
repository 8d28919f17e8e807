"""Modification records as relocations. Each adds an address to a field, or subtracts one.

A field is measured in half-bytes, and an odd one starts in the low half of its first byte. Sums
wrap inside the field, so only a field that holds one address and nothing else can be checked.
"""

from __future__ import annotations

from functools import cache

from stepdown.objects.model import RelocationType

MAX_HALF_BYTES = 6

SIC_ADDRESS = RelocationType("sic-address", 2, 15, "field + S", lambda s, a, p: s, (0, 0x7FFF), adds=True)

STUB_SLOT = RelocationType(
    "stub-slot", 3, 24, "S + A", lambda s, a, p: s + a
)  # binding replaces its contents


@cache
def modification(half_bytes: int, sign: int, is_alone: bool) -> RelocationType:
    bits, mark = 4 * half_bytes, "+" if sign > 0 else "-"
    is_checked = is_alone and sign > 0 and half_bytes in (3, 5)
    return RelocationType(
        f"{'address' if is_checked else 'term'}{mark}{half_bytes:02}",
        (half_bytes + 1) // 2,
        bits,
        f"field {mark} S",
        lambda s, a, p: sign * s,
        (0, (1 << bits) - 1) if is_checked else None,
        adds=True,
    )


def all_types() -> list[RelocationType]:
    sizes = range(1, MAX_HALF_BYTES + 1)
    types = [modification(size, sign, alone) for size in sizes for sign in (1, -1) for alone in (False, True)]
    return [SIC_ADDRESS, STUB_SLOT, *{each.name: each for each in types}.values()]


def half_bytes_of(kind: RelocationType) -> int:
    return (kind.bits + 3) // 4


def sign_of(kind: RelocationType) -> int:
    return kind.compute(1, 0, 0)

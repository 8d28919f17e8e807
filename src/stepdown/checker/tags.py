"""A pointer's *tag* says which object it was made from: `start << 32 | ~size`.

Zero is then an object that covers all of memory, so a value that is no pointer needs no case of its own.
An object of size zero has no tag. A memory cell holds the tag of the pointer in it, or else a *marker*.
"""

from stepdown.isa.values import Value, concat, select

FREED, SAVED_RETURN = 1 << 32, 2 << 32  # the markers; no tag has a low half of zero


def tag_word(start: int, size: int) -> int:
    return start << 32 | ~size & 0xFFFF_FFFF if size else 0


def tag_of(start: Value, size: Value) -> Value:
    start, size = start.zext(32), size.zext(32)
    return select(start.ne(0) & size.ne(0), concat(start, ~size), 0)


def start_and_size(tag: int) -> tuple[int, int]:
    return tag >> 32, ~tag & 0xFFFF_FFFF


def start_of(tag: Value) -> Value:
    return tag.bits(63, 32)


def size_of(tag: Value) -> Value:
    return ~tag.zext(32)


def is_outside(tag: Value, address: Value, size: int) -> Value:
    offset = (address.zext(32) - start_of(tag)).zext(64)
    return size_of(tag).zext(64).ltu(offset + size)


def without_marker(cell: Value) -> Value:
    return select(cell.zext(32).eq(0), 0, cell)

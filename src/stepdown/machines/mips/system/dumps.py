"""Registers and memory in the forms that MARS prints and dumps, which scripts and CPU test benches read."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from stepdown.machines.mips.registers import FLOATS, upper_half
from stepdown.machines.mips.system.float_text import as_java

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

WORDS_PER_ROW = 4
WORDS_AT_ONCE = 1 << 14  # after which the addresses of Intel's form start again from zero
BLOCK = 4096  # MARS allocates data in these, and dumps every word of one that has been written

Words = tuple[int, ...]

_ESCAPES = {0: "\\0", 8: "\\b", 9: "\\t", 10: "\\n", 11: "\\v", 12: "\\f", 13: "\\r"}


def _characters(word: int) -> str:
    shown = (_ESCAPES.get(byte, chr(byte) if 32 <= byte < 127 else ".") for byte in word.to_bytes(4))
    return "".join(text.rjust(3) for text in shown)


WORD_FORMS: dict[str, Callable[[int], str]] = {
    "hex": "0x{:08x}".format,
    "dec": lambda word: str(word - (word >> 31 << 32)),
    "ascii": _characters,
}


def address_range(text: str) -> range | None:
    """The words from A to B, both included, if the text is a valid `A-B`."""
    found = re.fullmatch(r"(0x[\da-f]{1,8}|\d{1,10})-(0x[\da-f]{1,8}|\d{1,10})", text.lower())
    if not found:
        return None
    first, last = (int(part, 16 if "x" in part else 10) for part in found.groups())
    return None if first % 4 or last % 4 or last >> 32 else range(first, last + 4, 4)


def register_text(process: MipsProcess, name: str, form: str) -> str:
    """An even floating-point register is shown twice: alone, and as a double."""
    register = process.architecture.register(name)
    assert register is not None
    low, show = process[register], WORD_FORMS[form]
    if register not in FLOATS:
        return show(low)
    high = process[upper_half(register)]
    if form == "dec":
        both = as_java(low, 32), as_java(high << 32 | low, 64)
    else:
        both = show(low), show(high) + show(low).removeprefix("0x")
    return both[0] if FLOATS.index(register) % 2 else "\t".join(both)


def _parts(process: MipsProcess, addresses: range) -> Iterator[tuple[range, Words]]:
    """A range may have millions of words, so they are read and shown a part at a time."""
    for start in range(0, len(addresses), WORDS_AT_ONCE):
        part = addresses[start : start + WORDS_AT_ONCE]
        layout = f"{'<' if process.byte_order == 'little' else '>'}{len(part)}I"
        yield part, struct.unpack(layout, process.memory.peek(part.start, 4 * len(part)))


def memory_text(process: MipsProcess, addresses: range, form: str, *, is_named: bool) -> Iterator[str]:
    """Many lines at a time. Each starts with its address if `is_named`."""
    for part, words in _parts(process, addresses):
        texts = {word: WORD_FORMS[form](word) + "\t" for word in set(words)}
        cells = [texts[word] for word in words]
        for index, address in enumerate(range(part.start, min(part.stop, process.system.memory_map.text), 4)):
            if process.memory.region_at(address) is None:
                cells[index] = f"Invalid address: {address}\t"
        columns = [cells[column::WORDS_PER_ROW] for column in range(WORDS_PER_ROW)]
        names = [f"Mem[0x{address:08x}]\t" for address in part[::WORDS_PER_ROW]] if is_named else []
        yield "\n".join(map("".join, zip_longest(names, *columns, fillvalue="")))


def _lines(show: Callable[[int], str]) -> Callable[[Words], bytes]:
    return lambda words: "".join(f"{show(word)}\n" for word in words).encode()


def _intel_hex(words: Words) -> bytes:
    records = [
        b"\x04" + (4 * index & 0xFFFF).to_bytes(2) + word.to_bytes(5) for index, word in enumerate(words)
    ]
    return "".join(f":{record.hex().upper()}{-sum(record) & 0xFF:02X}\n" for record in records).encode()


_FILE_FORMS: dict[str, Callable[[Words], bytes]] = {
    "Binary": lambda words: b"".join(word.to_bytes(4, "little") for word in words),
    "HexText": _lines("{:08x}".format),
    "BinaryText": _lines("{:032b}".format),
    "AsciiText": _lines(_characters),
    "HEX": _intel_hex,
}
_ENDINGS = {"HEX": b":00000001FF\n"}


def dump(process: MipsProcess, part: str, form: str) -> bytes:
    """A segment, or `A-B` without B, as far as it has been written. A `ValueError` says what is wrong."""
    memory = process.system.memory_map
    data_end = memory.small_data if memory.data < memory.small_data else memory.heap_end
    bounds = {
        ".text": range(memory.text, memory.text_end + 4, 4),
        ".data": range(memory.data, data_end + 4, 4),
    }
    addresses = bounds.get(part) or address_range(part)
    if not addresses:
        raise ValueError(f"`{part}` is not .text, .data or a range of words")
    if form not in _FILE_FORMS:
        raise ValueError(f"`{form}` is not one of {', '.join(_FILE_FORMS)}")
    end = _end_of_written(process, addresses[0], addresses[-1])
    if end <= addresses[0]:
        raise ValueError(f"nothing has been put in {part}")
    parts = (_FILE_FORMS[form](words) for _, words in _parts(process, range(addresses[0], end, 4)))
    return b"".join([*parts, _ENDINGS.get(form, b"")])


def _end_of_written(process: MipsProcess, address: int, limit: int) -> int:
    image = process.system.image
    declared = {
        block
        for each in image.placements
        if each.content == "data"
        for block in range(each.offset // BLOCK, (each.offset + each.size - 1) // BLOCK + 1)
    }
    while address < limit:
        placed, start = image.section_at(address), address & -BLOCK
        region = process.memory.region_at(address)
        if placed and placed.section.kind == "code":
            address = placed.end
        elif region is None or "x" in region.permissions:
            break
        elif start // BLOCK in declared or any(process.memory.peek(start, BLOCK)):
            address = start + BLOCK
        else:
            break
    return min(address, limit)

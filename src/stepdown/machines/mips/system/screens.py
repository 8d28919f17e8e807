"""What MARS's tools would be showing: the bitmap display, the text display and the seven-segment digits."""

from __future__ import annotations

from math import gcd
from typing import TYPE_CHECKING

from stepdown.engine.system import Picture
from stepdown.machines.mips.system.devices import DIGITS
from stepdown.machines.mips.system.options import (
    BITMAP_BASE,
    BITMAP_HEIGHT,
    BITMAP_WIDTH,
    UNIT_HEIGHT,
    UNIT_WIDTH,
)

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

# Each letter is a segment, lit by bit 0 for `a` up to bit 7 for `h`, the point.
_DIGIT = (" a  ", "fgb ", "edch")
_STROKES = "_||_||_."


def screens(process: MipsProcess) -> dict[str, Picture | str]:
    """The bitmap is plain memory, so it is always there. The others appear once they are used."""
    shown: dict[str, Picture | str] = {"bitmap": _bitmap(process)}
    if cells := process.system.devices.cells:
        shown["display"] = _text(cells)
    right, left = process.memory.peek(process.system.memory_map.devices + DIGITS, 2)
    if left or right:
        shown["digits"] = "".join(f"{_segments(row, left)}{_segments(row, right)}\n" for row in _DIGIT)
    return shown


def _bitmap(process: MipsProcess) -> Picture:
    """One word, 0x00RRGGBB, to a unit. Units that are not square are drawn as several square ones."""
    settings = process.system.settings
    wide, high = UNIT_WIDTH.number(settings), UNIT_HEIGHT.number(settings)
    columns, rows = (
        max(1, BITMAP_WIDTH.number(settings) // wide),
        max(1, BITMAP_HEIGHT.number(settings) // high),
    )
    size, scale = 4 * columns * rows, gcd(wide, high)
    words = process.memory.peek(BITMAP_BASE.number(settings), size).ljust(size, b"\0")
    across, down = wide // scale, high // scale
    pixels = bytearray(3 * across * columns * rows)
    channels = (2, 1, 0) if process.byte_order == "little" else (1, 2, 3)
    for position, channel in enumerate(channels * across):
        pixels[position :: 3 * across] = words[channel::4]
    line = 3 * across * columns
    stretched = b"".join(pixels[start : start + line] * down for start in range(0, len(pixels), line))
    return Picture(columns * across, rows * down, stretched, scale)


def _text(cells: dict[tuple[int, int], int]) -> str:
    columns, rows = (max(axis) + 1 for axis in zip(*cells, strict=True))
    lines = ([chr(cells.get((x, y), 0)) for x in range(columns)] for y in range(rows))
    return "".join("".join(c if c.isprintable() else " " for c in line).rstrip() + "\n" for line in lines)


def _segments(row: str, lit: int) -> str:
    numbers = ("abcdefgh".find(letter) for letter in row)
    return "".join(_STROKES[number] if number >= 0 and lit >> number & 1 else " " for number in numbers)

"""SicTools' text screen, graphic screen and keyboard. All three are ordinary memory that someone watches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.memory import Memory
from stepdown.engine.system import Picture
from stepdown.machines.settings import Settings
from stepdown.machines.sic import options
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.machines.sic.system.computer import Run

KEY_INTERVAL = 20_000  # instructions between looks at the keyboard
PIXEL_SCALE = 4


class Grid(NamedTuple):
    address: int
    width: int
    height: int

    def cells(self, memory: Memory) -> bytes:
        return memory.peek(self.address, self.width * self.height)


class Display(NamedTuple):
    text: Grid
    graphic: Grid
    keyboard: int | None

    @staticmethod
    def of(settings: Settings) -> Display:
        text = options.TEXT_ADDRESS, options.TEXT_COLUMNS, options.TEXT_ROWS
        graphic = options.SCREEN_ADDRESS, options.SCREEN_WIDTH, options.SCREEN_HEIGHT
        return Display(
            Grid(*(each.number(settings) for each in text)),
            Grid(*(each.number(settings) for each in graphic)),
            options.KEYBOARD_ADDRESS.number(settings) if options.KEYBOARD.flag(settings) else None,
        )

    def show(self, memory: Memory) -> dict[str, Picture | str]:
        """The screens that have something on them; the graphic one if neither has."""
        pixels, characters, width = self.graphic.cells(memory), self.text.cells(memory), self.text.width
        shown: dict[str, Picture | str] = {}
        if any(pixels) or not any(characters):
            colours = [_colour(byte) for byte in range(256)]
            painted = b"".join([colours[byte] for byte in pixels])
            shown["graphic"] = Picture(self.graphic.width, self.graphic.height, painted, PIXEL_SCALE)
        if any(characters):
            text = "".join(each if each.isprintable() else " " for each in characters.decode("latin-1"))
            shown["text"] = "\n".join(text[at : at + width].rstrip() for at in range(0, len(text), width))
        return shown


def _colour(pixel: int) -> bytes:
    """A pixel is `iirrggbb`: an intensity, then red, green and blue."""
    return bytes((pixel >> shift & 3) * 20 * ((pixel >> 6) + 1) for shift in (4, 2, 0))


def attend_keyboard(process: Run) -> None:
    """Store the next key in upper case. A pipe waits until the program has cleared the last one."""
    system, host = process.system, process.host
    address = system.display.keyboard
    if address is None:
        return
    if process.steps >= system.next_key_at:
        if (host.is_interactive or not process.peek(address, 8)) and host.key_ready():
            process.memory.poke(address, bytes([host.read_byte(keys=True) or 0]).upper())
        system.next_key_at = process.steps + KEY_INTERVAL
    process.attend_in(system.next_key_at - process.steps)

"""The devices that PennSim adds for games: a screen, a timer and a memory protection mask."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from stepdown.engine.system import Picture
from stepdown.machines.lc3.addresses import MPR, TMI, TMR, VIDEO
from stepdown.machines.lc3.registers import PROTECTION
from stepdown.machines.lc3.system.devices import READY

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run

WIDTH, HEIGHT, SCALE = 128, 124, 4
POLL_SECONDS = 0.001


class Timer:
    """TMR reads as ready once in each interval of TMI milliseconds. An interval of zero stops it."""

    addresses: tuple[int, ...] = (TMR, TMI)

    def __init__(self) -> None:
        self.interval = 0
        self.due = 0.0

    def read(self, process: Run, address: int) -> int:
        if address == TMI or not self.interval:
            return self.interval
        remaining = self.due - process.host.now()
        if remaining > 0:
            process.host.sleep(POLL_SECONDS)  # on a virtual clock, nothing else makes time pass
            return 0
        self._restart(process)
        return READY

    def write(self, process: Run, address: int, value: int) -> None:
        if address == TMI:
            self.interval = value
            self._restart(process)

    def _restart(self, process: Run) -> None:
        self.due = process.host.now() + self.interval / 1000


class Protection:
    """Bit n of the MPR lets user code touch the 4096 words from n * x1000."""

    addresses: tuple[int, ...] = (MPR,)

    def read(self, process: Run, address: int) -> int:
        return process[PROTECTION]

    def write(self, process: Run, address: int, value: int) -> None:
        process[PROTECTION] = value


def picture(process: Run) -> Picture:
    """A pixel is a word: five bits each of red, green and blue, from bit 14 down."""
    words = struct.unpack(f"<{WIDTH * HEIGHT}H", process.memory.peek(VIDEO, WIDTH * HEIGHT))
    colours = {word: bytes((word >> shift & 31) * 255 // 31 for shift in (10, 5, 0)) for word in set(words)}
    return Picture(WIDTH, HEIGHT, b"".join(colours[word] for word in words), SCALE)

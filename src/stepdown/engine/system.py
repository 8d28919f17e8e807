"""What surrounds a machine's instructions: its devices, interrupts and operating-system services."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Literal, Self

from stepdown.engine.stops import Fault
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.isa.effects import Effects
    from stepdown.objects.dynamic import Libraries

Event = Literal["trap", "interrupt"]


class Picture(NamedTuple):
    """A graphic screen: red, green and blue bytes, row by row. `scale` is how large to show a pixel."""

    width: int
    height: int
    pixels: bytes
    scale: int = 1


class System:
    """One process's devices and services. Snapshots copy it, so it holds plain data and no process.

    Whatever is not determined by that data and the process must come from `process.host`.
    """

    attached: Mapping[str, System] = {}  # plug-ins' devices, by the name of their region
    libraries: Libraries | None = None  # the dynamic loader's state

    def start(self, process: Process[Self]) -> None:
        """Called once, before the first instruction."""

    def load(self, process: Process[Self], address: int, width: int) -> int:
        """A load from a device region."""
        return process.peek(address, width)

    def store(self, process: Process[Self], address: int, width: int, value: int) -> None:
        """A store to a device region."""
        process.poke(address, width, value)

    def attend(self, process: Process[Self]) -> None:
        """Called between instructions, at the step asked for with `attend_in`. Interrupts happen here."""

    def handle(self, process: Process[Self], fault: Fault) -> int:
        """Enter the guest's handler and give its address; or raise `Exit`, or a fault that says more."""
        raise fault

    def provoke(self, process: Process[Self], event: Event, number: int) -> int | None:
        """For tests: enter the guest's handler as if this had happened at `pc`. Gives its address, if any."""
        return None

    def shortcut(self, process: Process[Self]) -> tuple[Hashable, Effects] | None:
        """The instruction at `pc` keeps needing Python. Effects that do what it is about to, and their name.

        Fast code runs them in its place, in any process of the program, so they must test all that
        they assume. The stepper and instrumented programs never use them.
        """
        return None

    def screens(self, process: Process[Self]) -> dict[str, Picture | str]:
        """What each screen shows now, by name. A text screen is its lines."""
        return {}

    def copy(self) -> Self:
        return copy.deepcopy(self)

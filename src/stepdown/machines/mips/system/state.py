"""One process's system: the data that its services and devices keep, and the engine's way in to them.

Most programs print, read and exit, so everything else is imported when a program first uses it.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Self, TypeAlias

from stepdown.engine.process import Process
from stepdown.engine.stops import Fault
from stepdown.engine.system import Event, Picture, System
from stepdown.machines.mips.layout import memory_map
from stepdown.machines.mips.registers import (
    CAUSE,
    HEAP_END,
    HEAP_LIMIT,
    HEAP_START,
    READS_BYTES,
    SC_IS_SW,
    STATUS,
    V0,
)
from stepdown.machines.mips.system import exceptions, services
from stepdown.machines.mips.system.manners import manners_of
from stepdown.machines.mips.system.mappings import Mappings
from stepdown.machines.settings import Settings
from stepdown.objects.space import AddressSpace

if TYPE_CHECKING:
    from stepdown.machines.mips.system.devices import Devices
    from stepdown.machines.shortcuts import Shortcut

MipsProcess: TypeAlias = "Process[MipsSystem]"
Action = Callable[[MipsProcess], None]

OLD_VECTOR = 0x80  # from the start of kernel text; MIPS I handlers are there


class MipsSystem(System):
    def __init__(self, space: AddressSpace, settings: Settings, added: Mapping[int, Action]) -> None:
        self.image = space.image
        self.settings = settings
        self.memory_map = memory_map(settings)
        self.manners = manners_of(space.image, settings)
        self.handler = self._find_handler()
        self.added = added

        self.heap_start, self.heap_top = space.heap
        self.mappings = Mappings(self.heap_top)
        self.generators: dict[int, int] = {}  # MARS's random streams, but for the one in the registers
        self.prompted_at = -1  # the step at which a dialog last showed its question

        self.controls: dict[tuple[int, int], int] = {}  # coprocessor 0, by number and select
        self.requests = 0  # the interrupts that have not been taken yet, as bits of Cause
        self.timer_due: int | None = None
        self._devices: Devices | None = None

    def _find_handler(self) -> int | None:
        new, old = self.memory_map.handler, self.memory_map.ktext + OLD_VECTOR
        code = [each for each in self.image.sections if each.section.kind == "code" and each.section.size]
        starts = {each.address for each in code}
        if old in starts and new not in starts:
            return old
        return new if any(each.address <= new < each.end for each in code) else None

    @property
    def devices(self) -> Devices:
        if self._devices is None:
            from stepdown.machines.mips.system.devices import Devices

            self._devices = Devices(self.settings, self.memory_map.devices)
        return self._devices

    def start(self, process: MipsProcess) -> None:
        process[STATUS] = self.manners.initial_status
        process[HEAP_START] = process[HEAP_END] = self.heap_start
        process[HEAP_LIMIT] = self.heap_top
        process[SC_IS_SW] = self.manners.sc_is_sw
        process[READS_BYTES] = not (self.manners.reads_whole_lines or process.host.is_interactive)

    def call(self, process: MipsProcess) -> None:
        """Carry out `syscall`."""
        number = process[V0]
        (self.added.get(number) or services.find(number).action)(process)

    def load(self, process: MipsProcess, address: int, width: int) -> int:
        return self.devices.load(process, address, width)

    def store(self, process: MipsProcess, address: int, width: int, value: int) -> None:
        self.devices.store(process, address, width, value)

    def attend(self, process: MipsProcess) -> None:
        if self._devices:
            self._devices.attend(process)
        exceptions.run_timer(process)
        exceptions.take_interrupt(process)

    def handle(self, process: MipsProcess, fault: Fault) -> int:
        from stepdown.machines.mips.system.faults import handle

        return handle(process, fault)

    def provoke(self, process: MipsProcess, event: Event, number: int) -> int | None:
        """A trap's number is its exception code; an interrupt's is its level, which sets a bit of Cause."""
        if self.handler is not None:
            exceptions.enter_handler(process, self.handler, number & 31 if event == "trap" else 0)
            process[CAUSE] |= (event == "interrupt") << 8 + (number & 7)
        return self.handler

    def shortcut(self, process: MipsProcess) -> Shortcut | None:
        from stepdown.machines.mips.system import shortcuts

        return shortcuts.find(process)

    def screens(self, process: MipsProcess) -> dict[str, Picture | str]:
        from stepdown.machines.mips.system.screens import screens

        return screens(process)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.mappings, twin.generators = self.mappings.copy(), dict(self.generators)
        twin.controls, twin._devices = dict(self.controls), copy.deepcopy(self._devices)
        if self.attached:
            twin.attached = copy.deepcopy(self.attached)
        return twin

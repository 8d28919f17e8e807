"""One process's devices, and the ways in which the engine calls on them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import Fault
from stepdown.engine.system import Event, Picture, System
from stepdown.machines.lc3 import addresses
from stepdown.machines.lc3.addresses import hex_word
from stepdown.machines.lc3.editions import PENNSIM, TIMER_OPTION, VIDEO_OPTION
from stepdown.machines.lc3.registers import MUST_WARN, USER_MODE
from stepdown.machines.lc3.system import faults, handlers, pennsim
from stepdown.machines.lc3.system.console import KEYBOARD_PRIORITY, Display, Keyboard
from stepdown.machines.lc3.system.devices import Control, Device
from stepdown.machines.lc3.system.traps import Inspected, trap
from stepdown.machines.settings import Settings

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run
    from stepdown.machines.shortcuts import Shortcut

WATCHED = "watched system space"
"""The name of device regions that are really memory, and become so at the first access or own trap."""


class Lc3System(System):
    def __init__(self, traits: frozenset[str], settings: Settings) -> None:
        self.traits = traits
        self.has_video = PENNSIM in traits or VIDEO_OPTION.flag(settings)
        self.boots = settings.boot
        self.keyboard, self.display = Keyboard(settings.device_delay), Display(settings.device_delay)
        devices: list[Device] = [self.keyboard, self.display, Control()]
        if PENNSIM in traits or TIMER_OPTION.flag(settings):
            devices.append(pennsim.Timer())
        if PENNSIM in traits:
            devices.append(pennsim.Protection())
        self.devices = {address: device for device in devices for address in device.addresses}
        self.is_watching = True  # until the regions named WATCHED, if any, become memory
        self.routines: dict[int, Inspected] = {}
        self.harmless_zeros = range(0)  # zeros that are known to lead to something

    def start(self, process: Run) -> None:
        process[MUST_WARN] = not (self.traits or self.boots)  # only plain runs need telling
        self.keyboard.connect(process)
        self.display.connect(process)
        if self.boots:
            from stepdown.machines.lc3.boot import operating_system_for

            image = operating_system_for(process.program.space)
            process.images += (image,) if image else ()

    def load(self, process: Run, address: int, width: int) -> int:
        device = self._reach(process, address)
        return device.read(process, address) if device else process.peek(address, width)

    def store(self, process: Run, address: int, width: int, value: int) -> None:
        device = self._reach(process, address)
        if device:
            device.write(process, address, value)
        else:
            process.poke(address, width, value)

    def attend(self, process: Run) -> None:
        self.keyboard.attend(process)

    def handle(self, process: Run, fault: Fault) -> int:
        return faults.handle(process, fault)

    def provoke(self, process: Run, event: Event, number: int) -> int | None:
        """The number is a vector: x26 for `TRAP x26`, x80 for the keyboard, x00 to x02 for exceptions."""
        entry = (addresses.TRAP_TABLE if event == "trap" else addresses.PRIVILEGE_VECTOR) + number
        if not (handler := process.peek(entry, 16)):
            return None
        if event == "trap":
            return trap(process, number)
        priority = KEYBOARD_PRIORITY if entry == addresses.KEYBOARD_VECTOR else None
        return handlers.enter(process, handler, process.pc, priority)

    def shortcut(self, process: Run) -> Shortcut | None:
        from stepdown.machines.lc3.system import shortcuts

        return shortcuts.find(process)

    def screens(self, process: Run) -> dict[str, Picture | str]:
        return {"video": pennsim.picture(process)} if self.has_video else {}

    def stop_watching(self, process: Run) -> None:
        if self.is_watching:
            self.is_watching = False
            watched = [each for each in process.memory.regions if each.name == WATCHED]
            process.memory.map(*(each._replace(name="system space", is_device=False) for each in watched))

    def _reach(self, process: Run, address: int) -> Device | None:
        if process[USER_MODE] and process[MUST_WARN]:
            process[MUST_WARN] = 0
            what = "a device register" if address >= addresses.DEVICE_PAGE else "system space"
            process.warn(
                "edition-dependent",
                f"user code touches {hex_word(address)}, {what}; the third edition would stop it here",
                "`--dialect 2` allows this without a word, and `--dialect 3` makes it an access violation",
            )
        device = self.devices.get(address)
        if device is None:
            self.stop_watching(process)
        return device

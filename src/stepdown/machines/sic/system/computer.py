"""All of one process's state outside registers and memory. The neighbouring modules act on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import Fault
from stepdown.engine.system import Event, Picture, System
from stepdown.machines.settings import Settings
from stepdown.machines.sic import options
from stepdown.machines.sic.registers import IDLE, STATUS, XE_MEMORY
from stepdown.machines.sic.system import channels, devices, faults, screens, supervisor

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.machines.sic.system.services import Service

    Run = Process["Computer"]


class Computer(System):
    """With `keeps_files`, writing to `XX.dev` leaves the rest of the file, as in SicTools."""

    def __init__(
        self,
        settings: Settings,
        memory_size: int,
        services: dict[int, Service],
        ports: dict[int, System],
        *,
        keeps_files: bool,
    ) -> None:
        self.memory_size = memory_size
        self.is_xe = memory_size == XE_MEMORY
        self.services = services
        self.devices = devices.Devices(dict(settings.devices), ports, settings.device_delay, keeps_files)
        self.supervisor = supervisor.Supervisor(options.TIMER_TICK.number(settings))
        self.channels: dict[int, channels.Channel] = {}
        self.display = screens.Display.of(settings)
        self.is_booting = settings.boot
        self.next_key_at = 0
        self.has_met_zeros = False

    def start(self, process: Run) -> None:
        devices.connect_console(process)
        if self.is_booting:
            from stepdown.machines.sic.system import boot

            process.images += (boot.bootstrap(process.architecture, self.memory_size),)
            self.devices.boot_file.ahead = boot.records(process.program.image)
        if self.display.keyboard is not None:
            process.attend_in(screens.KEY_INTERVAL)

    def attend(self, process: Run) -> None:
        screens.attend_keyboard(process)
        while True:
            channels.attend(process)
            supervisor.attend(process)
            if not process[STATUS] & IDLE:
                return

    def handle(self, process: Run, fault: Fault) -> int:
        return faults.handle(process, fault)

    def provoke(self, process: Run, event: Event, number: int) -> int | None:
        """A trap is `SVC number`. An interrupt's number is its class: 1 program, 2 timer, 3 I/O."""
        kind, code = (supervisor.SVC, number) if event == "trap" else (number, 0)
        if kind >= len(supervisor.WORK_AREAS) or not supervisor.allows(process, kind):
            return None
        return supervisor.interrupt(process, kind, code, process.pc)

    def screens(self, process: Run) -> dict[str, Picture | str]:
        return self.display.show(process.memory) if self.is_xe else {}

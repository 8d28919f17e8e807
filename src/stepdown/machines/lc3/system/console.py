"""The keyboard and the display, each a status register and a data register.

KBDR and the built-in GETC read one stream. A piped key is ready at once, or `delay` instructions
after the one before it was taken, so a run never depends on the host's timing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import InputEnded
from stepdown.machines.lc3.addresses import DDR, DSR, KBDR, KBSR, KEYBOARD_VECTOR, MEMORY_END
from stepdown.machines.lc3.registers import (
    DISPLAY_IS_DIRECT,
    KEY_INTERRUPTS,
    KEYS_ARE_DIRECT,
    LAST_KEY,
    PRIORITY,
)
from stepdown.machines.lc3.system import handlers
from stepdown.machines.lc3.system.devices import INTERRUPT_ENABLE, READY

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run

KEYBOARD_PRIORITY = 4
GLANCE_STEPS = 100_000  # between looks at the keyboard while its interrupt is enabled
MAX_EMPTY_POLLS = 70_000  # more than a 16-bit counter can time out after
MAX_IDLE_STATES = 512
BRZP_TO_PREVIOUS = 0x07FE


class Keyboard:
    addresses: tuple[int, ...] = (KBSR, KBDR)

    def __init__(self, delay: int) -> None:
        self.delay = self.ready_at = delay
        self.announced = -1  # the input position of the last key that raised an interrupt
        self.empty_polls = self.printed = 0  # polls since the input ended or the output last grew
        self.has_prompted = False  # a built-in IN is waiting for its key
        self.idle_states: set[int] = set()

    def read(self, process: Run, address: int) -> int:
        if address == KBSR:
            return self._poll(process) | INTERRUPT_ENABLE * process[KEY_INTERRUPTS]
        if self._is_ready(process):
            process[LAST_KEY] = wait_for_key(process)
            self.ready_at = process.steps + self.delay
            process.attend_in()
        return process[LAST_KEY]

    def write(self, process: Run, address: int, value: int) -> None:
        if address == KBSR:
            process[KEY_INTERRUPTS] = bool(value & INTERRUPT_ENABLE)
            self.connect(process)
            process.attend_in()

    def connect(self, process: Run) -> None:
        process[KEYS_ARE_DIRECT] = not (self.delay or process[KEY_INTERRUPTS] or process.host.is_interactive)

    def attend(self, process: Run) -> None:
        """Each key interrupts once, as soon as there is a handler and the priority allows."""
        if not process[KEY_INTERRUPTS]:
            return
        host, handler = process.host, process.peek(KEYBOARD_VECTOR, 16)
        early = self.ready_at - process.steps
        if handler and process[PRIORITY] < KEYBOARD_PRIORITY and early <= 0:
            if host.position != self.announced and host.key_ready():
                self.announced = host.position
                process.go_to(handlers.enter(process, handler, process.pc, KEYBOARD_PRIORITY))
            elif host.input_has_ended:
                self._give_up_if_idle(process)
        process.attend_in(early if early > 0 else GLANCE_STEPS)

    def _is_ready(self, process: Run) -> bool:
        return process.steps >= self.ready_at and process.host.key_ready()

    def _poll(self, process: Run) -> int:
        if process.steps < self.ready_at:
            return 0
        only_waits = process.peek(process.pc + 1 & 0xFFFF, 16) == BRZP_TO_PREVIOUS
        if process.host.has_input(keys=True) if only_waits else process.host.key_ready():
            return READY
        if only_waits or process.host.input_has_ended:
            self.empty_polls = self.empty_polls + 1 if process.host.printed == self.printed else 0
            self.printed = process.host.printed
            if only_waits or self.empty_polls > MAX_EMPTY_POLLS:
                raise InputEnded
        return 0

    def _give_up_if_idle(self, process: Run) -> None:
        """No key will come, so a state that the machine has been in before is one that it cannot leave."""
        memory = process.memory.peek(0, MEMORY_END)
        state = hash((process.pc, process.host.printed, *process.registers, memory))
        if state in self.idle_states:
            raise InputEnded
        if len(self.idle_states) >= MAX_IDLE_STATES:
            self.idle_states.clear()
        self.idle_states.add(state)


class Display:
    addresses: tuple[int, ...] = (DSR, DDR)

    def __init__(self, delay: int) -> None:
        self.delay = delay
        self.ready_at = self.enable = 0

    def read(self, process: Run, address: int) -> int:
        return READY * (process.steps >= self.ready_at) | self.enable if address == DSR else 0

    def write(self, process: Run, address: int, value: int) -> None:
        if address == DSR:
            self.enable = value & INTERRUPT_ENABLE
            self.connect(process)
        elif process.steps < self.ready_at:
            help = "before each store to DDR, wait until bit 15 of DSR is set"
            process.warn("device-busy", "the display was still busy, so this character was lost", help)
        else:
            process.host.write(bytes([value & 0xFF]))
            self.ready_at = process.steps + 1 + self.delay

    def connect(self, process: Run) -> None:
        process[DISPLAY_IS_DIRECT] = not (self.delay or self.enable)


def wait_for_key(process: Run) -> int:
    key = process.host.read_byte(keys=True)
    if key is None:
        raise InputEnded
    return key

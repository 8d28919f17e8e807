"""What a device is, and the two registers through which a program controls the processor itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn, Protocol

from stepdown.engine.stops import Exit
from stepdown.machines.lc3.addresses import MCR, PSR
from stepdown.machines.lc3.editions import PENNSIM
from stepdown.machines.lc3.registers import R6, set_status, status

if TYPE_CHECKING:
    from typing import TypeAlias

    from stepdown.engine.process import Process
    from stepdown.machines.lc3.system.state import Lc3System

    Run: TypeAlias = Process[Lc3System]

READY = CLOCK_ENABLE = 0x8000
INTERRUPT_ENABLE = 0x4000

EXIT_STATUS = "__exit_status"
"""HALT has no operand, so a program that wants an exit status leaves it in a word with this label."""


class Device(Protocol):
    addresses: tuple[int, ...]

    def read(self, process: Run, address: int) -> int: ...

    def write(self, process: Run, address: int, value: int) -> None: ...


class Control:
    """The processor status register and the machine control register."""

    addresses: tuple[int, ...] = (PSR, MCR)

    def read(self, process: Run, address: int) -> int:
        return CLOCK_ENABLE if address == MCR else status(process.registers) ^ _flipped_bits(process)

    def write(self, process: Run, address: int, value: int) -> None:
        decoded = process.instruction_at(process.pc)
        if decoded and decoded.numbers.get("base") == R6.slot and process[R6] >= PSR - 1:
            name = "PSR" if address == PSR else "machine control register"
            message = f"this store through R6 lands on the {name}"
            process.warn(
                "stack-on-device", message, "R6 starts at zero; load it with the stack's address first"
            )
        if address == PSR:
            set_status(process.registers, value ^ _flipped_bits(process))
            process.attend_in()
        elif not value & CLOCK_ENABLE:
            halt(process)


def halt(process: Run) -> NoReturn:
    words = (
        process.peek(found.address, 16) for image in process.images if (found := image.find(EXIT_STATUS))
    )
    raise Exit(next(filter(None, words), 0) & 0xFF, "--- Halting the LC-3 ---")


def _flipped_bits(process: Run) -> int:
    """PennSim sets bit 15 in supervisor mode."""
    return 0x8000 if PENNSIM in process.system.traits else 0

"""Coprocessor 0: exceptions, interrupts and the timer.

An exception saves the address of its instruction in EPC and its reason in Cause, and goes to the
program's handler. An interrupt does the same between two instructions. A device asks for one by
holding its bit in Cause; it is taken when Status has that bit and bit 0 set, and no handler is running.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.machines.mips.registers import CAUSE, COMPARE, COPROCESSOR_0, EPC, LINK_BROKEN, STATUS

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

COUNT = 9
INITIAL_STATUS = 0xFF11  # MARS's: every interrupt is allowed

INTERRUPTS_ENABLED, IN_HANDLER = 1, 2  # Status
CODE, REQUESTS, TIMER, IN_DELAY_SLOT = 0x7C, 0xFF00, 0x8000, 1 << 31  # Cause


def enter_handler(process: MipsProcess, code: int) -> None:
    """Record an exception at the current instruction."""
    in_slot = process.pending is not None
    process[EPC] = process.pc - 4 * in_slot
    process[CAUSE] = process[CAUSE] & REQUESTS | code << 2 | IN_DELAY_SLOT * in_slot
    process[STATUS] |= IN_HANDLER
    process[LINK_BROKEN] = 1


def leave_handler(process: MipsProcess) -> int:
    restore_status(process)
    return process[EPC]


def restore_status(process: MipsProcess) -> None:
    set_status(process, process[STATUS] & ~IN_HANDLER)


def set_status(process: MipsProcess, status: int) -> None:
    process[STATUS] = status
    process.attend_in()


def is_interrupt_due(process: MipsProcess) -> bool:
    status = process[STATUS]
    is_open = status & (INTERRUPTS_ENABLED | IN_HANDLER) == INTERRUPTS_ENABLED
    return is_open and bool(status & process[CAUSE] & REQUESTS)


def read_control(process: MipsProcess, number: int, sel: int) -> int:
    """A register that has no place in the register file. Count goes up by one with each instruction."""
    kept = process.system.controls.get((number, sel), 0)
    return (kept + process.steps) & 0xFFFF_FFFF if (number, sel) == (COUNT, 0) else kept


def write_control(process: MipsProcess, number: int, sel: int, value: int) -> None:
    system, register = process.system, None if sel else COPROCESSOR_0.get(number)
    is_count = (number, sel) == (COUNT, 0)
    if register:
        process[register] = value
    else:
        system.controls[number, sel] = value - process.steps * is_count
    if register is COMPARE:
        process[CAUSE] &= ~TIMER
    if register is COMPARE or is_count:
        ticks = (process[COMPARE] - read_control(process, COUNT, 0) - 1) % (1 << 32) + 1
        system.timer_due = process.steps + ticks
    process.attend_in()


def run_timer(process: MipsProcess) -> None:
    """Ask for an interrupt when Count reaches Compare. The timer is idle until one of them is written."""
    system = process.system
    if system.timer_due is not None:
        if process.steps >= system.timer_due:
            process[CAUSE] |= TIMER
            system.timer_due += 1 << 32
        process.attend_in(system.timer_due - process.steps)

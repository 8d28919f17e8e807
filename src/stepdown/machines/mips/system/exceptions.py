"""Coprocessor 0: exceptions, interrupts and the timer.

An exception saves the address of its instruction in EPC and its reason in Cause, and goes to the
program's handler. An interrupt does the same between two instructions, once Status allows it and
no handler is running. As in SPIM and MARS, each event interrupts once: a handler that forgets to
clear its bit in Cause is not entered again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine import calls
from stepdown.machines.mips.registers import (
    CAUSE,
    COMPARE,
    COPROCESSOR_0,
    EPC,
    GENERAL,
    LINK_BROKEN,
    SP,
    STATUS,
)

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

COUNT = 9
SPARE_SYSTEM, SPARE_FLOAT = 8, 9  # selects past the real ones, for registers that SPIM lets hold anything

INTERRUPTS_ENABLED, IN_HANDLER = 1, 2  # in Status
SOFTWARE, TIMER, IN_DELAY_SLOT = 0x0300, 0x8000, 1 << 31  # in Cause


def enter_handler(process: MipsProcess, handler: int, code: int) -> None:
    """Record an exception at the current instruction."""
    in_slot = process.pending is not None
    process[EPC] = process.pc - 4 * in_slot
    process[CAUSE] = process.system.requests | code << 2 | IN_DELAY_SLOT * in_slot
    process[STATUS] |= IN_HANDLER
    process[LINK_BROKEN] = 1
    calls.push_frame(process, handler, process[EPC], process[SP], is_handler=True)


def leave_handler(process: MipsProcess) -> int:
    restore_status(process)
    return process[EPC]


def restore_status(process: MipsProcess) -> None:
    calls.leave_handler(process)
    set_status(process, process[STATUS] & ~IN_HANDLER)


def set_status(process: MipsProcess, status: int) -> None:
    process[STATUS] = status
    process.attend_in()


def request(process: MipsProcess, bit: int) -> None:
    """Ask for the interrupt that has this bit in Cause."""
    process.system.requests |= bit
    process[CAUSE] |= bit


def withdraw(process: MipsProcess, bit: int) -> None:
    process.system.requests &= ~bit
    process[CAUSE] &= ~bit


def take_interrupt(process: MipsProcess) -> None:
    system, status = process.system, process[STATUS]
    due = system.requests & (status | system.manners.unmasked)
    is_allowed = status & INTERRUPTS_ENABLED and not status & IN_HANDLER
    if due and is_allowed and system.handler is not None:
        enter_handler(process, system.handler, 0)
        system.requests &= ~due
        process.go_to(system.handler)


def read_control(process: MipsProcess, number: int, sel: int) -> int:
    """A register that has no place in the register file. Count is kept as its distance from the ticks."""
    kept = process.system.controls.get((number, sel), 0)
    return (kept + _ticks(process)) & 0xFFFF_FFFF if (number, sel) == (COUNT, 0) else kept


def copy_control(process: MipsProcess, rt: int, number: int, sel: int) -> None:
    process[GENERAL[rt]] = read_control(process, number, sel)


def write_control(process: MipsProcess, number: int, sel: int, value: int) -> None:
    system, register = process.system, None if sel else COPROCESSOR_0.get(number)
    is_count = (number, sel) == (COUNT, 0)
    if register is CAUSE:
        system.requests |= value & ~process[CAUSE] & SOFTWARE
    if register:
        process[register] = value
    else:
        system.controls[number, sel] = value - _ticks(process) * is_count
    if register is COMPARE:
        withdraw(process, TIMER)
    if register is COMPARE or is_count:
        to_go = (process[COMPARE] - read_control(process, COUNT, 0) - 1) % (1 << 32) + 1
        system.timer_due = (_ticks(process) + to_go) * system.manners.steps_per_tick
    process.attend_in()


def run_timer(process: MipsProcess) -> None:
    """Interrupt when Count reaches Compare. The timer is idle until one of them is written."""
    system = process.system
    if system.timer_due is not None:
        if process.steps >= system.timer_due:
            request(process, TIMER)
            system.timer_due += system.manners.steps_per_tick << 32
        process.attend_in(system.timer_due - process.steps)


def _ticks(process: MipsProcess) -> int:
    return process.steps // process.system.manners.steps_per_tick

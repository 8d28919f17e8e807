"""Entering and leaving a handler: an interrupt's, an exception's or a third-edition trap's.

The two modes each have a stack; R6 is the current one's pointer and a saved register holds the other.
A handler starts with the address to return to at R6 + 0, and the old PSR at R6 + 1.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.calls import leave_handler, push_frame
from stepdown.engine.stops import Fault
from stepdown.machines.lc3.registers import PRIORITY, R6, SAVED_SSP, SAVED_USP, USER_MODE, set_status, status

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run


def enter(process: Run, handler: int, resume_at: int, priority: int | None = None) -> int:
    push_frame(process, handler, resume_at, process[R6], is_handler=True)
    psr = status(process.registers)
    if process[USER_MODE]:
        process[SAVED_USP], process[R6], process[USER_MODE] = process[R6], process[SAVED_SSP], 0
    for word in (psr, resume_at):
        process[R6] -= 1
        process.poke(process[R6], 16, word)
    if priority is not None:
        process[PRIORITY] = priority
    return handler


def leave(process: Run) -> int:
    """RTI."""
    if process[USER_MODE]:
        help = "only a handler may use RTI; a subroutine ends with RET"
        raise Fault("privilege-violation", "RTI in user mode", help)
    resume_at, psr = (process.peek(process[R6] + offset & 0xFFFF, 16) for offset in (0, 1))
    process[R6] += 2
    set_status(process.registers, psr)
    if process[USER_MODE]:
        process[SAVED_SSP], process[R6] = process[R6], process[SAVED_USP]
    leave_handler(process)
    process.attend_in()  # the priority may have fallen
    return resume_at

"""What compiled C asks of the machine: the end of input, files, and a halt that explains itself.

A program that only prints, reads keys and ends normally needs none of these traps, so its `.obj`
also runs on other simulators.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.stops import Fault
from stepdown.machines import c_services
from stepdown.machines.lc3.c_memory import STACK_MARGIN, stack_limit
from stepdown.machines.lc3.registers import R0, R3, R5, R6

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run

END_OF_INPUT = 0xFFFF
MAX_ARRAY = 0x7FFF


def is_reading(process: Run) -> bool:
    """Whether this GETC is the C library's."""
    labels = (image.find("__key_or_end") for image in process.images)
    return any(label and label.address == process.pc for label in labels)


def read(process: Run) -> int:
    byte = process.host.read_byte()
    return END_OF_INPUT if byte is None else byte


def check_stack(process: Run) -> None:
    """R6 is out of sight of the limit. It may be only deep, or on a stack that assembly set up."""
    heap_end, limit = (process.images[0].find(name) for name in ("__heap_end", "__stack_limit"))
    if heap_end is None or limit is None:
        raise c_services.stack_overflow()
    end = process.peek(heap_end.address, 16)
    if process[R5] < end:
        return
    if not end + STACK_MARGIN < process[R6] <= process[R5] + 1:
        raise c_services.stack_overflow()
    process.poke(limit.address, 16, stack_limit(end, process[R6], 0x4000))


def division_by_zero(process: Run) -> NoReturn:
    raise Fault("division-by-zero", "division by zero", "compare the divisor with 0 before dividing")


def check_array(process: Run) -> None:
    """R3 is the size of a variable-length array that is about to go on the stack."""
    if process[R3] > min(process[R6], MAX_ARRAY):
        raise c_services.array_too_large()


def serve_library(process: Run) -> None:
    process[R0] = c_services.serve(process, process[R6])

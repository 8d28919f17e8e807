"""How a program ends, well or badly.

The machine has no halt instruction. SicTools programs end with a jump to itself, and the book's
return to the system that called them, so both count as a normal exit.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.describe import placement_of
from stepdown.engine.stops import Exit, Fault
from stepdown.machines.sic.registers import RETURN_TO_SYSTEM, STATUS, SUPERVISOR, A
from stepdown.machines.sic.system import supervisor

if TYPE_CHECKING:
    from stepdown.machines.sic.system.computer import Run

# The ICODE of each fault's program interrupt.
_INTERRUPT_CODES = {
    "illegal-instruction": 0,
    "privileged-instruction": 1,
    "bad-address": 2,
    "protected": 3,
    "division-by-zero": 4,
    "float-overflow": 4,
}
LONGEST_SLIDE = 8192  # some programs start by running through their own reserved space
_HOW_TO_END = "end the program with RSUB, or with a jump to itself: `HALT J HALT`"


def handle(process: Run, fault: Fault) -> int:
    """Enter the handler for program interrupts, if there is one. It gets the next instruction's address."""
    if process.pc == RETURN_TO_SYSTEM:
        raise Exit
    if fault.code in _INTERRUPT_CODES and supervisor.allows(process, supervisor.PROGRAM):
        decoded = process.instruction_at(process.pc)
        following = process.pc + (decoded.size if decoded else 1)
        return supervisor.interrupt(process, supervisor.PROGRAM, _INTERRUPT_CODES[fault.code], following)
    if fault.code == "bad-address":
        size = process.system.memory_size
        cause = "the address jumped to" if fault.access == "fetch" else "the index or pointer"
        fault.help = f"memory ends at {size - 1:X}; check {cause}"
    elif fault.code == "illegal-instruction" and not process.system.is_xe:
        fault.help = "plain SIC has only 3-byte instructions; for SIC/XE's, use `-m sicxe`"
        placement = placement_of(process, process.pc)
        if placement and placement.content != "instruction":
            fault.help = f"this is data, not code; {_HOW_TO_END}"
    raise fault


def jump_to_itself(process: Run) -> int:
    """A halt, unless an interrupt is on its way."""
    supervisor.wait(process)
    return process.pc


def return_to_itself(process: Run) -> NoReturn:
    message = "this RSUB returns to itself, because the JSUB before it overwrote L; the program stops here"
    process.warn("lost-return-address", message, "save L with STL before the call, and LDL it before RSUB")
    raise Exit


def zero_word(process: Run) -> None:
    """000000 is `LDA 0`, and also what a program meets when it runs on past its last instruction."""
    pc, placement = process.pc, placement_of(process, process.pc)
    is_inside = any(image.section_at(pc) for image in process.images)
    if not any(process.memory.peek(pc + 3, LONGEST_SLIDE if is_inside else 3)):
        _blame_last_instruction(process)
        raise Fault("ran-off-the-end", "the program has run on into empty memory", _HOW_TO_END)
    if placement and placement.content != "instruction" and not process.system.has_met_zeros:
        process.system.has_met_zeros = True
        help = f"name the first instruction after END, and {_HOW_TO_END}"
        process.warn("running-into-data", "the program is running this data as instructions", help)
    process[A] = process.load(0, 24)


def _blame_last_instruction(process: Run) -> None:
    """If the program slid here through its data, say where its instructions ended."""
    placement = placement_of(process, process.came_from)
    if placement is None or placement.content != "instruction":
        code = (each.offset for each in process.images[0].placements if each.content == "instruction")
        process.came_from = max((each for each in code if each < process.pc), default=process.came_from)


def require_supervisor(process: Run) -> None:
    if not process[STATUS] & SUPERVISOR:
        privileged(process)


def privileged(process: Run) -> NoReturn:
    message = "this instruction is privileged, but the machine is in user mode"
    raise Fault("privileged-instruction", message, "ask the supervisor to do it, with SVC")


def division_by_zero(process: Run) -> NoReturn:
    raise Fault("division-by-zero", "division by zero", "compare the divisor with 0 before dividing")


def float_overflow(process: Run) -> NoReturn:
    raise Fault("float-overflow", "the result is too large for a 48-bit float")


def bad_indexing(process: Run) -> NoReturn:
    message = "this instruction combines indexing with immediate or indirect addressing"
    raise Fault("illegal-instruction", message, "`--set indexed-indirect=true` allows `@POINTER,X`")

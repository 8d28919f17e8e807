"""TRAP: the built-in services, and the way into a routine that the program supplied.

A second-edition routine expects its return address in R7 and ends with RET. A third-edition one
expects a frame on the supervisor stack and ends with RTI. When no edition is chosen we look at the
routine: if it can reach an RTI, it is of the third kind.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepdown.engine.calls import push_frame
from stepdown.engine.stops import Fault, InputEnded, Pause
from stepdown.isa.values import Register
from stepdown.machines.lc3 import addresses
from stepdown.machines.lc3.editions import PENNSIM, SECOND, THIRD
from stepdown.machines.lc3.flow import reachable
from stepdown.machines.lc3.registers import R0, R1, R6, R7, RESULT, USER_MODE
from stepdown.machines.lc3.system import c_runtime, handlers
from stepdown.machines.lc3.system.console import wait_for_key
from stepdown.machines.lc3.system.devices import halt
from stepdown.machines.library_calls import LibraryCalls
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run

PROMPT = b"\nInput a character> "


class Service(NamedTuple):
    """The second edition's routines leave the condition codes of the register that they load last."""

    perform: Callable[[Run], None]
    flags_from: Register | None = R7  # None: not a routine at all, so it changes no register


def get_character(process: Run) -> None:
    process[R0] = c_runtime.read(process) if c_runtime.is_reading(process) else wait_for_key(process)


def put_character(process: Run) -> None:
    process.host.write(bytes([process[R0] & 0xFF]))


def put_string(process: Run) -> None:
    process.host.write(process.read_string(process[R0]))


def prompt_for_character(process: Run) -> None:
    keyboard = process.system.keyboard
    if not keyboard.has_prompted:
        process.host.write(PROMPT)
    try:
        get_character(process)
    except (Pause, InputEnded):
        keyboard.has_prompted = True  # the instruction runs afresh, but must not prompt again
        raise
    keyboard.has_prompted = False
    process.host.write(bytes([process[R0]]) + b"\n")


def put_packed_string(process: Run) -> None:
    rest = process.memory.peek(process[R0], addresses.MEMORY_END)  # low bytes come first in memory too
    process.host.write(rest.partition(b"\0")[0])


_LIBRARIES = LibraryCalls(R0, R1, not_open=-1)
SERVICES = {
    addresses.GETC: Service(get_character, R0),
    addresses.OUT: Service(put_character, R1),
    addresses.PUTS: Service(put_string),
    addresses.IN: Service(prompt_for_character),
    addresses.PUTSP: Service(put_packed_string),
    addresses.HALT: Service(halt),
    0xF0: Service(_LIBRARIES.open, R0),
    0xF1: Service(_LIBRARIES.find, R0),
    0xF2: Service(_LIBRARIES.close, R0),
    0xF3: Service(_LIBRARIES.last_error, R0),
    0xF4: Service(c_runtime.check_stack, None),
    0xF5: Service(c_runtime.division_by_zero),
    0xF6: Service(c_runtime.check_array, None),
    0xF7: Service(c_runtime.serve_library, R0),
}


def trap(process: Run, vector: int) -> int | None:
    traits, following = process.system.traits, process.pc + 1 & 0xFFFF
    routine = process.peek(vector, 16)
    if routine:
        process.system.stop_watching(process)
        if is_handler(process, routine):
            return handlers.enter(process, routine, following)
        push_frame(process, routine, following, process[R6])
        process[R7] = following
        if PENNSIM in traits:
            process[USER_MODE] = 0
        return routine
    service = SERVICES.get(vector)
    if service is None:
        raise _unassigned(vector)
    service.perform(process)
    if SECOND in traits and service.flags_from:
        process[R7] = following
        process[RESULT] = process[service.flags_from]
    return None


def is_handler(process: Run, routine: int) -> bool:
    """Whether the routine is entered in the third edition's way."""
    traits = process.system.traits
    return THIRD in traits or (SECOND not in traits and inspect(process, routine).ends_with_rti)


class Inspected(NamedTuple):
    """What a routine was found to be, while memory from its first address to its last holds `words`."""

    addresses: tuple[int, ...]
    words: bytes
    ends_with_rti: bool


def inspect(process: Run, routine: int) -> Inspected:
    known = process.system.routines.get(routine)
    if known is None or process.memory.peek(known.addresses[0], len(known.words) // 2) != known.words:
        seen: set[int] = set()
        code = reachable(routine, process.instruction_at, seen)
        found = any(decoded.instruction.mnemonic == "RTI" for decoded in code)
        words = process.memory.peek(min(seen), max(seen) + 1 - min(seen))
        known = process.system.routines[routine] = Inspected(tuple(sorted(seen)), words, found)
    return known


def _unassigned(vector: int) -> Fault:
    if int(str(vector), 16) in SERVICES:
        help = f"{vector} is decimal; did you mean `TRAP x{vector}`?"
    else:
        help = f"x20 to x25 are built in; for another, store its routine's address at x{vector:04X} first"
    return Fault("unassigned-trap", f"there is no service routine for TRAP x{vector:02X}", help)

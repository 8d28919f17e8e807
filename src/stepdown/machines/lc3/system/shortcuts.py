"""The usual cases of the console's registers, of a TRAP to the program's own routine, and of RTI.

They are all that an operating system does to print a character, so a booted program stays in fast code.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Value, concat, constant, select
from stepdown.machines.lc3.addresses import DDR, DSR, KBDR, KBSR, TRAP_TABLE
from stepdown.machines.lc3.editions import PENNSIM, SECOND, STUB, THIRD
from stepdown.machines.lc3.instructions import permitted
from stepdown.machines.lc3.registers import (
    DISPLAY_IS_DIRECT,
    KEY_INTERRUPTS,
    KEYS_ARE_DIRECT,
    LAST_KEY,
    MUST_WARN,
    PRIORITY,
    R6,
    R7,
    RESULT,
    SAVED_SSP,
    SAVED_USP,
    USER_MODE,
    N,
    P,
    Z,
)
from stepdown.machines.lc3.system import handlers, traps
from stepdown.machines.lc3.system.devices import READY
from stepdown.machines.shortcuts import Ports, Shortcut, assume, port_shortcut, shortcut, waiting_key

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run

LONGEST_ROUTINE = 256  # of those whose words are compared at each call


def find(process: Run) -> Shortcut | None:
    decoded, traits = process.code.decode(process.pc, process.memory)
    if decoded.instruction.mnemonic == "RTI":
        return shortcut(process, "RTI", _return_from_handler)
    if decoded.instruction.group != "trap" or STUB in traits:
        return port_shortcut(process, _CONSOLE)
    vector = decoded.word & 0xFF
    routine = process.peek(vector, 16)
    if not routine:
        return None
    # With no edition chosen, the way in depends on the routine's own instructions.
    path = () if traits & {SECOND, THIRD} else traps.inspect(process, routine).addresses
    if len(path) > LONGEST_ROUTINE:
        return None
    words = tuple((address, process.peek(address, 16)) for address in (vector, *path))
    return shortcut(process, words, partial(_trap, words, traps.is_handler(process, routine)))


def _trap(words: tuple[tuple[int, int], ...], is_handler: bool, cpu: Cpu) -> None:
    """`words` is what memory must hold, starting with the vector."""
    vector, routine = words[0]
    permitted(cpu, cpu.pc)
    cpu.load(TRAP_TABLE, 16)  # so as to take the long way while system space is watched
    for address, word in words:
        cpu.escape(traps.trap, vector, when=cpu.load(address, 16).ne(word))
    cpu.jump(routine, kind="call")
    if is_handler:
        is_user, stack, result = cpu[USER_MODE], cpu[R6], cpu[RESULT]
        codes = select(result.lt(0), N, select(result.eq(0), Z, P, 16))
        psr = is_user.zext(16) << 15 | cpu[PRIORITY].zext(16) << 8 | codes
        cpu[R6] = select(is_user, cpu[SAVED_SSP], stack) - 2
        cpu[SAVED_USP], cpu[USER_MODE] = select(is_user, stack, cpu[SAVED_USP]), 0
        cpu.store(cpu[R6], concat(psr, cpu.next))
    else:
        cpu[R7] = cpu.next
        if cpu.has(PENNSIM):
            cpu[USER_MODE] = 0


def _return_from_handler(cpu: Cpu) -> None:
    permitted(cpu, cpu.pc)
    cpu.escape(handlers.leave, when=cpu[USER_MODE] | cpu[KEY_INTERRUPTS])
    resume_at, psr, stack = cpu.load(cpu[R6], 16), cpu.load(cpu[R6] + 1, 16), cpu[R6] + 2
    is_user = psr.bit(15)
    cpu[USER_MODE], cpu[PRIORITY] = is_user, psr.bits(10, 8)
    cpu[RESULT] = select((psr & N).ne(0), -1, (psr & (Z | P)).eq(P).zext(16))
    cpu[R6], cpu[SAVED_SSP] = select(is_user, cpu[SAVED_USP], stack), select(is_user, stack, cpu[SAVED_SSP])
    cpu.jump(resume_at, kind="return")


def _needs_no_warning(cpu: Cpu) -> Value:
    return ~(cpu[USER_MODE] & cpu[MUST_WARN])


def _keyboard_status(cpu: Cpu) -> Value:
    waiting_key(cpu, cpu[KEYS_ARE_DIRECT] & _needs_no_warning(cpu))
    return constant(READY, 16)


def _keyboard_data(cpu: Cpu) -> Value:
    return waiting_key(cpu, cpu[KEYS_ARE_DIRECT] & _needs_no_warning(cpu), into=LAST_KEY)


def _display_status(cpu: Cpu) -> Value:
    assume(cpu, cpu[DISPLAY_IS_DIRECT] & _needs_no_warning(cpu))
    return constant(READY, 16)


def _display_data(cpu: Cpu, character: Value) -> None:
    _display_status(cpu)
    cpu.print("byte", character)


_CONSOLE = Ports({KBSR: _keyboard_status, KBDR: _keyboard_data, DSR: _display_status}, {DDR: _display_data})

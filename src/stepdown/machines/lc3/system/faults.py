"""Exceptions. The program's own handler gets them if it has one; otherwise we explain them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.describe import placement_of
from stepdown.engine.stops import Fault
from stepdown.machines.lc3 import addresses
from stepdown.machines.lc3.addresses import DEVICE_PAGE, USER_SPACE, hex_word, is_user_space
from stepdown.machines.lc3.editions import PENNSIM, THIRD
from stepdown.machines.lc3.registers import R6, USER_MODE
from stepdown.machines.lc3.system import handlers

if TYPE_CHECKING:
    from stepdown.machines.lc3.system.devices import Run

MAX_GAP_IN_GENERATED_CODE = 256
STACK_WORDS_CHECKED = 32

VECTORS = {
    "privilege-violation": addresses.PRIVILEGE_VECTOR,
    "illegal-instruction": addresses.ILLEGAL_VECTOR,
    "access-violation": addresses.ACCESS_VECTOR,
}


def handle(process: Run, fault: Fault) -> int:
    traits = process.system.traits
    if THIRD in traits and process[USER_MODE] and not is_user_space(process.pc):
        fault = _violation(process, process.pc)  # the fetch fails before the word is decoded
    handler = process.peek(VECTORS[fault.code], 16) if fault.code in VECTORS else 0
    if handler and PENNSIM not in traits:
        return handlers.enter(process, handler, process.pc)
    fault.help = _overwritten_code(process) or fault.help
    raise fault


def access_violation(process: Run, address: int) -> NoReturn:
    raise _violation(process, address)


def needs_pennsim(process: Run) -> NoReturn:
    word, placement = hex_word(process.peek(process.pc, 16)), placement_of(process, process.pc)
    is_data = placement and placement.content != "instruction"
    help = "" if is_data else "if the program was written for PennSim, use `--set pennsim=true`"
    raise Fault("illegal-instruction", f"the value {word} is not an instruction of the LC-3", help)


def run_unloaded_word(process: Run) -> None:
    """Zeros are NOPs, and programs do run through them to more code. Stop those that cannot be doing so."""
    system, pc = process.system, process.pc
    if pc in system.harmless_zeros or (THIRD in system.traits and process.peek(addresses.ACCESS_VECTOR, 16)):
        return
    rest = process.memory.peek(pc, max(0, DEVICE_PAGE - pc))
    zeros = (len(rest) - len(rest.lstrip(b"\0"))) // 2
    is_loaded = any(image.section_at(pc + zeros) for image in process.images)
    leads_on = pc + zeros < DEVICE_PAGE and (is_loaded or zeros < MAX_GAP_IN_GENERATED_CODE)
    if leads_on and (pc >= USER_SPACE or not process[USER_MODE]):
        system.harmless_zeros = range(pc, pc + zeros)
        return
    decoded = process.instruction_at(process.came_from)
    if process.came_from == pc - 1 or decoded is None:
        help = "is a HALT or RET missing?"
    elif decoded.instruction.mnemonic == "RET":
        help = "RET goes to the address in R7; was it overwritten, or should the main program HALT instead?"
    else:
        help = "check the address that it jumped to"
    raise Fault("no-code", f"the program ran on to {hex_word(pc)}, where there is no code", help)


def _violation(process: Run, address: int) -> Fault:
    help = "user code may touch only x3000 to xFDFF; for second-edition code, use `--dialect 2`"
    if PENNSIM in process.system.traits:
        help = f"bit {address >> 12} of the memory protection register, at xFE12, is clear"
    return Fault("access-violation", f"access violation at {hex_word(address)}", help, address=address)


def _overwritten_code(process: Run) -> str:
    """The likely cause, if instructions at the fault or the stack pointer are not those that were loaded."""
    stack = process[R6]
    if stack and any(_is_overwritten(process, stack + offset) for offset in range(STACK_WORDS_CHECKED)):
        return f"the stack has grown over the code, to {hex_word(stack)}; does a recursion never end?"
    changed = next((each for each in (process.pc, process.came_from) if _is_overwritten(process, each)), None)
    return "" if changed is None else f"the program has overwritten its instruction at {hex_word(changed)}"


def _is_overwritten(process: Run, address: int) -> bool:
    placement, placed = placement_of(process, address), process.images[0].section_at(address)
    if not (placed and placement and placement.content == "instruction"):
        return False
    start = 2 * (address - placed.address)
    return placed.data[start : start + 2] != process.memory.peek(address, 1)

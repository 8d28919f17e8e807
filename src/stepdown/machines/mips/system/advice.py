"""The likely cause of a bad address, in the programmer's terms. No hint is better than a wrong one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.describe import place_of, placement_of
from stepdown.engine.stops import Fault
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.machines.mips.instructions.control import BREAK_DIVIDE, BREAK_OVERFLOW, check_failure
from stepdown.machines.mips.layout import SELF_MODIFYING, STACK_SIZE
from stepdown.machines.mips.loading import STACK_GUARD
from stepdown.machines.mips.registers import A0, A1, AT, GENERAL, RA, SP, V0
from stepdown.machines.mips.system import services
from stepdown.objects.image import Located
from stepdown.source.diagnostics import Diagnostic, warning

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

NEAR_NULL = 0x1_0000
LOOK_BACK = 12  # instructions


def explained(process: MipsProcess, fault: Fault) -> Fault:
    if fault.code == "break":
        return _failed_check(process) or fault
    if fault.access is None or fault.help:
        return fault
    region, placed = process.memory.region_at(fault.address), process.system.image.section_at(fault.address)
    if fault.access == "fetch":
        fault.help = _about_jump(process)
    elif region and region.name == STACK_GUARD and process[SP] < region.end + NEAR_NULL:
        return _stack_overflow(process, fault)
    elif fault.code == "protected" and region and "x" in region.permissions:
        fault.help = (
            "variables belong after `.data`; "
            f"a program that means to change its own code needs `--set {SELF_MODIFYING.name}=true`"
        )
    elif fault.code == "protected" and placed and placed.section.kind == "constants":
        fault.help = "constants and string literals cannot be changed; copy it into an array first"
    elif decoded := process.instruction_at(process.pc):
        fault.help = _about_pointer(process, fault, decoded)
    return fault


def _failed_check(process: MipsProcess) -> Fault | None:
    """Some pseudo-instructions test their operands, and run a bare `break` if they are wrong."""
    span = place_of(process, process.pc)
    written = span.text.lower() if span else ""
    if written.startswith(("div", "rem")):
        return check_failure("break", BREAK_DIVIDE)
    return check_failure("break", BREAK_OVERFLOW) if written.startswith("mulo") else None


def missing_return(process: MipsProcess) -> Diagnostic | None:
    """The program has run past its end. Did the procedure that was called last have no way back?"""
    call, callee = _last_call(process)
    if call is None or callee is None or not call.address < callee.address < process.pc:
        return None
    body = [process.instruction_at(address) for address in range(callee.address, process.pc, 4)]
    if any(each is None or each.instruction.mnemonic in ("jr", "j") for each in body):
        return None
    message = f"`{callee.symbol.name}` never returned: the program ran past its last instruction and ended"
    remark = warning("missing-return", message, place_of(process, process.pc - 4), help="add `jr $ra`")
    return remark.also(place_of(process, call.address), "called here")


def _last_call(process: MipsProcess) -> tuple[Decoded | None, Located | None]:
    """The `jal` that $ra leads back to, and its target. With delay slots, the call is one further back."""
    for distance in (4, 8):
        call = process.instruction_at((process[RA] - distance) & process.address_mask)
        if call and call.instruction.mnemonic == "jal":
            target = call.address & 0xF000_0000 | call.numbers["target"] << 2
            return call, process.system.image.label_before(target)
    return None, None


def _stack_overflow(process: MipsProcess, fault: Fault) -> Fault:
    size = STACK_SIZE.number(process.system.settings)
    call, callee = _last_call(process)
    if callee and call and callee.address <= min(call.address, process.pc):
        help = f"`{callee.symbol.name}` keeps being called again: does its recursion ever reach a base case?"
    else:
        help = "look for recursion that never ends, or a loop that pushes more than it pops"
    message = f"stack overflow: the stack has outgrown its {size:,} bytes"
    return Fault("stack-overflow", message, help, access=fault.access, address=fault.address)


def _about_jump(process: MipsProcess) -> str:
    jump, pc = process.instruction_at(process.came_from), process.pc
    mnemonic = jump.instruction.mnemonic if jump else ""
    if jump and mnemonic in ("jr", "jalr"):
        register = GENERAL[jump.numbers["rs"]]
        if _is_compiled(process, jump.address):
            is_return = register is RA
            return "did an array overflow its frame?" if is_return else "is this function pointer valid?"
        if register is RA and pc == 0 and not process.system.manners.calls_main:
            return "in MARS nothing calls `main`, so it cannot return: end with `li $v0, 10` and `syscall`"
        if register is not RA:
            return f"{register.name} should hold the address of an instruction; `la` gives a label's address"
        return (
            "$ra holds no return address: load it from the slot where it was saved, with $sp as it was then"
        )
    if process.came_from + 4 == pc:
        return "the program ran past its last instruction: is a return, `eret` or exit missing?"
    placement = placement_of(process, pc)
    return "that label is in the data segment: is `.text` missing before it?" if placement else ""


def _about_pointer(process: MipsProcess, fault: Fault, decoded: Decoded) -> str:
    if decoded.instruction.mnemonic == "syscall":
        return _about_buffer(process, fault)
    if "base" not in decoded.numbers:
        return ""
    base = GENERAL[decoded.numbers["base"]]
    if _is_compiled(process, process.pc) or placement_of(process, process.pc) is None:
        return "this is a null pointer" if process[base] == 0 else ""
    if hint := _loaded_by_mistake(process, base):
        return hint
    if base is SP:
        is_aligned = fault.code != "unaligned"
        return (
            "more has been popped than was pushed"
            if is_aligned
            else "keep $sp and its offsets multiples of 4"
        )
    if fault.code == "unaligned" and process.memory.region_at(fault.address):
        return _about_alignment(process, fault.address)
    if base.is_zero:
        return "this number is used as an address; `li` puts a number in a register"
    if process[base] == 0:
        return f"{base.name} is 0, a null pointer: was it given an address?"
    if process[base] < NEAR_NULL:
        return (
            f"{base.name} holds {process[base]}, which is too small for an address: add it to the array's own"
        )
    return ""


def _about_buffer(process: MipsProcess, fault: Fault) -> str:
    service = services.find(process[V0])
    register = next(
        (each for each in (A0, A1) if each in service.reads and process[each] == fault.address), None
    )
    if register is None:
        return f"{service.name} ran past the end of its buffer's memory"
    return _loaded_by_mistake(process, register) or (
        f"{service.name} needs an address in {register.name}, from `la`"
        + ("; print_int is service 1, and print_char 11" if service.name == "print_string" else "")
    )


def _about_alignment(process: MipsProcess, address: int) -> str:
    label = process.system.image.label_before(address)
    if label and label.address % 4 and (address - label.address) % 4 == 0:
        return f"`{label.symbol.name}` does not start at a multiple of 4: put `.align 2` before it"
    return "words are 4 bytes apart, so multiply an index by 4; for a single byte use `lb` or `sb`"


def _loaded_by_mistake(process: MipsProcess, register: Register) -> str:
    """`lw $t0, label` where `la` was meant."""
    for address in range(process.pc - 4, max(0, process.pc - 4 * LOOK_BACK), -4):
        decoded = process.instruction_at(address)
        if decoded is None or decoded.instruction.group == "jump":
            break
        written = decoded.instruction.written
        if written and decoded.numbers[written[0]] == register.slot and decoded.instruction.group != "store":
            span = place_of(process, address)
            is_from_label = decoded.instruction.group == "load" and decoded.numbers.get("base") == AT.slot
            if span and is_from_label and process.memory.region_at(process[register]) is None:
                return (
                    f"the `{decoded.instruction.mnemonic}` on line {span.line} put what is stored at a label "
                    f"in {register.name}; for the label's address, use `la`"
                )
            break
    return ""


def _is_compiled(process: MipsProcess, address: int) -> bool:
    placement = placement_of(process, address)
    return bool(placement and placement.span.origin)

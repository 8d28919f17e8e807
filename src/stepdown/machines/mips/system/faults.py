"""What happens when an instruction cannot complete: a normal end, the program's handler, or an error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import Exit, Fault
from stepdown.machines.mips.layout import EXIT_STUB
from stepdown.machines.mips.registers import BAD_ADDRESS, RA
from stepdown.machines.mips.system.exceptions import enter_handler
from stepdown.machines.mips.system.options import EXCEPTIONS

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

LOAD_ERROR, STORE_ERROR, SYSCALL = 4, 5, 8

_CODES = {
    "unknown-syscall": SYSCALL,
    "bad-syscall": SYSCALL,
    "break": 9,
    "illegal-instruction": 10,
    "overflow": 12,
    "trap": 13,
}

# Expected outputs recorded with SPIM hold these names, spaces and all.
_IGNORABLE = {
    4: "[Address error in inst/data fetch]",
    5: "[Address error in store]",
    6: "[Bad instruction address]",
    7: "[Bad data address]",
    9: "[Breakpoint]",
    10: "[Reserved instruction]",
    12: "[Arithmetic overflow]",
    13: "[Trap]",
}


def handle(process: MipsProcess, fault: Fault) -> int:
    system, code = process.system, _exception_code(process, fault)
    if fault.access == "fetch" and _is_just_past_code(process):
        if process.pending is not None:  # the last instruction was a jump, and its slot is empty
            return process.pending
        if system.manners.may_run_off_the_end:
            _warn_if_return_is_missing(process)
            raise Exit
    is_in_kernel = system.memory_map.ktext <= process.pc < system.memory_map.kdata
    if code is not None and system.handler is not None and not is_in_kernel:
        if fault.access:
            process[BAD_ADDRESS] = fault.address
        enter_handler(process, system.handler, code)
        return system.handler

    from stepdown.machines.mips.system.advice import explained

    fault = explained(process, fault)
    if code in _IGNORABLE and _is_ignored(process, fault):
        process.warn(fault.code, fault.message, fault.help)
        process.host.write(f"  Exception {code}  {_IGNORABLE[code]}  occurred and ignored\n".encode())
        return (process.pc & ~3) + 4 if process.pending is None else process.pending
    raise fault


def _warn_if_return_is_missing(process: MipsProcess) -> None:
    """Running past the end is how MARS programs finish, but hardly from inside a procedure."""
    if process[RA] not in (0, EXIT_STUB):
        from stepdown.machines.mips.system.advice import missing_return

        if remark := missing_return(process):
            process.host.warn(remark)


def _is_ignored(process: MipsProcess, fault: Fault) -> bool:
    """Even SPIM stops when it has lost the code, filled the stack, or given a service a bad address."""
    choice = EXCEPTIONS.text(process.system.settings)
    is_asked = choice == "ignore" or (choice == "auto" and process.system.manners.ignores_exceptions)
    decoded = process.instruction_at(process.pc & ~3)
    can_go_on = decoded.instruction.mnemonic != "syscall" if decoded else fault.access is None
    return is_asked and can_go_on and fault.code != "stack-overflow"


def _exception_code(process: MipsProcess, fault: Fault) -> int | None:
    """For Cause. A fault that has none, such as the loader's, is not the program's to handle."""
    if fault.access is None:
        return _CODES.get(fault.code)
    if fault.code == "unaligned" and fault.access != "fetch":
        return STORE_ERROR if fault.access == "store" else LOAD_ERROR
    return process.system.manners.unmapped_codes[("load", "store", "fetch").index(fault.access)]


def _is_just_past_code(process: MipsProcess) -> bool:
    system = process.system
    return process.pc < system.memory_map.ktext and any(
        each.end == process.pc and each.section.kind == "code" for each in system.image.sections
    )

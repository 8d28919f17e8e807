"""Coprocessor 0, and the hints that mean nothing without a pipeline or caches.

As in SPIM and MARS, any code may use these: there is no user mode to keep it out.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.stops import Fault
from stepdown.isa.cpu import Cpu
from stepdown.isa.operands import Selector
from stepdown.isa.values import Register
from stepdown.machines.mips.instructions.table import INSTRUCTIONS
from stepdown.machines.mips.registers import COPROCESSOR_0, GENERAL, STATUS, THREAD_POINTER
from stepdown.machines.mips.system import exceptions

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

system = INSTRUCTIONS.group("system")
hint = INSTRUCTIONS.group("hint")


@system("mfc0 {rt}, {control}, {sel}", "010000 00000 rt:5 control:5 00000000 sel:3")
@system("mfc0 {rt}, {control}", "010000 00000 rt:5 control:5 00000000 000")
def mfc0(cpu: Cpu, rt: Register, control: int, sel: int = 0) -> None:
    """Copy to `rt` from coprocessor 0: `$8` BadVAddr, `$9` Count, `$12` Status, `$13` Cause, `$14` EPC."""
    if control in COPROCESSOR_0 and not sel:
        cpu[rt] = cpu[COPROCESSOR_0[control]]
    else:
        cpu.escape(exceptions.copy_control, rt.slot, control, sel)


@system("mtc0 {rt}, {control}, {sel}", "010000 00100 rt:5 control:5 00000000 sel:3")
@system("mtc0 {rt}, {control}", "010000 00100 rt:5 control:5 00000000 000")
def mtc0(cpu: Cpu, rt: Register, control: int, sel: int = 0) -> None:
    """Copy `rt` to coprocessor 0: `$9` Count, `$11` Compare, `$12` Status, `$13` Cause, `$14` EPC."""
    cpu.escape(exceptions.write_control, control, sel, cpu[rt])


@system("cfc0 {rt}, {control}", "010000 00010 rt:5 control:5 00000000000")
def cfc0(cpu: Cpu, rt: Register, control: int) -> None:
    """Copy to `rt` what `ctc0` left in a control register. These are from MIPS I, and control nothing."""
    mfc0(cpu, rt, control, exceptions.SPARE_SYSTEM)


@system("ctc0 {rt}, {control}", "010000 00110 rt:5 control:5 00000000000")
def ctc0(cpu: Cpu, rt: Register, control: int) -> None:
    """Copy `rt` to a control register of coprocessor 0. These are from MIPS I, and control nothing."""
    mtc0(cpu, rt, control, exceptions.SPARE_SYSTEM)


@system("eret", "010000 1 0000000000000000000 011000")
def eret(cpu: Cpu) -> None:
    """Return from a handler to the address in EPC, and allow interrupts again. It has no delay slot."""
    cpu.escape(exceptions.leave_handler)


@system("rfe", "010000 1 0000000000000000000 010000")
def rfe(cpu: Cpu) -> None:
    """Restore Status as it was before the exception. MIPS I handlers end with this and `jr`."""
    cpu.escape(exceptions.restore_status)


def _allow_interrupts(process: MipsProcess, rt: int, allowed: int) -> None:
    process[GENERAL[rt]] = process[STATUS]
    exceptions.set_status(process, process[STATUS] & ~exceptions.INTERRUPTS_ENABLED | allowed)


@system("di {rt}", "010000 01011 rt:5 01100 00000 0 00000")
@system("di", "010000 01011 00000 01100 00000 0 00000")
def di(cpu: Cpu, rt: Register = GENERAL[0]) -> None:
    """Disable interrupts. `rt` gets Status as it was."""
    cpu.escape(_allow_interrupts, rt.slot, False)


@system("ei {rt}", "010000 01011 rt:5 01100 00000 1 00000")
@system("ei", "010000 01011 00000 01100 00000 1 00000")
def ei(cpu: Cpu, rt: Register = GENERAL[0]) -> None:
    """Enable interrupts. `rt` gets Status as it was."""
    cpu.escape(_allow_interrupts, rt.slot, True)


_FIXED_HARDWARE = {0: 0, 1: 0, 3: 1}  # processor number, `synci` step, instructions to a tick of Count
_CYCLES, _THREAD = 2, 29
_HARDWARE = Selector([f"${n}" if n in (*_FIXED_HARDWARE, _CYCLES, _THREAD) else None for n in range(32)])


@system("rdhwr {rt}, {control}", "011111 00000 rt:5 control:5 00000 111011", control=_HARDWARE)
def rdhwr(cpu: Cpu, rt: Register, control: int) -> None:
    """Copy a hardware register to `rt`: `$2` is the cycle counter and `$29` the thread pointer."""
    if control == _CYCLES:
        cpu.escape(exceptions.copy_control, rt.slot, exceptions.COUNT, 0)
    else:
        cpu[rt] = cpu[THREAD_POINTER] if control == _THREAD else _FIXED_HARDWARE[control]


@system("wrpgpr {rd}, {rt}", "010000 01110 rt:5 rd:5 00000000000")
@system("rdpgpr {rd}, {rt}", "010000 01010 rt:5 rd:5 00000000000")
def move_between_sets(cpu: Cpu, rd: Register, rt: Register) -> None:
    """Copy `rt` to `rd` between register sets. This processor has only one set."""
    cpu[rd] = cpu[rt]


def _absent(_: object) -> NoReturn:
    raise Fault("illegal-instruction", "this processor has no TLB and no debug unit")


@system("deret", "010000 1 0000000000000000000 011111")
@system("tlbp", "010000 1 0000000000000000000 001000")
@system("tlbwr", "010000 1 0000000000000000000 000110")
@system("tlbwi", "010000 1 0000000000000000000 000010")
@system("tlbr", "010000 1 0000000000000000000 000001")
def absent(cpu: Cpu) -> None:
    """Use the TLB or the debug unit. There is neither, so this raises a reserved-instruction exception."""
    cpu.escape(_absent)


@hint("nop", "000000 00000 00000 00000 00000 000000")
def nop(cpu: Cpu) -> None:
    """Do nothing. It is the word 0, `sll $zero, $zero, 0`."""


@hint("wait", "010000 1 ------------------- 100000")
@hint("pause", "000000 00000 00000 00000 00101 000000")
@hint("ehb", "000000 00000 00000 00000 00011 000000")
@hint("ssnop", "000000 00000 00000 00000 00001 000000")
def idle(cpu: Cpu) -> None:
    """Let the pipeline idle or drain. Here it does nothing."""


@hint("prefx {hint}, {index}({base})", "010011 base:5 index:5 hint:5 00000 001111")
@hint("pref {hint}, {offset}({base})", "110011 base:5 hint:5 offset:s16")
@hint("cache {hint}, {offset}({base})", "101111 base:5 hint:5 offset:s16")
@hint("synci {offset}({base})", "000001 base:5 11111 offset:s16")
@hint("sync {hint}", "000000 00000 00000 00000 hint:5 001111")
@hint("sync", "000000 00000 00000 00000 00000 001111")
def manage_caches(cpu: Cpu, **operands: object) -> None:
    """Fill, flush or order the caches. Here memory is always up to date, so it does nothing."""

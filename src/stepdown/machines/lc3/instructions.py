"""The LC-3's instructions, as in appendix A of Patt and Patel.

Bits that the book draws as fixed are checked: a word with the wrong ones is an illegal opcode.

While a trap's vector is zero its service is built in, and counts as one instruction. GETC, OUT and
PUTS are plain effects, so that they stay in fast code; they look at their vector each time, so a
program can replace them whenever it likes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from stepdown.isa.architecture import Architecture, View
from stepdown.isa.cpu import Cpu
from stepdown.isa.effects import NO_INPUT
from stepdown.isa.operands import Bank, Immediate, Relative
from stepdown.isa.table import InstructionSet
from stepdown.isa.values import ALWAYS, Register, Value
from stepdown.machines.lc3 import addresses
from stepdown.machines.lc3.addresses import DEVICE_PAGE, HEX_FORM, USER_SPACE
from stepdown.machines.lc3.editions import PENNSIM, SECOND, STUB, THIRD, UNLOADED
from stepdown.machines.lc3.registers import (
    GENERAL,
    PROTECTION,
    R0,
    R1,
    R7,
    REGISTERS,
    RESULT,
    USER_MODE,
    condition_codes,
    set_condition_codes,
    set_status,
    status,
)
from stepdown.machines.lc3.system import faults, handlers, traps
from stepdown.machines.library_calls import bind_stub

Fields = ParamSpec("Fields")

INSTRUCTIONS = InstructionSet(
    {
        **dict.fromkeys(("dr", "sr", "sr1", "sr2", "base"), Bank(GENERAL)),
        **dict.fromkeys(("imm", "offset"), Immediate(16, "#{}")),
        "label": Relative(16, HEX_FORM),
        "vector": Immediate(16, "x{:02X}"),
    }
)

ARCHITECTURE = Architecture(
    name="lc3",
    word_bits=16,
    address_bits=16,
    unit_bytes=2,
    byte_order="little",  # no program can tell, and it is most hosts' order
    page_bits=0,
    instruction_align=1,
    registers=REGISTERS,
    instructions=INSTRUCTIONS,
    hex_form=HEX_FORM,
    views=(
        View("PSR", 16, status, set_status),
        View("CC", 3, condition_codes, set_condition_codes, ("-", "P", "Z", "ZP", "N", "NP", "NZ", "NZP")),
    ),
)


def instruction(
    group: str, syntax: str, pattern: str
) -> Callable[[Callable[Concatenate[Cpu, Fields], None]], Callable[Concatenate[Cpu, Fields], None]]:
    """Add a row. Fetching an instruction is an access like any other, so it is checked first."""

    def define(meaning: Callable[Concatenate[Cpu, Fields], None]) -> Callable[Concatenate[Cpu, Fields], None]:
        @wraps(meaning)
        def fetch_and_perform(cpu: Cpu, /, *given: Fields.args, **fields: Fields.kwargs) -> None:
            permitted(cpu, cpu.pc)
            meaning(cpu, *given, **fields)

        INSTRUCTIONS.add(syntax, pattern, fetch_and_perform, group)
        return meaning

    return define


def permitted(cpu: Cpu, address: Value) -> Value:
    """The address, once it has passed this machine's access control."""
    if cpu.has(THIRD):
        is_protected = (address - USER_SPACE).geu(DEVICE_PAGE - USER_SPACE)
        cpu.escape(faults.access_violation, address, when=cpu[USER_MODE] & is_protected)
    elif cpu.has(PENNSIM):
        is_protected = ~(cpu[PROTECTION] >> (address >> 12)).bit(0)
        cpu.escape(faults.access_violation, address, when=cpu[USER_MODE] & is_protected)
    return address


def read(cpu: Cpu, address: Value) -> Value:
    return cpu.load(permitted(cpu, address), 16)


def write(cpu: Cpu, address: Value, value: Value) -> None:
    cpu.store(permitted(cpu, address), value)


def set_with_codes(cpu: Cpu, register: Register, value: Value) -> None:
    cpu[register] = cpu[RESULT] = value


# Operate


@instruction("operate", "ADD {dr}, {sr1}, {sr2}", "0001 dr:3 sr1:3 000 sr2:3")
def add(cpu: Cpu, dr: Register, sr1: Register, sr2: Register) -> None:
    """Add two registers, and set the condition codes."""
    set_with_codes(cpu, dr, cpu[sr1] + cpu[sr2])


@instruction("operate", "ADD {dr}, {sr1}, {imm}", "0001 dr:3 sr1:3 1 imm:s5")
def add_immediate(cpu: Cpu, dr: Register, sr1: Register, imm: Value) -> None:
    """Add a number from -16 to 15, and set the condition codes."""
    set_with_codes(cpu, dr, cpu[sr1] + imm)


@instruction("operate", "AND {dr}, {sr1}, {sr2}", "0101 dr:3 sr1:3 000 sr2:3")
def and_(cpu: Cpu, dr: Register, sr1: Register, sr2: Register) -> None:
    """Keep the bits that are set in both registers, and set the condition codes."""
    set_with_codes(cpu, dr, cpu[sr1] & cpu[sr2])


@instruction("operate", "AND {dr}, {sr1}, {imm}", "0101 dr:3 sr1:3 1 imm:s5")
def and_immediate(cpu: Cpu, dr: Register, sr1: Register, imm: Value) -> None:
    """Mask with a sign-extended number from -16 to 15, and set the condition codes."""
    set_with_codes(cpu, dr, cpu[sr1] & imm)


@instruction("operate", "NOT {dr}, {sr}", "1001 dr:3 sr:3 111111")
def not_(cpu: Cpu, dr: Register, sr: Register) -> None:
    """Flip every bit, and set the condition codes."""
    set_with_codes(cpu, dr, ~cpu[sr])


@instruction("operate", "LEA {dr}, {label}", "1110 dr:3 label:s9")
def lea(cpu: Cpu, dr: Register, label: Value) -> None:
    """Put the label's address in `dr`. Only the second edition sets the condition codes."""
    cpu[dr] = label
    if cpu.has(SECOND):
        cpu[RESULT] = label


# Data movement


@instruction("load", "LD {dr}, {label}", "0010 dr:3 label:s9")
def ld(cpu: Cpu, dr: Register, label: Value) -> None:
    """Load the word at the label, and set the condition codes."""
    set_with_codes(cpu, dr, read(cpu, label))


@instruction("load", "LDI {dr}, {label}", "1010 dr:3 label:s9")
def ldi(cpu: Cpu, dr: Register, label: Value) -> None:
    """Load the word whose address is stored at the label, and set the condition codes."""
    set_with_codes(cpu, dr, read(cpu, read(cpu, label)))


@instruction("load", "LDR {dr}, {base}, {offset}", "0110 dr:3 base:3 offset:s6")
def ldr(cpu: Cpu, dr: Register, base: Register, offset: Value) -> None:
    """Load the word at `base + offset`, and set the condition codes."""
    set_with_codes(cpu, dr, read(cpu, cpu[base] + offset))


@instruction("store", "ST {sr}, {label}", "0011 sr:3 label:s9")
def st(cpu: Cpu, sr: Register, label: Value) -> None:
    """Store `sr` at the label."""
    write(cpu, label, cpu[sr])


@instruction("store", "STI {sr}, {label}", "1011 sr:3 label:s9")
def sti(cpu: Cpu, sr: Register, label: Value) -> None:
    """Store `sr` at the address that is stored at the label."""
    write(cpu, read(cpu, label), cpu[sr])


@instruction("store", "STR {sr}, {base}, {offset}", "0111 sr:3 base:3 offset:s6")
def str_(cpu: Cpu, sr: Register, base: Register, offset: Value) -> None:
    """Store `sr` at `base + offset`."""
    write(cpu, cpu[base] + offset, cpu[sr])


# Control


@instruction("branch", "NOP", "0000 000 ---------")
def nop(cpu: Cpu) -> None:
    """Do nothing. This is a branch on no condition, so zeros and text run as NOPs."""
    if cpu.has(UNLOADED):
        cpu.escape(faults.run_unloaded_word)


def define_branch(codes: str, meaning: str, test: Callable[[Value, int], Value]) -> None:
    def branch(cpu: Cpu, label: Value) -> None:
        cpu.jump(label, when=test(cpu[RESULT], 0))

    branch.__doc__ = f"Go to the label {meaning}."
    mask = "".join(str(int(code in codes)) for code in "nzp")
    instruction("branch", f"BR{codes} {{label}}", f"0000 {mask} label:s9")(branch)


define_branch("n", "if the last result was negative", Value.lt)
define_branch("z", "if the last result was zero", Value.eq)
define_branch("p", "if the last result was positive", Value.gt)
define_branch("nz", "if the last result was negative or zero", Value.le)
define_branch("np", "if the last result was not zero", Value.ne)
define_branch("zp", "if the last result was zero or positive", Value.ge)
define_branch("nzp", "always; `BR` means the same", lambda result, zero: ALWAYS)


@instruction("jump", "JMP {base}", "1100 000 base:3 000000")
def jmp(cpu: Cpu, base: Register) -> None:
    """Go to the address in `base`."""
    cpu.jump(cpu[base])


@instruction("jump", "RET", "1100 000 111 000000")
def ret(cpu: Cpu) -> None:
    """Return from a subroutine, to the address in R7."""
    cpu.jump(cpu[R7], kind="return")


@instruction("jump", "JSR {label}", "0100 1 label:s11")
def jsr(cpu: Cpu, label: Value) -> None:
    """Call the subroutine at the label, leaving the return address in R7."""
    cpu.jump(label, kind="call")
    cpu[R7] = cpu.next


@instruction("jump", "JSRR {base}", "0100 000 base:3 000000")
def jsrr(cpu: Cpu, base: Register) -> None:
    """Call the subroutine whose address is in `base`, and only then put the return address in R7."""
    jsr(cpu, cpu[base])


@instruction("system", "RTI", "1000 000000000000")
def rti(cpu: Cpu) -> None:
    """Return from an interrupt, exception or third-edition trap: pop the PC, then the PSR. Privileged."""
    cpu.escape(handlers.leave)


# Traps


@instruction("trap", "TRAP {vector}", "1111 0000 vector:8")
def trap(cpu: Cpu, vector: Value) -> None:
    """Call the service routine whose address is stored at `vector`."""
    if cpu.has(STUB):
        slot = cpu.load(cpu.next, 16)
        cpu.escape(bind_stub, when=slot.eq(cpu.pc))
        cpu.jump(slot)
    else:
        cpu.escape(traps.trap, vector)


def built_in(cpu: Cpu, vector: int, flags_from: Value) -> None:
    """What follows is the service, unless it has been replaced. See `traps.Service` for `flags_from`."""
    cpu.escape(traps.trap, vector, when=cpu.load(vector, 16).ne(0))
    if cpu.has(SECOND):
        cpu[R7], cpu[RESULT] = cpu.next, flags_from


@instruction("trap", "GETC", "1111 0000 00100000")
def getc(cpu: Cpu) -> None:
    """TRAP x20: wait for a key and put it in R0, without showing it."""
    cpu[R0] = key = cpu.take_input()
    built_in(cpu, addresses.GETC, key)
    cpu.escape(traps.trap, addresses.GETC, when=key.eq(NO_INPUT))


@instruction("trap", "OUT", "1111 0000 00100001")
def out(cpu: Cpu) -> None:
    """TRAP x21: print the character in R0. `PUTC` means the same."""
    built_in(cpu, addresses.OUT, cpu[R1])
    cpu.print("byte", cpu[R0])


@instruction("trap", "PUTS", "1111 0000 00100010")
def puts(cpu: Cpu) -> None:
    """TRAP x22: print the string at the address in R0, one character to a word, up to a zero."""
    built_in(cpu, addresses.PUTS, cpu.next)
    cpu.print("string", cpu[R0])


@instruction("trap", "IN", "1111 0000 00100011")
def in_(cpu: Cpu) -> None:
    """TRAP x23: prompt for a key, show it and put it in R0."""
    cpu.escape(traps.trap, addresses.IN)


@instruction("trap", "PUTSP", "1111 0000 00100100")
def putsp(cpu: Cpu) -> None:
    """TRAP x24: print the string at the address in R0, two characters to a word, low byte first."""
    cpu.escape(traps.trap, addresses.PUTSP)


@instruction("trap", "HALT", "1111 0000 00100101")
def halt(cpu: Cpu) -> None:
    """TRAP x25: stop the machine."""
    cpu.escape(traps.trap, addresses.HALT)


# PennSim's additions. Anywhere else these words are illegal.


def pennsim_only(cpu: Cpu) -> None:
    if not cpu.has(PENNSIM):
        cpu.escape(faults.needs_pennsim)


@instruction(PENNSIM, "SUB {dr}, {sr1}, {sr2}", "0001 dr:3 sr1:3 010 sr2:3")
def sub(cpu: Cpu, dr: Register, sr1: Register, sr2: Register) -> None:
    """PennSim only: subtract `sr2` from `sr1`, and set the condition codes."""
    pennsim_only(cpu)
    set_with_codes(cpu, dr, cpu[sr1] - cpu[sr2])


@instruction(PENNSIM, "MUL {dr}, {sr1}, {sr2}", "1101 dr:3 sr1:3 000 sr2:3")
def mul(cpu: Cpu, dr: Register, sr1: Register, sr2: Register) -> None:
    """PennSim only: multiply two registers, and set the condition codes. The book reserves this opcode."""
    mul_immediate(cpu, dr, sr1, cpu[sr2])


@instruction(PENNSIM, "MUL {dr}, {sr1}, {imm}", "1101 dr:3 sr1:3 1 imm:s5")
def mul_immediate(cpu: Cpu, dr: Register, sr1: Register, imm: Value) -> None:
    """PennSim only: multiply by a number from -16 to 15, and set the condition codes."""
    pennsim_only(cpu)
    set_with_codes(cpu, dr, cpu[sr1] * imm)


@instruction(PENNSIM, "JMPT {base}", "1100 000 base:3 000001")
def jmpt(cpu: Cpu, base: Register) -> None:
    """PennSim only: go to the address in `base` in user mode. `RTT` is `JMPT R7`."""
    pennsim_only(cpu)
    cpu[USER_MODE] = 1
    cpu.jump(cpu[base])

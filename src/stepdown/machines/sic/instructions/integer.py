"""Loads, stores, arithmetic, comparisons and jumps."""

from __future__ import annotations

from stepdown.isa.cpu import Cpu
from stepdown.isa.effects import JumpKind
from stepdown.isa.values import ALWAYS, Register, Value, constant
from stepdown.machines.sic.instructions.forms import (
    XE,
    Target,
    add_sic_row,
    compare,
    memory,
    read_register,
    short,
    write_register,
)
from stepdown.machines.sic.registers import DIFFERENCE, A, B, L, S, T, X
from stepdown.machines.sic.system import faults

ONE_REGISTER = "{r1}", "r1:4 ----"
TWO_REGISTERS = "{r1},{r2}", "r1:4 r2:4"
REGISTER_AND_COUNT = "{r1},{count}", "r1:4 count:4"

# Loads and stores


@memory(0x00, "load")
def lda(cpu: Cpu, m: Target) -> None:
    """Load A with the word at `m`."""
    cpu[A] = m.read()


@memory(0x04, "load")
def ldx(cpu: Cpu, m: Target) -> None:
    """Load X with the word at `m`."""
    cpu[X] = m.read()


@memory(0x08, "load")
def ldl(cpu: Cpu, m: Target) -> None:
    """Load L with the word at `m`."""
    cpu[L] = m.read()


@memory(0x68, "load", xe_only=True)
def ldb(cpu: Cpu, m: Target) -> None:
    """Load B with the word at `m`."""
    cpu[B] = m.read()


@memory(0x6C, "load", xe_only=True)
def lds(cpu: Cpu, m: Target) -> None:
    """Load S with the word at `m`."""
    cpu[S] = m.read()


@memory(0x74, "load", xe_only=True)
def ldt(cpu: Cpu, m: Target) -> None:
    """Load T with the word at `m`."""
    cpu[T] = m.read()


@memory(0x50, "load")
def ldch(cpu: Cpu, m: Target) -> None:
    """Load the rightmost byte of A from `m`. The other two bytes keep their value."""
    cpu[A] = cpu[A] & 0xFFFF00 | m.read(8).zext(24)


@memory(0x0C, "store")
def sta(cpu: Cpu, m: Target) -> None:
    """Store A in the word at `m`."""
    m.write(cpu[A])


@memory(0x10, "store")
def stx(cpu: Cpu, m: Target) -> None:
    """Store X in the word at `m`."""
    m.write(cpu[X])


@memory(0x14, "store")
def stl(cpu: Cpu, m: Target) -> None:
    """Store L in the word at `m`."""
    m.write(cpu[L])


@memory(0x78, "store", xe_only=True)
def stb(cpu: Cpu, m: Target) -> None:
    """Store B in the word at `m`."""
    m.write(cpu[B])


@memory(0x7C, "store", xe_only=True)
def sts(cpu: Cpu, m: Target) -> None:
    """Store S in the word at `m`."""
    m.write(cpu[S])


@memory(0x84, "store", xe_only=True)
def stt(cpu: Cpu, m: Target) -> None:
    """Store T in the word at `m`."""
    m.write(cpu[T])


@memory(0x54, "store")
def stch(cpu: Cpu, m: Target) -> None:
    """Store the rightmost byte of A at `m`."""
    m.write(cpu[A].zext(8))


def _load_from_zero(cpu: Cpu) -> None:
    """Load A with the word at address 0. Unused memory holds this, so meeting it there stops the run."""
    cpu.escape(faults.zero_word)


add_sic_row("LDA 0x0000", "0" * 24, _load_from_zero, "load")

# Arithmetic and logic


@memory(0x18, "arithmetic")
def add(cpu: Cpu, m: Target) -> None:
    """Add the word at `m` to A."""
    cpu[A] += m.read()


@memory(0x1C, "arithmetic")
def sub(cpu: Cpu, m: Target) -> None:
    """Subtract the word at `m` from A."""
    cpu[A] -= m.read()


@memory(0x20, "arithmetic")
def mul(cpu: Cpu, m: Target) -> None:
    """Multiply A by the word at `m`, keeping the low 24 bits."""
    cpu[A] *= m.read()


@memory(0x24, "arithmetic")
def div(cpu: Cpu, m: Target) -> None:
    """Divide A by the word at `m`, rounding toward zero."""
    cpu[A] = _quotient(cpu, cpu[A], m.read())


@memory(0x40, "logic")
def and_(cpu: Cpu, m: Target) -> None:
    """Keep the bits of A that are also set in the word at `m`."""
    cpu[A] &= m.read()


@memory(0x44, "logic")
def or_(cpu: Cpu, m: Target) -> None:
    """Set the bits of A that are set in the word at `m`."""
    cpu[A] |= m.read()


@short(0x90, "arithmetic", *TWO_REGISTERS)
def addr(cpu: Cpu, r1: Register, r2: Register) -> None:
    """Add `r1` to `r2`."""
    write_register(cpu, r2, read_register(cpu, r2) + read_register(cpu, r1))


@short(0x94, "arithmetic", *TWO_REGISTERS)
def subr(cpu: Cpu, r1: Register, r2: Register) -> None:
    """Subtract `r1` from `r2`."""
    write_register(cpu, r2, read_register(cpu, r2) - read_register(cpu, r1))


@short(0x98, "arithmetic", *TWO_REGISTERS)
def mulr(cpu: Cpu, r1: Register, r2: Register) -> None:
    """Multiply `r2` by `r1`, keeping the low 24 bits."""
    write_register(cpu, r2, read_register(cpu, r2) * read_register(cpu, r1))


@short(0x9C, "arithmetic", *TWO_REGISTERS)
def divr(cpu: Cpu, r1: Register, r2: Register) -> None:
    """Divide `r2` by `r1`, rounding toward zero."""
    write_register(cpu, r2, _quotient(cpu, read_register(cpu, r2), read_register(cpu, r1)))


@short(0xA4, "logic", *REGISTER_AND_COUNT)
def shiftl(cpu: Cpu, r1: Register, count: int) -> None:
    """Rotate `r1` left by 1 to 16 bits: what leaves on the left comes back on the right."""
    write_register(cpu, r1, read_register(cpu, r1).rotate_right(24 - (count + 1)))


@short(0xA8, "logic", *REGISTER_AND_COUNT)
def shiftr(cpu: Cpu, r1: Register, count: int) -> None:
    """Shift `r1` right by 1 to 16 bits, copying its sign bit."""
    write_register(cpu, r1, read_register(cpu, r1).sar(count + 1))


@short(0xAC, "move", *TWO_REGISTERS)
def rmo(cpu: Cpu, r1: Register, r2: Register) -> None:
    """Copy `r1` into `r2`."""
    write_register(cpu, r2, read_register(cpu, r1))


@short(0xB4, "move", *ONE_REGISTER)
def clear(cpu: Cpu, r1: Register) -> None:
    """Set `r1` to zero."""
    write_register(cpu, r1, constant(0, 24))


def _quotient(cpu: Cpu, dividend: Value, divisor: Value) -> Value:
    cpu.escape(faults.division_by_zero, when=divisor.eq(0))
    return dividend.div(divisor)


# Comparisons


@memory(0x28, "compare")
def comp(cpu: Cpu, m: Target) -> None:
    """Compare A with the word at `m`, as signed numbers, and set the condition code."""
    compare(cpu, cpu[A], m.read())


@memory(0x2C, "compare")
def tix(cpu: Cpu, m: Target) -> None:
    """Add 1 to X, then compare it with the word at `m`."""
    limit = m.read()
    cpu[X] += 1
    compare(cpu, cpu[X], limit)


@short(0xA0, "compare", *TWO_REGISTERS)
def compr(cpu: Cpu, r1: Register, r2: Register) -> None:
    """Compare `r1` with `r2`, as signed numbers, and set the condition code."""
    compare(cpu, read_register(cpu, r1), read_register(cpu, r2))


@short(0xB8, "compare", *ONE_REGISTER)
def tixr(cpu: Cpu, r1: Register) -> None:
    """Add 1 to X, then compare it with `r1`."""
    cpu[X] += 1
    compare(cpu, cpu[X], read_register(cpu, r1))


# Jumps


@memory(0x3C, "jump")
def j(cpu: Cpu, m: Target) -> None:
    """Jump to `m`. A jump to itself halts the machine."""
    _jump(cpu, m)


@memory(0x30, "jump")
def jeq(cpu: Cpu, m: Target) -> None:
    """Jump to `m` if the condition code is `=`."""
    _jump(cpu, m, cpu[DIFFERENCE].eq(0))


@memory(0x34, "jump")
def jgt(cpu: Cpu, m: Target) -> None:
    """Jump to `m` if the condition code is `>`."""
    _jump(cpu, m, cpu[DIFFERENCE].gt(0))


@memory(0x38, "jump")
def jlt(cpu: Cpu, m: Target) -> None:
    """Jump to `m` if the condition code is `<`."""
    _jump(cpu, m, cpu[DIFFERENCE].lt(0))


@memory(0x48, "jump")
def jsub(cpu: Cpu, m: Target) -> None:
    """Call the subroutine at `m`, leaving the next instruction's address in L."""
    _jump(cpu, m, kind="call")
    cpu[L] = cpu.next


def rsub(cpu: Cpu) -> None:
    """Return to the address in L. From the main program, that ends the run."""
    cpu.escape(faults.return_to_itself, when=cpu[L].eq(cpu.pc))
    cpu.jump(cpu[L], kind="return")


add_sic_row("RSUB", "010011 00 ----------------", rsub, "jump")
XE.add("RSUB", "010011 11 ---0 ------------", rsub, "jump")
XE.add("+RSUB", "010011 11 ---1 --------------------", rsub, "jump")


def _jump(cpu: Cpu, m: Target, when: Value = ALWAYS, kind: JumpKind = "jump") -> None:
    target = m.address()
    cpu.escape(faults.jump_to_itself, when=when & target.eq(cpu.pc))
    cpu.jump(target, when, kind)

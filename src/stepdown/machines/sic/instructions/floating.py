"""SIC/XE's floating-point instructions, in either 48-bit format."""

from __future__ import annotations

from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Value, select
from stepdown.machines.sic import traits
from stepdown.machines.sic.floats import DOUBLE
from stepdown.machines.sic.instructions.forms import (
    IMMEDIATE,
    Target,
    as_double,
    memory,
    read_f,
    read_register,
    short,
    write_f,
    write_register,
)
from stepdown.machines.sic.registers import DIFFERENCE, F_TAIL, A, F
from stepdown.machines.sic.system import faults


def _operand(cpu: Cpu, m: Target) -> Value:
    """As a double. An immediate operand is a whole number."""
    return DOUBLE.from_integer(m.read(32)) if m.ni == IMMEDIATE else as_double(cpu, m.read(48))


@memory(0x70, "float", xe_only=True)
def ldf(cpu: Cpu, m: Target) -> None:
    """Load F with the six bytes at `m`."""
    if m.ni == IMMEDIATE:
        write_f(cpu, _operand(cpu, m))
    else:
        cpu[F], cpu[F_TAIL] = m.read(48), 0


@memory(0x80, "float", xe_only=True)
def stf(cpu: Cpu, m: Target) -> None:
    """Store F in the six bytes at `m`."""
    m.write(cpu[F])


@memory(0x58, "float", xe_only=True)
def addf(cpu: Cpu, m: Target) -> None:
    """Add the float at `m` to F."""
    write_f(cpu, DOUBLE.add(read_f(cpu), _operand(cpu, m)))


@memory(0x5C, "float", xe_only=True)
def subf(cpu: Cpu, m: Target) -> None:
    """Subtract the float at `m` from F."""
    write_f(cpu, DOUBLE.sub(read_f(cpu), _operand(cpu, m)))


@memory(0x60, "float", xe_only=True)
def mulf(cpu: Cpu, m: Target) -> None:
    """Multiply F by the float at `m`."""
    write_f(cpu, DOUBLE.mul(read_f(cpu), _operand(cpu, m)))


@memory(0x64, "float", xe_only=True)
def divf(cpu: Cpu, m: Target) -> None:
    """Divide F by the float at `m`."""
    divisor = _operand(cpu, m)
    if cpu.has(traits.BOOK_FLOATS):  # it has no infinity
        cpu.escape(faults.division_by_zero, when=divisor.eq(0))
    write_f(cpu, DOUBLE.div(read_f(cpu), divisor))


@memory(0x88, "float", xe_only=True)
def compf(cpu: Cpu, m: Target) -> None:
    """Compare F with the float at `m`, and set the condition code."""
    left, right = read_f(cpu), _operand(cpu, m)
    cpu[DIFFERENCE] = select(DOUBLE.lt(left, right), -1, DOUBLE.lt(right, left).zext(32))


@short(0xC0, "float")
def float_(cpu: Cpu) -> None:
    """Convert the integer in A to a float in F."""
    write_register(cpu, F, cpu[A])


@short(0xC4, "float")
def fix(cpu: Cpu) -> None:
    """Convert the float in F to an integer in A, rounding toward zero."""
    cpu[A] = read_register(cpu, F)


@short(0xC8, "float")
def norm(cpu: Cpu) -> None:
    """Normalise F, so that its fraction starts with a 1 bit."""
    write_f(cpu, read_f(cpu))

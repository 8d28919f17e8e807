"""The instruction formats, and how the flags n, i, x, b, p and e lead to an operand.

    SIC        opcode:6 0 0 x address:15
    format 1   opcode:8
    format 2   opcode:8 r1:4 r2:4
    format 3   opcode:6 n i x b p 0 disp:12
    format 4   opcode:6 n i x 0 0 1 address:20

An instruction that reaches memory has one meaning, written in terms of a `Target`. The decorator
gives it a row for each way of forming the target address. Plain SIC's table is a selection of
SIC/XE's rows. See Beck, System Software, section 1.3 and appendix A.
"""

from __future__ import annotations

from collections.abc import Callable

from stepdown.isa.cpu import Cpu
from stepdown.isa.operands import Bank, Immediate, Operand, Relative, Selector
from stepdown.isa.table import InstructionSet, Meaning
from stepdown.isa.values import Register, Value, select
from stepdown.machines.sic import floats, traits
from stepdown.machines.sic.registers import CC_SHIFT, DIFFERENCE, F_TAIL, NUMBERED, PC, STATUS, SW, B, F, X
from stepdown.machines.sic.system import faults
from stepdown.tuples import NamedTuple

IMMEDIATE, INDIRECT, SIMPLE = 1, 2, 3  # the flags n and i

_OPERANDS: dict[str, Operand] = {
    "ni": Selector([None, "#", "@", ""]),
    "x": Selector(["", ",X"]),
    "address": Immediate(24, "0x{:04X}"),
    "disp": Immediate(24),
    "r1": Bank(NUMBERED),
    "r2": Bank(NUMBERED),
    "count": Selector([str(count) for count in range(1, 17)]),
    "n": Selector(),
}
_FROM_PC = Relative(24, "0x{:04X}")

XE = InstructionSet(_OPERANDS)
SIC = InstructionSet(_OPERANDS)


class Target(NamedTuple):
    """A target address, and what the flags say to do with it."""

    cpu: Cpu
    ni: int
    x: int
    target: Value

    def address(self) -> Value:
        """Where the operand is. A store or a jump treats `#` as simple addressing."""
        cpu = self.cpu
        if self.x and self.ni != SIMPLE and not (self.ni == INDIRECT and cpu.has(traits.INDEXED_INDIRECT)):
            cpu.escape(faults.bad_indexing)
        address = cpu.load(self.target, 24) if self.ni == INDIRECT else self.target
        return address + cpu[X] if self.x else address

    def read(self, width: int = 24) -> Value:
        address = self.address()
        return address.zext(width) if self.ni == IMMEDIATE else self.cpu.load(address, width)

    def write(self, value: Value) -> None:
        self.cpu.store(self.address(), value)


Action = Callable[[Cpu, Target], None]


def memory(opcode: int, group: str, *, xe_only: bool = False) -> Callable[[Action], Action]:
    """Define the instruction that the function is named after, in the SIC form and formats 3 and 4."""

    def define(action: Action) -> Action:
        def direct(cpu: Cpu, x: int, address: Value, ni: int = SIMPLE) -> None:
            action(cpu, Target(cpu, ni, x, address))

        def displaced(cpu: Cpu, ni: int, x: int, disp: Value) -> None:
            action(cpu, Target(cpu, ni, x, disp))

        def based(cpu: Cpu, ni: int, x: int, disp: Value) -> None:
            action(cpu, Target(cpu, ni, x, cpu[B] + disp))

        direct.__doc__ = displaced.__doc__ = based.__doc__ = action.__doc__
        name, op = _mnemonic(action), f"{opcode >> 2:06b}"
        add_sic_row(f"{name} {{address}}{{x}}", f"{op} 00 x:1 address:15", direct, group, xe_only=xe_only)
        op += " ni:2 x:1"
        XE.add(f"{name} {{ni}}{{disp}}{{x}}", f"{op} 000 disp:12", displaced, group)
        XE.add(f"{name} {{ni}}{{disp}}{{x}}", f"{op} 010 disp:s12", displaced, group, disp=_FROM_PC)
        XE.add(f"{name} {{ni}}(B)+{{disp}}{{x}}", f"{op} 100 disp:12", based, group)
        XE.add(f"+{name} {{ni}}{{address}}{{x}}", f"{op} 001 address:20", direct, group)
        return action

    return define


def add_sic_row(
    syntax: str, pattern: str, meaning: Callable[..., None], group: str, *, xe_only: bool = False
) -> None:
    XE.add(syntax, pattern, meaning, group)
    if not xe_only:
        SIC.add(syntax, pattern, meaning, group)


def short(opcode: int, group: str, operands: str = "", fields: str = "") -> Callable[[Meaning], Meaning]:
    """Define the format 1 or 2 instruction that the function is named after."""

    def define(meaning: Meaning) -> Meaning:
        XE.add(f"{_mnemonic(meaning)} {operands}".strip(), f"{opcode:08b} {fields}".strip(), meaning, group)
        return meaning

    return define


def _mnemonic(function: Callable[..., None]) -> str:
    return function.__name__.strip("_").upper()


# What meanings share


def compare(cpu: Cpu, left: Value, right: Value) -> None:
    cpu[DIFFERENCE] = left.sext(32) - right.sext(32)


def read_register(cpu: Cpu, register: Register) -> Value:
    """As a word. F is converted, as by FIX."""
    if register is SW:
        difference = cpu[DIFFERENCE]
        code = select(difference.lt(0), 1, difference.ne(0).zext(24) << 1)
        return code << 6 if cpu.has(traits.SHORT_STATUS) else cpu[STATUS] | code << CC_SHIFT
    if register is F:
        return floats.DOUBLE.to_integer(read_f(cpu), 32, "zero").zext(24)
    return cpu.next if register is PC else cpu[register]


def write_register(cpu: Cpu, register: Register, value: Value) -> None:
    """F is converted, as by FLOAT. Of SW only the condition code changes: the rest takes LPS."""
    if register is SW:
        code = value >> (6 if cpu.has(traits.SHORT_STATUS) else CC_SHIFT)
        cpu[DIFFERENCE] = select(code.bit(0), -1, code.bit(1).zext(32))
    elif register is F:
        write_f(cpu, floats.DOUBLE.from_integer(value.sext(32)))
    elif register is PC:
        cpu.jump(value)
    else:
        cpu[register] = value


def read_f(cpu: Cpu) -> Value:
    """F as a double."""
    return as_double(cpu, cpu[F]) | (0 if cpu.has(traits.BOOK_FLOATS) else cpu[F_TAIL].zext(64))


def write_f(cpu: Cpu, double: Value) -> None:
    if cpu.has(traits.BOOK_FLOATS):
        bits, overflows = floats.to_book(double)
        cpu.escape(faults.float_overflow, when=overflows)
        cpu[F] = bits
    else:
        cpu[F], cpu[F_TAIL] = double.bits(63, 16), double.bits(15, 0)


def as_double(cpu: Cpu, bits: Value) -> Value:
    return floats.from_book(bits) if cpu.has(traits.BOOK_FLOATS) else bits.zext(64) << 16

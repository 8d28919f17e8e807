"""Integer loads and stores."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Register, Value, constant, select
from stepdown.machines.mips.instructions.table import INSTRUCTIONS
from stepdown.machines.mips.registers import GENERAL, LINK_BROKEN, SC_IS_SW

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

load = INSTRUCTIONS.group("load")
store = INSTRUCTIONS.group("store")

_ONES = constant(-1, 32)


@load("lw {rt}, {offset}({base})", "100011 base:5 rt:5 offset:s16")
def lw(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the word at `base + offset`, which must be a multiple of 4."""
    cpu[rt] = cpu.load(cpu[base] + offset, 32, align=4)


@load("lh {rt}, {offset}({base})", "100001 base:5 rt:5 offset:s16")
def lh(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the halfword at `base + offset`, which must be even, and extend its sign."""
    cpu[rt] = cpu.load(cpu[base] + offset, 16, align=2).sext(32)


@load("lhu {rt}, {offset}({base})", "100101 base:5 rt:5 offset:s16")
def lhu(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the halfword at `base + offset`, which must be even, as a number from 0 to 65535."""
    cpu[rt] = cpu.load(cpu[base] + offset, 16, align=2).zext(32)


@load("lb {rt}, {offset}({base})", "100000 base:5 rt:5 offset:s16")
def lb(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the byte at `base + offset` as a number from -128 to 127."""
    cpu[rt] = cpu.load(cpu[base] + offset, 8).sext(32)


@load("lbu {rt}, {offset}({base})", "100100 base:5 rt:5 offset:s16")
def lbu(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the byte at `base + offset` as a number from 0 to 255."""
    cpu[rt] = cpu.load(cpu[base] + offset, 8).zext(32)


@store("sw {rt}, {offset}({base})", "101011 base:5 rt:5 offset:s16")
def sw(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Store `rt` at `base + offset`, which must be a multiple of 4."""
    cpu.store(cpu[base] + offset, cpu[rt], align=4)


@store("sh {rt}, {offset}({base})", "101001 base:5 rt:5 offset:s16")
def sh(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Store the low halfword of `rt` at `base + offset`, which must be even."""
    cpu.store(cpu[base] + offset, cpu[rt].zext(16), align=2)


@store("sb {rt}, {offset}({base})", "101000 base:5 rt:5 offset:s16")
def sb(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Store the low byte of `rt` at `base + offset`."""
    cpu.store(cpu[base] + offset, cpu[rt].zext(8))


def _word_around(cpu: Cpu, address: Value) -> tuple[Value, Value, Value]:
    """The aligned word that holds a byte, and how many of its bits lie above and below that byte."""
    below = (address if cpu.byte_order == "little" else ~address) << 3 & 24
    return cpu.load(address & ~3, 32, align=4), below ^ 24, below


@load("lwl {rt}, {offset}({base})", "100010 base:5 rt:5 offset:s16")
def lwl(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the upper part of an unaligned word whose most significant byte is at `base + offset`."""
    word, above, _ = _word_around(cpu, cpu[base] + offset)
    cpu[rt] = word << above | cpu[rt] & ~(_ONES << above)


@load("lwr {rt}, {offset}({base})", "100110 base:5 rt:5 offset:s16")
def lwr(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load the lower part of an unaligned word whose least significant byte is at `base + offset`."""
    word, _, below = _word_around(cpu, cpu[base] + offset)
    cpu[rt] = word >> below | cpu[rt] & ~(_ONES >> below)


@store("swl {rt}, {offset}({base})", "101010 base:5 rt:5 offset:s16")
def swl(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Store the upper part of an unaligned word whose most significant byte goes at `base + offset`."""
    address = cpu[base] + offset
    word, above, _ = _word_around(cpu, address)
    cpu.store(address & ~3, cpu[rt] >> above | word & ~(_ONES >> above), align=4)


@store("swr {rt}, {offset}({base})", "101110 base:5 rt:5 offset:s16")
def swr(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Store the lower part of an unaligned word whose least significant byte goes at `base + offset`."""
    address = cpu[base] + offset
    word, _, below = _word_around(cpu, address)
    cpu.store(address & ~3, cpu[rt] << below | word & ~(_ONES << below), align=4)


@load("ll {rt}, {offset}({base})", "110000 base:5 rt:5 offset:s16")
def ll(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Load a word like `lw`, and begin an atomic update that `sc` will end."""
    lw(cpu, rt, base, offset)
    cpu[LINK_BROKEN] = 0


def _fail_to_store(process: MipsProcess, rt: int) -> None:
    process[GENERAL[rt]] = 0


@store("sc {rt}, {offset}({base})", "111000 base:5 rt:5 offset:s16")
def sc(cpu: Cpu, rt: Register, base: Register, offset: Value) -> None:
    """Store `rt` and set it to 1. If a handler has run since `ll`, store nothing and set it to 0."""
    cpu.escape(_fail_to_store, rt.slot, when=cpu[LINK_BROKEN])
    sw(cpu, rt, base, offset)
    cpu[rt] = select(cpu[SC_IS_SW], cpu[rt], 1)

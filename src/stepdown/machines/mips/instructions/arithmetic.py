"""Integer instructions that work on registers alone."""

from __future__ import annotations

from typing import NoReturn

from stepdown.engine.stops import Fault
from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Register, Value, concat, select
from stepdown.machines.mips.instructions.table import HARDWARE, INSTRUCTIONS, BitSpan
from stepdown.machines.mips.registers import HI, LO

arithmetic = INSTRUCTIONS.group("arithmetic")
logic = INSTRUCTIONS.group("logic")
shift = INSTRUCTIONS.group("shift")
compare = INSTRUCTIONS.group("compare")
multiply = INSTRUCTIONS.group("multiply and divide")
move = INSTRUCTIONS.group("move")


def _overflow(_: object, a: int, b: int, is_subtraction: int) -> NoReturn:
    a, b = (each - (each >> 31 << 32) for each in (a, b))
    working = f"{a} - {b} = {a - b}" if is_subtraction else f"{a} + {b} = {a + b}"
    raise Fault(
        "overflow",
        f"arithmetic overflow: {working}, which does not fit in 32 signed bits",
        f"if the result is meant to wrap around, use {'`subu`' if is_subtraction else '`addu` or `addiu`'}",
    )


def _checked_sum(cpu: Cpu, a: Value, b: Value) -> Value:
    """A sum should be less than `a` exactly when `b` is negative."""
    result = a + b
    cpu.escape(_overflow, a, b, False, when=result.lt(a) ^ b.lt(0))
    return result


@arithmetic("add {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100000")
def add(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to `rs + rt`. Signed overflow is an exception."""
    cpu[rd] = cpu[rt] if rs.is_zero else _checked_sum(cpu, cpu[rs], cpu[rt])


@arithmetic("addu {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100001")
def addu(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to `rs + rt`, wrapping around on overflow."""
    cpu[rd] = cpu[rs] + cpu[rt]


@arithmetic("addi {rt}, {rs}, {imm}", "001000 rs:5 rt:5 imm:s16")
def addi(cpu: Cpu, rt: Register, rs: Register, imm: Value) -> None:
    """Set `rt` to `rs + imm`. Signed overflow is an exception."""
    cpu[rt] = _checked_sum(cpu, cpu[rs], imm)


@arithmetic("addiu {rt}, {rs}, {imm}", "001001 rs:5 rt:5 imm:s16")
def addiu(cpu: Cpu, rt: Register, rs: Register, imm: Value) -> None:
    """Set `rt` to `rs + imm`, wrapping around on overflow. Despite the `u`, `imm` may be negative."""
    cpu[rt] = cpu[rs] + imm


@arithmetic("sub {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100010")
def sub(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to `rs - rt`. Signed overflow is an exception."""
    a, b = cpu[rs], cpu[rt]
    cpu[rd] = result = a - b
    cpu.escape(_overflow, a, b, True, when=result.gt(a) ^ b.lt(0))


@arithmetic("subu {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100011")
def subu(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to `rs - rt`, wrapping around on overflow."""
    cpu[rd] = cpu[rs] - cpu[rt]


@arithmetic("clz {rd}, {rs}", "011100 rs:5 ----- rd:5 00000 100000")
def clz(cpu: Cpu, rd: Register, rs: Register) -> None:
    """Set `rd` to the number of zero bits at the top of `rs`."""
    cpu[rd] = cpu[rs].leading_zeros()


@arithmetic("clo {rd}, {rs}", "011100 rs:5 ----- rd:5 00000 100001")
def clo(cpu: Cpu, rd: Register, rs: Register) -> None:
    """Set `rd` to the number of one bits at the top of `rs`."""
    cpu[rd] = (~cpu[rs]).leading_zeros()


@arithmetic("seb {rd}, {rt}", "011111 00000 rt:5 rd:5 10000 100000")
def seb(cpu: Cpu, rd: Register, rt: Register) -> None:
    """Set `rd` to the low byte of `rt`, sign-extended."""
    cpu[rd] = cpu[rt].zext(8).sext(32)


@arithmetic("seh {rd}, {rt}", "011111 00000 rt:5 rd:5 11000 100000")
def seh(cpu: Cpu, rd: Register, rt: Register) -> None:
    """Set `rd` to the low halfword of `rt`, sign-extended."""
    cpu[rd] = cpu[rt].zext(16).sext(32)


@logic("and {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100100")
def and_(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to the bits that are 1 in both `rs` and `rt`."""
    cpu[rd] = cpu[rs] & cpu[rt]


@logic("or {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100101")
def or_(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to the bits that are 1 in `rs`, in `rt` or in both."""
    cpu[rd] = cpu[rs] | cpu[rt]


@logic("xor {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100110")
def xor(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to the bits in which `rs` and `rt` differ."""
    cpu[rd] = cpu[rs] ^ cpu[rt]


@logic("nor {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 100111")
def nor(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to the bits that are 0 in both `rs` and `rt`. With `$zero`, this inverts a register."""
    cpu[rd] = ~(cpu[rs] | cpu[rt])


@logic("andi {rt}, {rs}, {uimm}", "001100 rs:5 rt:5 uimm:16")
def andi(cpu: Cpu, rt: Register, rs: Register, uimm: Value) -> None:
    """Set `rt` to `rs` AND `uimm`. The constant is zero-extended, so the upper half is cleared."""
    cpu[rt] = cpu[rs] & uimm


@logic("ori {rt}, {rs}, {uimm}", "001101 rs:5 rt:5 uimm:16")
def ori(cpu: Cpu, rt: Register, rs: Register, uimm: Value) -> None:
    """Set `rt` to `rs` OR `uimm`. The constant is zero-extended."""
    cpu[rt] = cpu[rs] | uimm


@logic("xori {rt}, {rs}, {uimm}", "001110 rs:5 rt:5 uimm:16")
def xori(cpu: Cpu, rt: Register, rs: Register, uimm: Value) -> None:
    """Set `rt` to `rs` with the bits of `uimm` flipped. The constant is zero-extended."""
    cpu[rt] = cpu[rs] ^ uimm


@logic("lui {rt}, {uimm}", "001111 00000 rt:5 uimm:16")
def lui(cpu: Cpu, rt: Register, uimm: Value) -> None:
    """Put `uimm` in the upper half of `rt`, and clear the lower half."""
    cpu[rt] = uimm << 16


_EXTRACTED, _INSERTED = BitSpan(holds_end=False), BitSpan(holds_end=True)


@logic("ext {rt}, {rs}, {span}", "011111 rs:5 rt:5 span:10 000000", span=_EXTRACTED)
def ext(cpu: Cpu, rt: Register, rs: Register, span: int) -> None:
    """Set `rt` to a field of `rs`. The span is the field's lowest bit, a comma, and its size."""
    position, size = _EXTRACTED.decode(span)
    cpu[rt] = cpu[rs] >> position & (1 << size) - 1


@logic("ins {rt}, {rs}, {span}", "011111 rs:5 rt:5 span:10 000100", span=_INSERTED)
def ins(cpu: Cpu, rt: Register, rs: Register, span: int) -> None:
    """Copy the low bits of `rs` into a field of `rt`. The span is its lowest bit, a comma, and its size."""
    position, size = _INSERTED.decode(span)
    mask = (1 << size) - 1 << position
    cpu[rt] = cpu[rt] & ~mask | cpu[rs] << position & mask


@logic("wsbh {rd}, {rt}", "011111 00000 rt:5 rd:5 00010 100000")
def wsbh(cpu: Cpu, rd: Register, rt: Register) -> None:
    """Set `rd` to `rt` with the two bytes of each halfword swapped."""
    cpu[rd] = cpu[rt] << 8 & 0xFF00_FF00 | cpu[rt] >> 8 & 0x00FF_00FF


@shift("sll {rd}, {rt}, {shamt}", "000000 00000 rt:5 rd:5 shamt:5 000000")
def sll(cpu: Cpu, rd: Register, rt: Register, shamt: Value) -> None:
    """Set `rd` to `rt` shifted left by `shamt` bits. Each bit doubles it."""
    cpu[rd] = cpu[rt] << shamt


@shift("srl {rd}, {rt}, {shamt}", "000000 00000 rt:5 rd:5 shamt:5 000010")
def srl(cpu: Cpu, rd: Register, rt: Register, shamt: Value) -> None:
    """Set `rd` to `rt` shifted right by `shamt` bits, filling with zeros."""
    cpu[rd] = cpu[rt] >> shamt


@shift("sra {rd}, {rt}, {shamt}", "000000 00000 rt:5 rd:5 shamt:5 000011")
def sra(cpu: Cpu, rd: Register, rt: Register, shamt: Value) -> None:
    """Set `rd` to `rt` shifted right by `shamt` bits, keeping its sign."""
    cpu[rd] = cpu[rt].sar(shamt)


@shift("rotr {rd}, {rt}, {shamt}", "000000 00001 rt:5 rd:5 shamt:5 000010")
def rotr(cpu: Cpu, rd: Register, rt: Register, shamt: Value) -> None:
    """Set `rd` to `rt` rotated right by `shamt` bits: what leaves at the bottom enters at the top."""
    cpu[rd] = cpu[rt].rotate_right(shamt)


@shift("sllv {rd}, {rt}, {rs}", "000000 rs:5 rt:5 rd:5 00000 000100")
def sllv(cpu: Cpu, rd: Register, rt: Register, rs: Register) -> None:
    """Set `rd` to `rt` shifted left by the number in the low five bits of `rs`."""
    cpu[rd] = cpu[rt] << cpu[rs]


@shift("srlv {rd}, {rt}, {rs}", "000000 rs:5 rt:5 rd:5 00000 000110")
def srlv(cpu: Cpu, rd: Register, rt: Register, rs: Register) -> None:
    """Set `rd` to `rt` shifted right by the number in the low five bits of `rs`, filling with zeros."""
    cpu[rd] = cpu[rt] >> cpu[rs]


@shift("srav {rd}, {rt}, {rs}", "000000 rs:5 rt:5 rd:5 00000 000111")
def srav(cpu: Cpu, rd: Register, rt: Register, rs: Register) -> None:
    """Set `rd` to `rt` shifted right by the number in the low five bits of `rs`, keeping its sign."""
    cpu[rd] = cpu[rt].sar(cpu[rs])


@shift("rotrv {rd}, {rt}, {rs}", "000000 rs:5 rt:5 rd:5 00001 000110")
def rotrv(cpu: Cpu, rd: Register, rt: Register, rs: Register) -> None:
    """Set `rd` to `rt` rotated right by the number in the low five bits of `rs`."""
    cpu[rd] = cpu[rt].rotate_right(cpu[rs])


@compare("slt {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 101010")
def slt(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to 1 if `rs < rt` as signed numbers, and otherwise to 0."""
    cpu[rd] = cpu[rs].lt(cpu[rt]).zext(32)


@compare("sltu {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 101011")
def sltu(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to 1 if `rs < rt` as unsigned numbers, and otherwise to 0."""
    cpu[rd] = cpu[rs].ltu(cpu[rt]).zext(32)


@compare("slti {rt}, {rs}, {imm}", "001010 rs:5 rt:5 imm:s16")
def slti(cpu: Cpu, rt: Register, rs: Register, imm: Value) -> None:
    """Set `rt` to 1 if `rs < imm` as signed numbers, and otherwise to 0."""
    cpu[rt] = cpu[rs].lt(imm).zext(32)


@compare("sltiu {rt}, {rs}, {imm}", "001011 rs:5 rt:5 imm:s16")
def sltiu(cpu: Cpu, rt: Register, rs: Register, imm: Value) -> None:
    """Set `rt` to 1 if `rs < imm` as unsigned numbers, and otherwise to 0. `imm` is sign-extended first."""
    cpu[rt] = cpu[rs].ltu(imm).zext(32)


def _product(cpu: Cpu, rs: Register, rt: Register) -> Value:
    return cpu[rs].sext(64) * cpu[rt].sext(64)


def _unsigned_product(cpu: Cpu, rs: Register, rt: Register) -> Value:
    return cpu[rs].zext(64) * cpu[rt].zext(64)


def _hi_lo(cpu: Cpu) -> Value:
    return concat(cpu[HI], cpu[LO])


def _set_hi_lo(cpu: Cpu, value: Value) -> None:
    cpu[HI], cpu[LO] = value.bits(63, 32), value.bits(31, 0)


def _set_division(cpu: Cpu, divisor: Value, quotient: Value, remainder: Value) -> None:
    if not cpu.has(HARDWARE):
        by_zero = divisor.eq(0)
        quotient, remainder = select(by_zero, cpu[LO], quotient), select(by_zero, cpu[HI], remainder)
    cpu[LO], cpu[HI] = quotient, remainder


@multiply("mul {rd}, {rs}, {rt}", "011100 rs:5 rt:5 rd:5 00000 000010")
def mul(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Set `rd` to the low 32 bits of `rs * rt`. As in SPIM and MARS, HI and LO get the whole product."""
    if not cpu.has(HARDWARE):
        _set_hi_lo(cpu, _product(cpu, rs, rt))
    cpu[rd] = cpu[rs] * cpu[rt]


@multiply("mult {rs}, {rt}", "000000 rs:5 rt:5 00000 00000 011000")
def mult(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Multiply signed numbers. HI gets the upper half of the 64-bit product and LO the lower."""
    _set_hi_lo(cpu, _product(cpu, rs, rt))


@multiply("multu {rs}, {rt}", "000000 rs:5 rt:5 00000 00000 011001")
def multu(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Multiply unsigned numbers. HI gets the upper half of the 64-bit product and LO the lower."""
    _set_hi_lo(cpu, _unsigned_product(cpu, rs, rt))


@multiply("madd {rs}, {rt}", "011100 rs:5 rt:5 00000 00000 000000")
def madd(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Add the signed product `rs * rt` to the 64-bit number in HI and LO."""
    _set_hi_lo(cpu, _hi_lo(cpu) + _product(cpu, rs, rt))


@multiply("maddu {rs}, {rt}", "011100 rs:5 rt:5 00000 00000 000001")
def maddu(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Add the unsigned product `rs * rt` to the 64-bit number in HI and LO."""
    _set_hi_lo(cpu, _hi_lo(cpu) + _unsigned_product(cpu, rs, rt))


@multiply("msub {rs}, {rt}", "011100 rs:5 rt:5 00000 00000 000100")
def msub(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Subtract the signed product `rs * rt` from the 64-bit number in HI and LO."""
    _set_hi_lo(cpu, _hi_lo(cpu) - _product(cpu, rs, rt))


@multiply("msubu {rs}, {rt}", "011100 rs:5 rt:5 00000 00000 000101")
def msubu(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Subtract the unsigned product `rs * rt` from the 64-bit number in HI and LO."""
    _set_hi_lo(cpu, _hi_lo(cpu) - _unsigned_product(cpu, rs, rt))


@multiply("div {rs}, {rt}", "000000 rs:5 rt:5 00000 00000 011010")
def div(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Divide signed `rs` by `rt`: quotient in LO, remainder in HI. Dividing by zero is not reported."""
    _set_division(cpu, cpu[rt], cpu[rs].div(cpu[rt]), cpu[rs].rem(cpu[rt]))


@multiply("divu {rs}, {rt}", "000000 rs:5 rt:5 00000 00000 011011")
def divu(cpu: Cpu, rs: Register, rt: Register) -> None:
    """Divide unsigned `rs` by `rt`: quotient in LO, remainder in HI. Dividing by zero is not reported."""
    _set_division(cpu, cpu[rt], cpu[rs].divu(cpu[rt]), cpu[rs].remu(cpu[rt]))


@move("mfhi {rd}", "000000 00000 00000 rd:5 00000 010000")
def mfhi(cpu: Cpu, rd: Register) -> None:
    """Copy HI to `rd`: a division's remainder, or a product's upper half."""
    cpu[rd] = cpu[HI]


@move("mflo {rd}", "000000 00000 00000 rd:5 00000 010010")
def mflo(cpu: Cpu, rd: Register) -> None:
    """Copy LO to `rd`: a division's quotient, or a product's lower half."""
    cpu[rd] = cpu[LO]


@move("mthi {rs}", "000000 rs:5 00000 00000 00000 010001")
def mthi(cpu: Cpu, rs: Register) -> None:
    """Copy `rs` to HI."""
    cpu[HI] = cpu[rs]


@move("mtlo {rs}", "000000 rs:5 00000 00000 00000 010011")
def mtlo(cpu: Cpu, rs: Register) -> None:
    """Copy `rs` to LO."""
    cpu[LO] = cpu[rs]


@move("movz {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 001010")
def movz(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Copy `rs` to `rd` if `rt` is zero."""
    cpu[rd] = select(cpu[rt].eq(0), cpu[rs], cpu[rd])


@move("movn {rd}, {rs}, {rt}", "000000 rs:5 rt:5 rd:5 00000 001011")
def movn(cpu: Cpu, rd: Register, rs: Register, rt: Register) -> None:
    """Copy `rs` to `rd` if `rt` is not zero."""
    cpu[rd] = select(cpu[rt].ne(0), cpu[rs], cpu[rd])

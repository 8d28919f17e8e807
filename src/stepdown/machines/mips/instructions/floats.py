"""Coprocessor 1. Most meanings are written once and give two rows, for singles and for doubles.

SPIM and MARS always round to nearest. Hardware obeys FCSR, but testing that in each instruction would
slow every program, so code gets the trait to do it only once `ctc1` has chosen another mode.
Nothing sets FCSR's exception flags, so no floating-point operation traps.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

from stepdown.engine.sharing import adopt_code
from stepdown.isa.cpu import Cpu
from stepdown.isa.operands import Bank
from stepdown.isa.operations import float_bits
from stepdown.isa.table import Meaning
from stepdown.isa.values import NEVER, Floats, Register, Value, concat, constant, select
from stepdown.machines.mips.instructions import table
from stepdown.machines.mips.instructions.table import HARDWARE, INSTRUCTIONS, PAIR, add_row
from stepdown.machines.mips.registers import CONDITIONS, FCSR, upper_half
from stepdown.machines.mips.system.exceptions import SPARE_FLOAT, copy_control, write_control
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.machines.mips.instructions.rounding import Directed
    from stepdown.machines.mips.system.state import MipsProcess

Formula = Callable[..., Value]
"""Works out a result from a `Floats`, a `Corrected` or a `Directed`, and the operands."""

Rounding = Literal["nearest", "zero", "up", "down"]

ROUNDING_MODE = 3  # in FCSR
ANY_ROUNDING = "any-rounding"
FLAG_0 = CONDITIONS[0]
INVALID_INTEGER = 0x7FFF_FFFF

load = INSTRUCTIONS.group("load")
store = INSTRUCTIONS.group("store")
move = INSTRUCTIONS.group("move")
convert = INSTRUCTIONS.group("floating point")


class Format(NamedTuple):
    name: str
    width: Literal[32, 64]
    bank: Bank
    hardware_nan: int  # MIPS marks a quiet NaN the other way round from everyone else
    java_nan: int

    def read(self, cpu: Cpu, register: Register) -> Value:
        return cpu[register] if self.width == 32 else concat(cpu[upper_half(register)], cpu[register])

    def write(self, cpu: Cpu, register: Register, value: Value) -> None:
        cpu[register] = value.bits(31, 0)
        if self.width == 64:
            cpu[upper_half(register)] = value.bits(63, 32)

    def calculate(self, cpu: Cpu, fd: Register, formula: Formula, *operands: Value) -> None:
        math = self.math(cpu)
        if not (cpu.has(HARDWARE) and cpu.has(ANY_ROUNDING)):
            self.write(cpu, fd, formula(math, *operands))
            return
        from stepdown.machines.mips.instructions.residuals import Corrected

        corrected = Corrected(math, cpu[FCSR] & ROUNDING_MODE)
        result = formula(corrected, *operands)
        action = partial(_calculate_directed, math, fd, formula, [each.width for each in operands])
        cpu.escape(action, *operands, when=corrected.mode.ne(0) & ~corrected.is_usual)
        self.write(cpu, fd, result)

    def math(self, cpu: Cpu) -> Floats:
        return Floats(self.width, self.hardware_nan if cpu.has(HARDWARE) else self.java_nan)

    def constant(self, number: float) -> Value:
        return constant(float_bits(number, self.width), self.width)

    @property
    def sign(self) -> int:
        return 1 << (self.width - 1)


SINGLE = Format("single", 32, table.SINGLE, 0x7FBF_FFFF, 0x7FC0_0000)
DOUBLE = Format("double", 64, PAIR, 0x7FF7_FFFF_FFFF_FFFF, 0x7FF8_0000_0000_0000)


def _calculate_directed(
    nearest: Floats, fd: Register, formula: Formula, widths: list[int], process: MipsProcess, *operands: int
) -> None:
    from stepdown.machines.mips.instructions.rounding import Directed

    result = formula(Directed(nearest, process[FCSR] & ROUNDING_MODE), *map(constant, operands, widths))
    process[fd] = result.number
    if result.width == 64:
        process[upper_half(fd)] = result.number >> 32


def _add_both(syntax: str, pattern: str, meaning: Callable[..., None], summary: str, **banks: Bank) -> None:
    """`.fmt` becomes `.s` and `.d`, and the pattern's bit F tells them apart."""
    for bit, fmt in (("0", SINGLE), ("1", DOUBLE)):
        add_row(
            syntax.replace("fmt", fmt.name[0]),
            pattern.replace("F", bit),
            partial(meaning, fmt),
            "floating point",
            summary.replace("FORMAT", fmt.name),
            **{**dict.fromkeys(("fd", "fs", "ft", "fr"), fmt.bank), **banks},
        )


def both(syntax: str, pattern: str, **banks: Bank) -> Callable[[Meaning], Meaning]:
    def define(meaning: Meaning) -> Meaning:
        _add_both(syntax, pattern, meaning, meaning.__doc__ or "", **banks)
        return meaning

    return define


# Arithmetic


@both("add.fmt {fd}, {fs}, {ft}", "010001 1000F ft:5 fs:5 fd:5 000000")
def add(fmt: Format, cpu: Cpu, fd: Register, fs: Register, ft: Register) -> None:
    """Set `fd` to `fs + ft`, in FORMAT precision."""
    fmt.calculate(cpu, fd, lambda math, a, b: math.add(a, b), fmt.read(cpu, fs), fmt.read(cpu, ft))


@both("sub.fmt {fd}, {fs}, {ft}", "010001 1000F ft:5 fs:5 fd:5 000001")
def sub(fmt: Format, cpu: Cpu, fd: Register, fs: Register, ft: Register) -> None:
    """Set `fd` to `fs - ft`, in FORMAT precision."""
    fmt.calculate(cpu, fd, lambda math, a, b: math.sub(a, b), fmt.read(cpu, fs), fmt.read(cpu, ft))


@both("mul.fmt {fd}, {fs}, {ft}", "010001 1000F ft:5 fs:5 fd:5 000010")
def mul(fmt: Format, cpu: Cpu, fd: Register, fs: Register, ft: Register) -> None:
    """Set `fd` to `fs * ft`, in FORMAT precision."""
    fmt.calculate(cpu, fd, lambda math, a, b: math.mul(a, b), fmt.read(cpu, fs), fmt.read(cpu, ft))


@both("div.fmt {fd}, {fs}, {ft}", "010001 1000F ft:5 fs:5 fd:5 000011")
def div(fmt: Format, cpu: Cpu, fd: Register, fs: Register, ft: Register) -> None:
    """Set `fd` to `fs / ft`, in FORMAT precision. Dividing by zero gives infinity or NaN."""
    fmt.calculate(cpu, fd, lambda math, a, b: math.div(a, b), fmt.read(cpu, fs), fmt.read(cpu, ft))


@both("sqrt.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 000100")
def sqrt(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Set `fd` to the square root of the FORMAT in `fs`."""
    fmt.calculate(cpu, fd, lambda math, a: math.sqrt(a), fmt.read(cpu, fs))


@both("abs.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 000101")
def abs_(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Set `fd` to the FORMAT in `fs` without its sign."""
    fmt.write(cpu, fd, fmt.read(cpu, fs) & ~fmt.sign)


@both("neg.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 000111")
def neg(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Set `fd` to the FORMAT in `fs` with the opposite sign."""
    fmt.write(cpu, fd, fmt.read(cpu, fs) ^ fmt.sign)


@both("recip.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 010101")
def recip(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Set `fd` to `1 / fs`, in FORMAT precision."""
    fmt.calculate(cpu, fd, lambda math, a: math.div(fmt.constant(1), a), fmt.read(cpu, fs))


@both("rsqrt.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 010110")
def rsqrt(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Set `fd` to 1 over the square root of `fs`, in FORMAT precision."""
    fmt.calculate(cpu, fd, lambda math, a: math.div(fmt.constant(1), math.sqrt(a)), fmt.read(cpu, fs))


def _multiply_add(
    kind: int, fmt: Format, cpu: Cpu, fd: Register, fr: Register, fs: Register, ft: Register
) -> None:
    negates, subtracts = divmod(kind, 2)

    def formula(math: Floats | Directed, a: Value, b: Value, c: Value) -> Value:
        return (math.sub if subtracts else math.add)(math.mul(a, b), c) ^ fmt.sign * negates

    fmt.calculate(cpu, fd, formula, fmt.read(cpu, fs), fmt.read(cpu, ft), fmt.read(cpu, fr))


def _add_multiply_adds() -> None:
    formulas = {
        "madd": "fs * ft + fr",
        "msub": "fs * ft - fr",
        "nmadd": "-(fs * ft + fr)",
        "nmsub": "-(fs * ft - fr)",
    }
    for kind, (name, formula) in enumerate(formulas.items()):
        _add_both(
            f"{name}.fmt {{fd}}, {{fr}}, {{fs}}, {{ft}}",
            f"010011 fr:5 ft:5 fs:5 fd:5 1{kind:02b} 00F",
            partial(_multiply_add, kind),
            f"Set `fd` to `{formula}`, rounding each step to FORMAT precision.",
        )


# Comparison. The condition's low three bits say which outcomes make it true; the fourth only
# asks for an exception on NaN.

_CONDITION_NAMES = "f un eq ueq olt ult ole ule sf ngle seq ngl lt nge le ngt"
_OUTCOMES = ("either is NaN", "`fs` equals `ft`", "`fs < ft`")


def _compare(bits: int, fmt: Format, cpu: Cpu, fs: Register, ft: Register, cc: Register = FLAG_0) -> None:
    math, a, b, result = fmt.math(cpu), fmt.read(cpu, fs), fmt.read(cpu, ft), NEVER
    for position, outcome in enumerate((math.unordered, math.eq, math.lt)):
        if bits >> position & 1:
            result |= outcome(a, b)
    cpu[cc] = result


def _add_comparisons() -> None:
    for bits, name in enumerate(_CONDITION_NAMES.split()):
        outcomes = " or ".join(_OUTCOMES[position] for position in (2, 1, 0) if bits >> position & 1)
        result = f"whether {outcomes}" if outcomes else "false"
        summary = f"Compare FORMATs, and set flag `cc` (or 0) to {result}. `bc1t` and `bc1f` test the flag."
        for written, cc in (("", "000"), ("{cc}, ", "cc:3")):
            syntax = f"c.{name}.fmt {written}{{fs}}, {{ft}}"
            _add_both(syntax, f"010001 1000F ft:5 fs:5 {cc} 0011{bits:04b}", partial(_compare, bits), summary)


# Conversion

_ROUNDINGS: list[tuple[str, Rounding, str]] = [  # numbered alike in the opcodes and in FCSR
    ("round", "nearest", "to the nearest integer (a half to the even one)"),
    ("trunc", "zero", "toward zero"),
    ("ceil", "up", "up"),
    ("floor", "down", "down"),
]


def _rounded(fmt: Format, cpu: Cpu, number: Value, rounding: Rounding) -> Value:
    math = fmt.math(cpu)
    whole = math.to_integer(number, 64, rounding)
    fits = whole.zext(32).sext(64).eq(whole) & ~math.unordered(number, number)
    return select(fits, whole.zext(32), INVALID_INTEGER)


def _round(rounding: Rounding, fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    cpu[fd] = _rounded(fmt, cpu, fmt.read(cpu, fs), rounding)


def _add_roundings() -> None:
    for mode, (name, rounding, how) in enumerate(_ROUNDINGS):
        _add_both(
            f"{name}.w.fmt {{fd}}, {{fs}}",
            f"010001 1000F 00000 fs:5 fd:5 0011{mode:02b}",
            partial(_round, rounding),
            f"Round the FORMAT in `fs` {how}, and put the integer in `fd`.",
            fd=SINGLE.bank,
        )


_add_multiply_adds()
_add_comparisons()
_add_roundings()


@both("cvt.w.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 100100", fd=SINGLE.bank)
def cvt_w(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Turn the FORMAT in `fs` into an integer in `fd`. SPIM and MARS truncate; hardware obeys FCSR."""
    number, mode = fmt.read(cpu, fs), cpu[FCSR]
    if cpu.has(HARDWARE):
        nearest, zero, up, down = (_rounded(fmt, cpu, number, rounding) for _, rounding, _ in _ROUNDINGS)
        cpu[fd] = select(mode.bit(1), select(mode.bit(0), down, up), select(mode.bit(0), zero, nearest))
    else:
        cpu[fd] = fmt.math(cpu).to_integer(number, 32, "zero")


@both("cvt.fmt.w {fd}, {fs}", "010001 10100 00000 fs:5 fd:5 10000F", fs=SINGLE.bank)
def cvt_from_w(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Turn the integer in `fs`, put there by `mtc1` or `lwc1`, into a FORMAT in `fd`."""
    if fmt is DOUBLE:  # every word fits exactly
        fmt.write(cpu, fd, fmt.math(cpu).from_integer(cpu[fs]))
    else:
        fmt.calculate(cpu, fd, lambda math, a: math.from_integer(a), cpu[fs])


@convert("cvt.d.s {fd}, {fs}", "010001 10000 00000 fs:5 fd:5 100001", fd=PAIR)
def cvt_d_s(cpu: Cpu, fd: Register, fs: Register) -> None:
    """Turn the single in `fs` into a double in `fd`."""
    DOUBLE.write(cpu, fd, DOUBLE.math(cpu).convert(cpu[fs]))


@convert("cvt.s.d {fd}, {fs}", "010001 10001 00000 fs:5 fd:5 100000", fs=PAIR)
def cvt_s_d(cpu: Cpu, fd: Register, fs: Register) -> None:
    """Round the double in `fs` to a single in `fd`."""
    SINGLE.calculate(cpu, fd, lambda math, a: math.convert(a), DOUBLE.read(cpu, fs))


# Moves


@both("mov.fmt {fd}, {fs}", "010001 1000F 00000 fs:5 fd:5 000110")
def mov(fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    """Copy the FORMAT in `fs` to `fd`."""
    fmt.write(cpu, fd, fmt.read(cpu, fs))


def _move_if(when: Value, fmt: Format, cpu: Cpu, fd: Register, fs: Register) -> None:
    fmt.write(cpu, fd, select(when, fmt.read(cpu, fs), fmt.read(cpu, fd)))


@both("movz.fmt {fd}, {fs}, {rt}", "010001 1000F rt:5 fs:5 fd:5 010010")
def movz_float(fmt: Format, cpu: Cpu, fd: Register, fs: Register, rt: Register) -> None:
    """Copy the FORMAT in `fs` to `fd` if `rt` is zero."""
    _move_if(cpu[rt].eq(0), fmt, cpu, fd, fs)


@both("movn.fmt {fd}, {fs}, {rt}", "010001 1000F rt:5 fs:5 fd:5 010011")
def movn_float(fmt: Format, cpu: Cpu, fd: Register, fs: Register, rt: Register) -> None:
    """Copy the FORMAT in `fs` to `fd` if `rt` is not zero."""
    _move_if(cpu[rt].ne(0), fmt, cpu, fd, fs)


@both("movf.fmt {fd}, {fs}, {cc}", "010001 1000F cc:3 00 fs:5 fd:5 010001")
@both("movf.fmt {fd}, {fs}", "010001 1000F 000 00 fs:5 fd:5 010001")
def movf_float(fmt: Format, cpu: Cpu, fd: Register, fs: Register, cc: Register = FLAG_0) -> None:
    """Copy the FORMAT in `fs` to `fd` if flag `cc` (or 0) is false."""
    _move_if(~cpu[cc], fmt, cpu, fd, fs)


@both("movt.fmt {fd}, {fs}, {cc}", "010001 1000F cc:3 01 fs:5 fd:5 010001")
@both("movt.fmt {fd}, {fs}", "010001 1000F 000 01 fs:5 fd:5 010001")
def movt_float(fmt: Format, cpu: Cpu, fd: Register, fs: Register, cc: Register = FLAG_0) -> None:
    """Copy the FORMAT in `fs` to `fd` if flag `cc` (or 0) is true."""
    _move_if(cpu[cc], fmt, cpu, fd, fs)


@move("movf {rd}, {rs}, {cc}", "000000 rs:5 cc:3 00 rd:5 00000 000001")
@move("movf {rd}, {rs}", "000000 rs:5 000 00 rd:5 00000 000001")
def movf(cpu: Cpu, rd: Register, rs: Register, cc: Register = FLAG_0) -> None:
    """Copy `rs` to `rd` if floating-point flag `cc` (or 0) is false."""
    cpu[rd] = select(cpu[cc], cpu[rd], cpu[rs])


@move("movt {rd}, {rs}, {cc}", "000000 rs:5 cc:3 01 rd:5 00000 000001")
@move("movt {rd}, {rs}", "000000 rs:5 000 01 rd:5 00000 000001")
def movt(cpu: Cpu, rd: Register, rs: Register, cc: Register = FLAG_0) -> None:
    """Copy `rs` to `rd` if floating-point flag `cc` (or 0) is true."""
    cpu[rd] = select(cpu[cc], cpu[rs], cpu[rd])


@move("mfc1 {rt}, {fs}", "010001 00000 rt:5 fs:5 00000000000")
def mfc1(cpu: Cpu, rt: Register, fs: Register) -> None:
    """Copy the bits of `fs` to `rt`, without converting them."""
    cpu[rt] = cpu[fs]


@move("mtc1 {rt}, {fs}", "010001 00100 rt:5 fs:5 00000000000")
def mtc1(cpu: Cpu, rt: Register, fs: Register) -> None:
    """Copy the bits of `rt` to `fs`. An integer still needs `cvt.s.w` or `cvt.d.w` to become a float."""
    cpu[fs] = cpu[rt]


@move("mfhc1 {rt}, {fs}", "010001 00011 rt:5 fs:5 00000000000", fs=PAIR)
def mfhc1(cpu: Cpu, rt: Register, fs: Register) -> None:
    """Copy the upper half of the double in `fs` to `rt`."""
    cpu[rt] = cpu[upper_half(fs)]


@move("mthc1 {rt}, {fs}", "010001 00111 rt:5 fs:5 00000000000", fs=PAIR)
def mthc1(cpu: Cpu, rt: Register, fs: Register) -> None:
    """Copy `rt` to the upper half of the double in `fs`."""
    cpu[upper_half(fs)] = cpu[rt]


# Control registers. Each is a view of FCSR: the bits that it shows, and where it has the flags.

_IDENTITY = 0x0013_0000  # register 0: this unit has singles, doubles and words
_VIEWS = {
    25: (0, range(8)),
    26: (0x0003_F07C, ()),
    28: (0x0000_0F83, ()),
    31: (0x0103_FFFF, (23, *range(25, 32))),
}


@move("cfc1 {rt}, {control}", "010001 00010 rt:5 control:5 00000000000")
def cfc1(cpu: Cpu, rt: Register, control: int) -> None:
    """Copy a floating-point control register to `rt`. `$31` has the condition flags and the rounding mode."""
    mask, places = _VIEWS.get(control, (0, ()))
    if control and control not in _VIEWS:
        cpu.escape(copy_control, rt.slot, control, SPARE_FLOAT)
    value = cpu[FCSR] & mask if control else constant(_IDENTITY, 32)
    for flag, place in zip(CONDITIONS, places, strict=False):
        value |= cpu[flag].zext(32) << place
    cpu[rt] = value


@move("ctc1 {rt}, {control}", "010001 00110 rt:5 control:5 00000000000")
def ctc1(cpu: Cpu, rt: Register, control: int) -> None:
    """Copy `rt` to a floating-point control register. `$31` has the condition flags and the rounding mode."""
    mask, places = _VIEWS.get(control, (0, ()))
    if control not in _VIEWS:
        cpu.escape(write_control, control, SPARE_FLOAT, cpu[rt])
    cpu[FCSR] = cpu[FCSR] & ~mask | cpu[rt] & mask
    for flag, place in zip(CONDITIONS, places, strict=False):
        cpu[flag] = cpu[rt].bit(place)
    if not cpu.has(ANY_ROUNDING):
        written = (cpu[each] for each in (FCSR, *CONDITIONS))
        cpu.escape(_choose_rounding, *written, when=(cpu[FCSR] & ROUNDING_MODE).ne(0))


def _choose_rounding(process: MipsProcess, *numbers: int) -> None:
    for register, number in zip((FCSR, *CONDITIONS), numbers, strict=True):
        process[register] = number
    heed_rounding_mode(process)


def heed_rounding_mode(process: MipsProcess) -> None:
    """If the mode is not to nearest, see that all the code in memory knows that it may not be."""
    code = [
        each for each in process.memory.regions if "x" in each.permissions and ANY_ROUNDING not in each.traits
    ]
    if code and process[FCSR] & ROUNDING_MODE:
        process.memory.map(*(each._replace(traits=each.traits | {ANY_ROUNDING}) for each in code))
        adopt_code(process, 0)


# Loads and stores. Hardware wants a double at a multiple of 8, but SPIM programs rely on 4 being enough.


@load("lwc1 {ft}, {offset}({base})", "110001 base:5 ft:5 offset:s16")
def lwc1(cpu: Cpu, ft: Register, base: Register, offset: Value) -> None:
    """Load the word at `base + offset` into `ft`. Also written `l.s`."""
    cpu[ft] = cpu.load(cpu[base] + offset, 32, align=4)


@load("ldc1 {ft}, {offset}({base})", "110101 base:5 ft:5 offset:s16", ft=PAIR)
def ldc1(cpu: Cpu, ft: Register, base: Register, offset: Value) -> None:
    """Load the double at `base + offset` into `ft` and the register after it. Also written `l.d`."""
    DOUBLE.write(cpu, ft, cpu.load(cpu[base] + offset, 64, align=4))


@store("swc1 {ft}, {offset}({base})", "111001 base:5 ft:5 offset:s16")
def swc1(cpu: Cpu, ft: Register, base: Register, offset: Value) -> None:
    """Store `ft` at `base + offset`. Also written `s.s`."""
    cpu.store(cpu[base] + offset, cpu[ft], align=4)


@store("sdc1 {ft}, {offset}({base})", "111101 base:5 ft:5 offset:s16", ft=PAIR)
def sdc1(cpu: Cpu, ft: Register, base: Register, offset: Value) -> None:
    """Store the double in `ft` at `base + offset`. Also written `s.d`."""
    cpu.store(cpu[base] + offset, DOUBLE.read(cpu, ft), align=4)


@load("lwxc1 {fd}, {index}({base})", "010011 base:5 index:5 00000 fd:5 000000")
def lwxc1(cpu: Cpu, fd: Register, base: Register, index: Register) -> None:
    """Load the word at `base + index` into `fd`."""
    lwc1(cpu, fd, base, cpu[index])


@load("ldxc1 {fd}, {index}({base})", "010011 base:5 index:5 00000 fd:5 000001", fd=PAIR)
def ldxc1(cpu: Cpu, fd: Register, base: Register, index: Register) -> None:
    """Load the double at `base + index` into `fd`."""
    ldc1(cpu, fd, base, cpu[index])


@store("swxc1 {fs}, {index}({base})", "010011 base:5 index:5 fs:5 00000 001000")
def swxc1(cpu: Cpu, fs: Register, base: Register, index: Register) -> None:
    """Store `fs` at `base + index`."""
    swc1(cpu, fs, base, cpu[index])


@store("sdxc1 {fs}, {index}({base})", "010011 base:5 index:5 fs:5 00000 001001", fs=PAIR)
def sdxc1(cpu: Cpu, fs: Register, base: Register, index: Register) -> None:
    """Store the double in `fs` at `base + index`."""
    sdc1(cpu, fs, base, cpu[index])

"""Every row of the table: its encoding against GNU as, and its results against QEMU."""

import math
import random
import re
import shutil
import struct
import subprocess

import pytest
from support.running import run

from stepdown.machines.mips.instructions import ARCHITECTURE, INSTRUCTIONS
from stepdown.machines.mips.instructions.table import PAIR, REGISTER, SINGLE

TOOLS = ("mipsel-linux-gnu-as", "mipsel-linux-gnu-ld", "mipsel-linux-gnu-objcopy", "qemu-mipsel", "qemu-mips")
pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, TOOLS)), reason="needs GNU binutils for MIPS, and QEMU"
)

PREAMBLE = ".set noreorder\n.set noat\n.set nomacro\n"


def gnu(tool, *arguments, cwd):
    subprocess.run([f"mipsel-linux-gnu-{tool}", *arguments], cwd=cwd, check=True, timeout=60)


def random_word(row, chance, registers=range(32), floats=range(32), **fixed):
    """A legal encoding of this row, and of no more particular one."""
    for _ in range(1000):
        numbers = {name: chance.randint(field.lowest, field.highest) for name, field in row.fields.items()}
        for name, kind in row.operands.items():
            if kind in (REGISTER, SINGLE, PAIR):
                numbers[name] = chance.choice(registers if kind is REGISTER else floats) & ~(kind is PAIR)
        numbers |= {name: number for name, number in fixed.items() if name in numbers}
        word = row.encode(**numbers)
        links_over_operand = "al" in row.mnemonic and numbers.get("rs") == numbers.get("rd", 31)
        if INSTRUCTIONS.find(word, 32) is row and not links_over_operand:
            return word | (numbers["rd"] << 16 if row.mnemonic in ("clz", "clo") else 0)
    raise AssertionError(f"{row} cannot be encoded")


def decode(word, address=0):
    return ARCHITECTURE.decode(word.to_bytes(4, "little"), address)


def as_gnu_writes_it(decoded):
    text = re.sub(r"^(divu?) ", r"\1 $0, ", str(decoded))
    if "label" in decoded.numbers:
        return f"{text.rpartition(' ')[0]} . + {4 + 4 * decoded.numbers['label']}"
    is_on_flag_0 = text.startswith(("movf", "movt")) and "cc" not in decoded.numbers
    return f"{text}, $fcc0" if is_on_flag_0 else text


def test_gnu_as_turns_our_disassembly_back_into_the_same_word(tmp_path):
    chance = random.Random(1)
    rows = [row for row in INSTRUCTIONS if row.mnemonic not in ("rfe", "cfc0", "ctc0")]  # MIPS I has these
    words = [random_word(row, chance, floats=range(0, 32, 2)) for row in rows for _ in range(6)]
    lines = [as_gnu_writes_it(decode(word)) for word in words]
    (tmp_path / "all.s").write_text(PREAMBLE + "\n".join(lines) + "\n")
    gnu("as", "-mips32r2", "-mno-fix-loongson3-llsc", "all.s", "-o", "all.o", cwd=tmp_path)
    gnu("objcopy", "-O", "binary", "-j", ".text", "all.o", "all.bin", cwd=tmp_path)
    theirs = struct.unpack_from(f"<{len(words)}I", (tmp_path / "all.bin").read_bytes())
    assert [line for line, ours, word in zip(lines, words, theirs, strict=True) if ours != word] == []


# Each case loads the state from a table, runs one instruction, and appends the state to the output.
# A branch is aimed just past its slot and one more instruction; $12 shows which of those ran.

HARNESS = """
.set noreorder
.globl __start
__start: la $16, inputs
    la $17, outputs
{cases}
    li $4, 1
    la $5, outputs
    subu $6, $17, $5
    li $2, 4004
    syscall
    li $4, 0
    li $2, 4001
    syscall
before:
    .irp n, 8, 9, 10, 11
    lw $\\n, 4 * (\\n - 8)($16)
    .endr
    lw $12, 16($16)
    mthi $12
    lw $12, 20($16)
    mtlo $12
    lw $12, 24($16)
    ctc1 $12, $31
    .irp n, 0, 2, 4, 6
    ldc1 $f\\n, 32 + 4 * \\n($16)
    sdc1 $f\\n, 64 + 4 * \\n($17)
    .endr
    addiu $16, $16, 64
    addiu $14, $17, 80
    li $15, 8
    jr $31
    li $12, 0
after:
    .irp n, 8, 9, 10, 11, 12, 13
    sw $\\n, 4 * (\\n - 8)($17)
    .endr
    mfhi $12
    mflo $13
    sw $12, 24($17)
    sw $13, 28($17)
    cfc1 $12, $31
    li $13, 0xfe800003
    and $12, $12, $13
    sw $12, 96($17)
    .irp n, 0, 2, 4, 6
    sdc1 $f\\n, 32 + 4 * \\n($17)
    .endr
    jr $31
    addiu $17, $17, 104
.data
.align 3
inputs:
{inputs}
.bss
.align 3
outputs: .space {size}
"""
CASE = """
    jal before
    nop
    {prepare}
    .word {word}
    addiu $12, $12, 1
    addiu $12, $12, 2
    move $13, $31
    jal after
    nop"""
STATE_BYTES, CASES_PER_ROW = 104, 12

INTEGERS = (0, 1, -1, 2, 31, 32, 0x7FFF, 0x8000, 0xFFFF, 0x7FFF_FFFF, -0x8000_0000)
REALS = (
    0.0,
    -0.0,
    1.0,
    0.5,
    1.5,
    2.5,
    -2.5,
    -2.7,
    3e9,
    -3e9,
    -2147483648.0,
    1e-40,
    3e38,
    math.inf,
    -math.inf,
)
LEFT_OUT = {"j", "jal", "wait", "cache", "synci"}  # their targets are absolute, or they need a kernel


def integer(chance, row):
    if row.mnemonic in ("add", "addi", "sub"):
        return chance.randint(-1 << 29, 1 << 29)
    number = chance.choice(INTEGERS) if chance.random() < 0.5 else chance.getrandbits(32)
    return number or int(row.mnemonic in ("div", "divu"))


def float_pair(chance, row):
    """Two registers' worth. The one NaN is the processor's own, as we do not carry payloads along."""
    is_double = row.operands.get("fs", row.operands.get("ft")) is PAIR
    if row.mnemonic.endswith(".w") or row.group in ("load", "store"):
        return f".quad {chance.getrandbits(64)}"
    parts = []
    for _ in range(1 if is_double else 2):
        number = chance.choice(REALS) if chance.random() < 0.6 else chance.uniform(-1000, 1000)
        bits = int.from_bytes(struct.pack(">d" if is_double else ">f", number))
        is_nan = chance.random() < 0.1 and not row.mnemonic.startswith(("cvt.s", "cvt.d"))
        parts.append(str((0x7FF7_FFFF_FFFF_FFFF if is_double else 0x7FBF_FFFF) if is_nan else bits))
    return f"{'.quad' if is_double else '.word'} {', '.join(parts)}"


def case(row, chance):
    """Its code and its inputs."""
    name, prepare = row.mnemonic, ""
    size = {"b": 1, "h": 2, "w": 4, "d": 8}.get(name[1], 4)
    step = 1 if name in ("lwl", "lwr", "swl", "swr") else size
    fixed = {"label": 2, "base": 14, "index": 15, "offset": chance.randrange(-16, 8, step)}
    if "control" in row.fields:
        fixed["control"] = chance.choice((25, 31))
    if name == "sc":
        prepare = f"ll $13, {fixed['offset']}($14)"
    if name == "ctc1":
        prepare = f"li $13, {0xFE80_0003 if fixed['control'] == 31 else 0xFF}\nand $8, $8, $13"
        fixed["rt"] = 8
    if name == "cfc1":
        fixed["control"] = chance.choice((25, 26, 28, 31))
    if row.group == "jump":
        prepare, fixed["rs"] = "la $14, . + 20", 14
    registers = (8, 9, 10, 11) if name in ("div", "divu", "sc") else (0, 8, 8, 9, 10, 11)
    word = random_word(row, chance, registers, range(8), **fixed)
    flags = chance.getrandbits(32) & 0xFE80_0003  # the conditions and the rounding mode
    numbers = ", ".join(str(integer(chance, row)) for _ in range(6))
    inputs = "\n".join([f".word {numbers}, {flags}, 0", *(float_pair(chance, row) for _ in range(4))])
    return word, CASE.format(prepare=prepare, word=word), inputs


@pytest.mark.parametrize(("order", "qemu"), [("-EL", "qemu-mipsel"), ("-EB", "qemu-mips")])
def test_each_instruction_leaves_the_state_that_qemu_does(tmp_path, order, qemu):
    chance = random.Random(order)
    rows = [
        row for row in INSTRUCTIONS if row.group not in ("system", "trap") and row.mnemonic not in LEFT_OUT
    ]
    words, cases, inputs = zip(
        *(case(row, chance) for row in rows for _ in range(CASES_PER_ROW)), strict=True
    )
    source = HARNESS.format(cases="".join(cases), inputs="\n".join(inputs), size=STATE_BYTES * len(cases))
    (tmp_path / "all.s").write_text(source)
    gnu("as", "-mips32r2", "-mfp32", order, "all.s", "-o", "all.o", cwd=tmp_path)
    gnu("ld", order, "all.o", "-o", "all", cwd=tmp_path)
    theirs = subprocess.run([qemu, tmp_path / "all"], capture_output=True, check=True, timeout=60).stdout
    ours = run(tmp_path / "all", engine="python").stdout
    assert len(ours) == len(theirs) == STATE_BYTES * len(cases)
    for word, start in zip(words, range(0, len(ours), STATE_BYTES), strict=True):
        state = slice(start, start + STATE_BYTES)
        assert ours[state].hex(" ", 4) == theirs[state].hex(" ", 4), str(decode(word))

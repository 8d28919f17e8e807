"""Encodings and expansions are MARS's, as recorded, and those of GNU as where it is installed."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.mips_assembly import linked_text, module_of
from support.running import ROOT

from stepdown.isa.operands import Relative
from stepdown.machines.mips.instructions import ARCHITECTURE, INSTRUCTIONS
from stepdown.machines.mips.instructions.table import PAIR

MARS_OPTIONS = {
    "none": {},
    "db": {"delay_slots": True},
    "mc CompactDataAtZero": {"options": {"memory": "compact-data"}},
}
needs_gnu = pytest.mark.skipif(
    not shutil.which("mipsel-linux-gnu-gcc"), reason="the GNU tools for MIPS are not installed"
)


@pytest.mark.parametrize("option", MARS_OPTIONS)
def test_every_form_becomes_the_words_that_mars_makes(option):
    recorded = (Path(__file__).parent / "mars_words.txt").read_text()
    rows = recorded.partition(f"[{option}]\n")[2].partition("\n\n")[0].splitlines()
    assert rows
    for row in rows:
        line, words = row[:28].strip(), row[28:].split()
        text = f".data\n.space 12\ndatum: .word 1\n.text\nlabel: {line}"
        data = linked_text(text, dialect="mars", **MARS_OPTIONS[option]).data
        assert [data[i : i + 4][::-1].hex() for i in range(0, len(data), 4)] == words, line


def gnu_section(folder, text, name, *flags):
    (folder / "in.s").write_text(text)
    assemble = ["mipsel-linux-gnu-as", "-mips32r2", "-O0", "-G0", "-mno-fix-loongson3-llsc", *flags]
    subprocess.run([*assemble, "in.s", "-o", "in.o"], cwd=folder, check=True)
    subprocess.run(
        ["mipsel-linux-gnu-objcopy", "-Obinary", "-j", name, "in.o", "out"], cwd=folder, check=True
    )
    return (folder / "out").read_bytes()


def assert_same_as_gnu(folder, text, byte_order="little"):
    """GNU as keeps addends in the fields that it leaves to the linker, so only their opcodes count."""
    module = module_of(text, dialect="gnu", options={"byte-order": byte_order})
    for section in module.sections:
        if section.kind == "zeros" or not section.size:
            continue
        theirs = gnu_section(folder, text, section.name, "-EB" if byte_order == "big" else "-EL")
        ours = bytes(section.data).ljust(len(theirs), b"\0")
        theirs = theirs.ljust(len(ours), b"\0")
        fields = {each.offset: each.type.bits for each in section.relocations}
        for offset in range(0, len(ours), 4):
            mine, other = (int.from_bytes(data[offset : offset + 4], byte_order) for data in (ours, theirs))
            lines = [each.span.text for each in section.placements if each.offset <= offset][-1:]
            assert mine >> fields.get(offset, 0) == other >> fields.get(offset, 0), (section.name, lines)


def random_line(row, rng):
    while True:
        numbers = {name: rng.getrandbits(field.width) for name, field in row.fields.items()}
        numbers |= {name: numbers[name] & ~1 for name, kind in row.operands.items() if kind is PAIR}
        word = row.encode(**numbers)
        links_its_source = "al" in row.mnemonic and numbers.get("rs", -1) in (31, numbers.get("rd"))
        if INSTRUCTIONS.find(word, 32) is row and not links_its_source:
            break
    text = str(ARCHITECTURE.decode(word.to_bytes(4, "little"), 0))
    if any(isinstance(kind, Relative) for kind in row.operands.values()):
        text = re.sub(r"0x\w+$", "start", text)
    return re.sub(r"^(divu?) ", r"\1 $0, ", text)


@needs_gnu
@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_every_row_of_the_table_encodes_as_in_gnu_as(tmp_path, byte_order):
    rng = random.Random(1)
    not_in_gnu = r"rfe|c[ft]c0 .*|mov[ft]\S* \S+ \S+"  # MIPS I's, and MARS's moves that name no flag
    rows = [row for row in INSTRUCTIONS if not re.fullmatch(not_in_gnu, row.syntax)]
    lines = [random_line(row, rng) for row in rows for _ in range(4)]
    assert_same_as_gnu(tmp_path, ".set noreorder\n.set noat\nstart:\n" + "\n".join(lines) + "\n", byte_order)


HAND_WRITTEN = r"""
        .set    count, 0
        .macro  put value, times=2
        .rept   \times
        .word   \value + count
        .set    count, count + 1
        .endr
        .endm
        .macro  sum from, to
        .long   \from
        .if     \to - \from
        sum     "(\from+1)", \to
        .endif
        .endm
        .macro  all first, rest:vararg
name\@: .byte   \first
        .ifnb   \rest
        all     \rest
        .exitm
        .endif
        .byte   0xff
        .endm
        .macro  named stem
\stem\()_size = 3
        .ascii  "\stem"
        .endm

        .data
first:  put     10
        put     times=1, value=-7
        sum     0, 5
        all     1, 2, 3
        named   box
        .half   box_size, 1 << 2 + 3, 6 | 1 + 1, -7 / 2, -7 % 2, ~5, !5, 3 < 4, 1 && 2, 'a, '\n', 017, 0b101
        .irp    n, 1, 2, 3
        .ifeq   \n - 2
        .byte   20
        .elseif \n == 3
        .byte   30
        .else
        .byte   \n
        .endif
        .endr
        .irpc   c, 123
        .byte   \c
        .endr
        .ifdef  first
        .byte   1
        .endif
        .ifndef nothing
        .byte   2
        .endif
        .ifc    a, b
        .byte   3
        .endif
        .balign 8, 0x55
        .fill   3, 2, 0x1234
        .skip   3, 9
        .4byte  last - first
        .quad   -2
        .uleb128 624485
        .sleb128 -123456, 63, 64
        .string "a\tb\x41\101\\\"", "c"
        .float  1.5, -0.1
        .double 1e100
        .org    400
last:   .byte   . - first - 300

        .text
top:    li      $8, 5; li $8, -5; li $8, 0xffff; li $8, 0x10000; li $8, 0x12345678
        la      $8, first; la $8, first+4($9); la $8, first($8); la $8, 12($9)
        lw      $8, first; sw $8, first; sw $8, first+8($9); lw $8, 0x12348000($8)
        move    $8, $9; not $8, $9; neg $8, $9; negu $8
        addu    $8, $9, 4; subu $sp, 32; add $8, 1; sub $8, $9, 7; and $8, $9, 255; or $8, 1
        slt     $8, $9, 3; sltu $8, $9, 3; sgt $8, $9, $10; sll $8, $9, $10; ror $8, $9, 3; rol $8, $9, 3
        addiu   $8, $9, 0xffff; l.d $f2, 8($sp); s.s $f1, first
        ld      $8, 8($sp); sd $8, 8($sp); ulw $8, 1($9); usw $8, 1($9)
1:      b       1b; bal 1f; beqz $8, 1b; bne $8, 0, 1f
1:      blt     $8, $9, 1b; bge $8, 7, 1b; bgtu $8, $9, 1b; blt $8, 0, 1b; ble $8, $0, top
        bltl    $8, $9, 1b; teq $8, $9; add.s $f2, $f4; seb $8
        j       $31; jal $25
        .set    push
        .set    noreorder
        jal     elsewhere
        lui     $8, %hi(0x12348000)
        .set    pop
        jr      $ra
        addiu   $8, $8, %lo(0x12348000)
"""


@needs_gnu
@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_macros_data_and_pseudo_instructions_come_out_as_in_gnu_as(tmp_path, byte_order):
    assert_same_as_gnu(tmp_path, HAND_WRITTEN, byte_order)


@needs_gnu
@pytest.mark.parametrize("flags", ["-O0 -fPIC", "-O2 -g -fPIC", "-O2 -fno-pic -mno-abicalls -G8"])
def test_what_gcc_writes_comes_out_as_in_gnu_as(tmp_path, flags):
    source = ROOT / "benchmarks" / "workloads" / "c" / "interp.c"
    command = ["mipsel-linux-gnu-gcc", *flags.split(), "-S", "-o", "-", str(source)]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert module_of(text).dialect == "gnu"
    assert_same_as_gnu(tmp_path, text)


@needs_gnu
def test_a_16_bit_operand_is_never_made_longer_than_gnu_as_makes_it(tmp_path):
    lines = [f"{op} $t0, $t1, x" for op in ("addi", "addiu", "slti", "sltiu", "andi", "ori", "xori")]
    lines += ["li $t0, x", "lui $t0, x", "addiu $t0, x", "slti $t0, $t1, 40000", "sltiu $t0, $t1, 65535"]
    text = "\n".join([".data", "x: .word 0", ".text", *lines, "syscall 5", "mtc1 $t0, $4", ""])
    assert_same_as_gnu(tmp_path, text)
    said = module_of(text, dialect="gnu", strict=True).diagnostics
    assert [each.code for each in said] == ["label-as-number"] * 10


def test_a_code_after_syscall_is_kept_but_questioned():
    module = module_of("main: syscall 10")
    assert module.sections[0].data == (10 << 6 | 0xC).to_bytes(4, "little")
    assert [each.code for each in module.diagnostics] == ["syscall-code"]

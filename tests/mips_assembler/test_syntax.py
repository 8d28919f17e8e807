"""Spellings, data, macros and files. The expected bytes were worked by hand or seen in SPIM and MARS."""

import pytest
from support.mips_assembly import bytes_of, codes_of, listing_of, module_of
from support.running import errors, output

import stepdown
from stepdown.machines.mips.instructions import INSTRUCTIONS
from stepdown.source.files import decode_source

SPELLINGS = {
    "add $t0,,$t1 $t2,": "add $t0, $t1, $t2",
    "ADD $T0, $9, $s8": "add $t0, $t1, $fp",
    "addi $t3 $t3+2": "addi $t3, $t3, 2",
    "addi $t3, $t3, –4 // from a slide": "addi $t3, $t3, -4",
    "addi\u00a0$t3，$t3，0xffffffff": "addi $t3, $t3, -1",
    "addi $t0, $t0, (2 + 3) * 4 /* twenty */": "addi $t0, $t0, 20",
    "addi $t0, $t0, 1 << 2 + 3": "addi $t0, $t0, 32",
    "addi $t0, $t0, '#'": "addi $t0, $t0, 35",
    "addi $t0, $t0, ‘a’ - '\\n'": "addi $t0, $t0, 87",
    "lw $t0 ( $t1 )": "lw $t0, 0($t1)",
    "lw $t0($t1)": "lw $t0, 0($t1)",
    "lw $t0, -8, ($t1)": "lw $t0, -8($t1)",
    "lw $t0, (4)($t1)": "lw $t0, 4($t1)",
    "a: b: add : nop": "nop",
    "ch\udce3o: 정렬: nop": "nop",
    ".text: nop": "nop",
    ".text main\nnop": "nop",
    "c.eq.s 1, $f0, $f2": "c.eq.s $fcc1, $f0, $f2",
    "mfc0 $k0, $cause": "mfc0 $k0, $13",
    "mtc1 $0, $4": "mtc1 $zero, $f4",
    "counter = $s0\naddi counter, 1": "addi $s0, $s0, 1",
}
DATA = {
    ".byte 1 -2, 3 - 1": "01fe02",
    ".byte 1\n.half 2\n.byte 3\n.word 4": "0100020003000000" + "04000000",
    ".byte 1\n.align 0\n.word 2": "0102000000",
    ".byte 7:3, 'a':2": "0707076161",
    ".half 1,\n2\nrow: 3:2": "0100020003000300",
    "N = 2\n.byte N -1, N-1": "02ff01",
    '.ascii "a\n b"  # SPIM': "610a2062",
    "5, 6": "0500000006000000",
    "N = 2\n.byte N * 3, M\nM = N + 7": "0609",
    'a: .ascii "ab"\n.byte . - a, b - a\nb:': "61620204",
    '.asciiz "a", "b"\n"c"': "610062006300",
    r'.ascii "\\\033\x41\0\"#;"': "5c1b410022233b",
    ".ascii “é”": "c3a9",
    ".float 3, -.5, 1e3": "00004040000000bf00007a44",
    ".byte 1\n.double 1.0": "0100000000000000" + "000000000000f03f",
    ".space 2 .byte 1": "000001",
}


@pytest.mark.parametrize("text", SPELLINGS)
def test_spellings(text):
    assert listing_of(f"main:\n{text}") == [SPELLINGS[text]]


@pytest.mark.parametrize("text", DATA)
def test_data(text):
    assert bytes_of(text).hex() == DATA[text]


def test_a_label_moves_with_the_data_that_aligns_itself():
    symbols = module_of(".data\n.byte 1\na:\nb: .word 2\n.byte 3\nc: .space 1\nd: .align 3").symbols
    assert {name: symbol.value for name, symbol in symbols.items()} == {"a": 4, "b": 4, "c": 9, "d": 16}


def test_symbols_keep_their_binding_and_size():
    text = ".weak w\nw: .globl g\ng: nop\n.size g, . - g\n.comm c, 12, 8\n.local l\n.comm l, 4\njal u"
    symbols = module_of(text).symbols
    assert {name: (each.binding, each.size) for name, each in symbols.items()} == {
        "w": ("weak", 0),
        "g": ("global", 4),
        "c": ("common", 12),
        "l": ("local", 4),
        "u": ("global", 0),
    }


def test_extern_makes_one_place_for_all_files():
    first = ".extern shared 4\nmain: jal set\nlw $a0, shared\nli $v0, 1\nsyscall\nla $a0, shared\nsyscall"
    second = ".extern shared 4\n.globl set\nset: li $t0, 7\nsw $t0, shared\njr $ra"
    assert output([first + "\nli $v0, 10\nsyscall", second], "mips") == f"7{0x10000000}"


def test_macro_arguments_need_no_commas_or_brackets():
    macro = ".macro pair %a $b\n.byte %a $b\n.end_macro\n"
    assert bytes_of(macro + "pair(1, -2)\npair 3 -4\npair(5 + 1, 'a')").hex() == "01fe03fc0661"


def test_a_macro_may_share_a_name_with_an_instruction():
    text = ".macro add (%r)\nadd %r, %r, %r\n.end_macro\nadd ($t0)"
    assert listing_of(text) == ["add $t0, $t0, $t0"]


def test_eqv_is_textual_and_may_be_chained():
    assert bytes_of(".eqv A B\n.eqv B 1 + 2\n.eqv LINE .byte A * 2\nLINE").hex() == "05"


def test_code_from_a_macro_points_at_its_line_and_at_the_call():
    (placement,) = module_of(".macro m\nnop\n.end_macro\n\nm").sections[0].placements
    assert (placement.span.line, placement.span.call.line) == (2, 5)


def test_includes_are_relative_to_the_including_file(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "a.s").write_text('.include "b.s"\n.byte X')
    (tmp_path / "lib" / "b.s").write_text(".eqv X 9")
    assert bytes_of('.include "lib/a.s"\n.byte X', name=str(tmp_path / "main.s")).hex() == "0909"


def test_a_file_that_includes_itself_is_refused(tmp_path):
    (tmp_path / "a.s").write_text('.include "a.s"')
    assert [each.code for each in errors(tmp_path / "a.s", "mips")] == ["include-cycle"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp949", "\r")]
)
def test_a_file_saved_another_way_gives_the_same_code(encoding, newline):
    text = "main: # 정렬\n\tli $t0, 1 # 뷁\n\tnop"
    saved = decode_source("test.s", text.replace("\n", newline).encode(encoding))
    assert listing_of(saved) == ["addiu $t0, $zero, 1", "nop"]


def test_compiled_and_mars_files_keep_their_own_delay_slots():
    compiled = ".globl f\n.set noreorder\nf: jr $ra\nli $v0, 010\n"
    sources = [
        stepdown.Source(
            "main.s", ".eqv N 1\nmain: jal f\nnop\nmove $a0, $v0\nli $v0, N\nsyscall\nli $v0, 10\nsyscall"
        ),
        stepdown.Source("f.s", compiled, origins=[None] * 4),
    ]
    assert output(sources, "mips", dialect="mars") == "8"


def test_a_row_added_to_the_table_assembles(monkeypatch):
    assert codes_of("lwx $t0, 4($t1)") == ["unknown-instruction"]
    monkeypatch.setattr(INSTRUCTIONS, "__dict__", {**vars(INSTRUCTIONS), "rows": list(INSTRUCTIONS.rows)})
    INSTRUCTIONS.add("lwx {rt}, {offset}({base})", "011011 base:5 rt:5 offset:s16", print, "load")
    words = bytes_of("lwx $t0, 4($t1)\nlwx $t0, 0x10008", ".text")
    assert words[::-1].hex() == "6c280008" + "3c010001" + "6d280004"

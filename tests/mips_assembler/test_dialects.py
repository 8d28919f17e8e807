"""Which dialect a program is taken to be in, what that changes, and what `--strict` refuses."""

import pytest
from support.mips_assembly import bytes_of, codes_of, diagnostics_of, listing_of
from support.running import CASES

import stepdown
from stepdown.machines.mips.dialects import choose
from stepdown.machines.mips.recognise import object_machine, source_evidence

EXIT = "\nli $v0, 10\nsyscall\n"
INFERRED = {
    "main: nop" + EXIT: None,
    "main: nop # .eqv; %hi(x)\n.asciiz \"a = b; subi\"\nli $t0, ';'": None,
    "main: jal f" + EXIT + "f: jr $ra": None,
    "main: jal f\nj done\nf: jr $ra\ndone:": None,
    ".globl f\nf: jr $ra": None,
    "main: li $v0, 42\nmove $a0, $v0\nli $v0, 1\nsyscall": None,
    "N = 1\n.set noreorder\nmain: jr $ra": None,
    ".ent main\nmain: .set noreorder\nnop\n.set reorder\nj $ra": "spim",
    "li $t0, 1": "mars",
    ".EQV N 1\nmain: jr $ra": "mars",
    "main: subi $t0, $t0, 1": "mars",
    "main: addi $v0, $zero, 42\nli $a1, 6\nsyscall": "mars",
    ".macro r(%lo, %hi)\nlw $t0, %lo($t0)\n.end_macro": "mars",
    "main: nop\nloop: jr $ra": "spim",
    "N = 4\nmain: nop": "spim",
    "main: nop; nop": "spim",
    "main: addi $t0, 1": "spim",
    "main: j $t0": "spim",
    "main: li.s $f0, 1.0": "spim",
    ".ent main\n.type main, @function\nmain: jr $ra": "gnu",
    "main: lui $2, %hi(main)": "gnu",
    "1: b 1b": "gnu",
    ".macro m\n.endm": "gnu",
    "__start: li $v0, 4001\nsyscall": "gnu",
}


def dialects_of(*texts, named=None):
    return [choice.dialect.name for choice in choose([stepdown.Source("a.s", text) for text in texts], named)]


@pytest.mark.parametrize("text", INFERRED)
def test_inference(text):
    assert dialects_of(text) == [INFERRED[text]]


def test_files_share_a_dialect_but_gnu_files_stand_alone():
    assert dialects_of("main: nop", ".eqv N 1", ".section .text") == ["mars", "mars", "gnu"]
    assert dialects_of("f: nop", "main: nop") == [None, None]
    assert dialects_of(".eqv N 1", named="spim") == ["spim"]


@pytest.mark.parametrize(
    ("text", "spim", "mars"),
    [(".byte 010", "0a", "08"), (r'.ascii "\q"', "5c71", "71"), (".byte 3-1", "02", "03ff")],
)
def test_conflicts_go_by_dialect(text, spim, mars):
    assert (bytes_of(text, dialect="spim").hex(), bytes_of(text, dialect="mars").hex()) == (spim, mars)


def test_two_operand_div_is_a_macro_only_for_gnu():
    assert listing_of("main: div $t0, $t1") == ["div $t0, $t1"]
    assert listing_of("main: div $t0, $t1", dialect="gnu")[-1] == "mflo $t0"
    assert listing_of("main: div $0, $t0, $t1", dialect="gnu") == ["div $t0, $t1"]


def test_ignoring_noreorder_is_noted_only_if_a_branch_stands_under_it():
    assert codes_of(".eqv N 1\n.set noreorder\nmain: b main\nnop") == ["no-delay-slots"]
    assert codes_of(".eqv N 1\nmain: b main\n.set noreorder\nnop") == []


def test_an_inferred_dialect_says_why_when_it_changes_a_result():
    (said,) = diagnostics_of("N = 1\nmain: li $t0, 010\nli $t0, 011")
    assert (said.severity, said.message) == ("note", "`010` is read as 10, as in SPIM")
    assert [label.span.line for label in said.labels] == [2, 1]
    assert [each.severity for each in diagnostics_of("main: li $t0, 010")] == ["warning"]
    assert codes_of("main: li $t0, 010", dialect="spim") == []


# The tools that took each line when it was tried in SPIM 8.0, MARS and GNU as 2.40.
TAKEN_BY = {
    "blt $t0, 5, main": "spim mars gnu",
    "add $t0 $t1 $t2": "spim mars",
    "subi $t0, $t0, 1": "mars",
    "ADD $t0, $t1, $t2": "mars gnu",
    "move $t0, $at": "mars gnu",
    "b: nop": "mars gnu",
    "addi $t0, 1": "spim gnu",
    "add $t0, $t1": "gnu",
    "add.s $f2, $f4": "gnu",
    "teq $t0, 5": "gnu",
    "add $t0, $t1, main": "",
    "slt $t0, $t1, 5": "spim gnu",
    "N = 5": "spim gnu",
    "nop; nop": "spim gnu",
    "li $t0, 2+3": "spim gnu",
    "beql $t0, $t1, main": "spim gnu",
    ".kdata": "spim mars",
    "li $t0, 2*3": "gnu",
    "la $t0, main-4": "gnu",
    "seb $t0, $t1": "gnu",
    "push $t0": "",
    "move $T0, $t1": "",
    ".text:": "mars",
    "li $t0, 8 - 4": "gnu",
    "li $t0, (3)": "gnu",
    "li $t0, +3": "mars gnu",
    "li $t0, 0o17": "",
    "addi $t3 $t3+2": "mars",
    "add $t0, $t1, $t2,": "spim mars",
    "andi $t0, $t1, 0x10000": "mars",
    "and $t0, $t1, 0x10000": "spim gnu",
    "j .": "spim gnu",
    ".word 1": "spim gnu",
    ".ent main": "spim mars gnu",
    "nop /* comment */": "gnu",
    "año: nop": "mars gnu",
    ".data\n.space 4+4": "gnu",
    ".data\n.float 1e3": "mars gnu",
    ".data\n.float 1.5": "spim mars gnu",
    '.data\n.asciiz "a - b, +1"': "spim mars gnu",
}


@pytest.mark.parametrize("line", TAKEN_BY)
def test_strict_takes_what_the_tool_takes(line):
    taken = [
        name for name in ("spim", "mars", "gnu") if not codes_of(f"main:\n{line}", dialect=name, strict=True)
    ]
    assert taken == TAKEN_BY[line].split()


def test_strict_without_a_dialect_needs_one_tool_for_the_whole_file():
    assert codes_of("main: slt $t0, $t1, 5", strict=True) == []
    assert codes_of("main: slt $t0, $t1, 5\nNOP", strict=True) == ["not-in-dialect"]


@pytest.mark.parametrize(
    "name", ["mars_leniencies", "macros", "spim_leniencies", "sloppy_typing", "gnu_style"]
)
def test_strict_takes_files_that_ran_in_their_own_tool(name):
    path = CASES / "mips" / "run" / f"{name}.s"
    assert "not-in-dialect" not in codes_of(path.read_text("utf-8"), name=str(path), strict=True)


def test_recognition():
    assert object_machine("a.o", b"\x7fELF\x01") == "mips"
    assert object_machine("a.s", b".text") is None
    assert source_evidence("a.s", "main: lw $8,($sp)\nSYSCALL") == {"mips": 2}
    assert source_evidence("a.asm", "$AGAIN J $SKIP . costs $5\nADD R0, R0, #1 ; $t0") == {}

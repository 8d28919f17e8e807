"""`stepdown explain`. Expected values are worked by hand from each machine's book."""

import random

import pytest
from support.running import build, cli

from stepdown import machines
from stepdown.explain.alone import Givens, explain_text, explain_word
from stepdown.explain.instruction import explain_at, explain_instruction
from stepdown.explain.lines import explain_address, explain_line
from stepdown.explain.vocabulary import completions, hover
from stepdown.isa.table import Decoded
from stepdown.machines.mips.syntax.directives import DIRECTIVES as MIPS_DIRECTIVES
from stepdown.machines.settings import Settings

SICXE, LC3, MIPS = map(machines.get, ("sicxe", "lc3", "mips"))

# The machine state and the six loads of figure 1.1 in Beck's System Software.
FIGURE = Givens(
    pc=0x3000,
    registers={"B": 0x6000, "X": 0x90},
    memory={0x3030: 0x3600, 0x3600: 0x103000, 0x6390: 0xC303, 0xC303: 0x3030},
)
LOADS = [
    ("032600", "110010", "3600", "103000"),
    ("03C300", "111100", "6390", "00C303"),
    ("022030", "100010", "3030", "103000"),
    ("010030", "010000", "30", "000030"),
    ("003600", "0", "3600", "103000"),
    ("0310C303", "110001", "C303", "003030"),
]


def word(machine, digits, givens=Givens()):  # noqa: B008
    return explain_word(machine, f"{int(digits, 16):0{4 * len(digits)}b}", Settings(), givens)


@pytest.mark.parametrize(("digits", "flags", "target", "loaded"), LOADS)
def test_the_books_figure_of_addressing_modes(digits, flags, target, loaded):
    found = word(SICXE, digits, FIGURE)
    assert "".join(field.bits for field in found.fields[1:-1]) == flags
    assert found.calculation[0].endswith(f"= {target}")
    assert loaded in found.effect[0]


@pytest.mark.parametrize(
    ("machine", "digits", "fields", "effect"),
    [
        (
            MIPS,
            "012A4020",
            "opcode=000000 rs=01001 rt=01010 rd=01000 shamt=00000 funct=100000",
            "$t0 <- $t1 + $t2",
        ),
        (MIPS, "AFBFFFFC", "opcode=101011 rs=11101 rt=11111 immediate=1111111111111100", "M[$sp - 4] <- $ra"),
        (MIPS, "08100004", f"opcode=000010 address={0x100004:026b}", "PC <- 0x00400010"),
        (LC3, "12BF", "opcode=0001 DR=001 SR1=010 mode=1 imm5=11111", "R1 <- R2 - 1"),
        (LC3, "0BFE", "opcode=0000 n=1 z=0 p=1 PCoffset9=111111110", "if CC != 0: PC <- x2FFF"),
        (LC3, "A402", "opcode=1010 DR=010 PCoffset9=000000010", "R2 <- M[M[x3003]]"),
        (SICXE, "9041", "opcode=10010000 r1=0100 r2=0001", "X <- X + S"),
    ],
)
def test_fields_and_effect(machine, digits, fields, effect):
    found = word(machine, digits)
    assert " ".join(f"{each.name}={each.bits}" for each in found.fields) == fields
    assert found.effect[0] == effect


@pytest.mark.parametrize("name", machines.PACKAGES)
def test_the_fields_of_every_instruction_spell_its_word(name):
    machine, generator = machines.get(name), random.Random(6)
    for row in machine.architecture.instructions:
        words = (row.match | generator.getrandbits(row.width) & ~row.mask for _ in range(200))
        number = next(filter(row.allows, words))
        size = row.width // 8 // machine.architecture.unit_bytes
        found = explain_instruction(machine, Decoded(row, number, 0x3000, size))
        assert "".join(field.bits for field in found.fields) == f"{number:0{row.width}b}", row


@pytest.mark.parametrize(
    ("machine", "line", "givens", "words"),
    [
        (SICXE, "J LOOP", Givens(at=0x20, labels={"LOOP": 0x10}), ["3F2FED"]),
        (SICXE, "+JSUB F", Givens(pc=0xA, labels={"F": 0x1036}), ["4B101036"]),
        (SICXE, "STCH B2,X", Givens(at=0x104E, labels={"B2": 0x36}, registers={"B": 0x33}), ["57C003"]),
        (LC3, "BRnz LOOP", Givens(at=0x3005, labels={"LOOP": 0x3002}), ["0DFC"]),
        (MIPS, "li $t0, 0x12345678", Givens(), ["3C011234", "34285678"]),
        (MIPS, "la $a0, text", Givens(labels={"text": 0x10010004}), ["3C011001", "34240004"]),
    ],
)
def test_a_line_on_its_own(machine, line, givens, words):
    (statement,) = explain_text(machine, line, Settings(), givens).statements
    assert [piece.instruction.word for piece in statement.pieces] == words
    assert statement.reasons


def test_live_values_are_those_of_the_next_instruction():
    built = build("main: li $t1, 7\n addi $t0, $t1, -9\n jr $ra", "mips")
    process, address = built.program.start(), built.image.find("main").address + 4
    assert explain_at(MIPS, process, address).effect == ("$t0 <- $t1 - 9",)
    while process.pc != address:
        process.run(1)
    assert explain_at(MIPS, process, address).effect == ("$t0 <- $t1 - 9 = 0xfffffffe (-2)",)


def test_a_line_that_recurs_keeps_its_reason():
    built = build("main: move $t0, $t1\n move $t0, $t1\n", "mips")
    assert "pseudo-instruction" in explain_line(built, "test.s", 2)[0].reasons[0]


def test_a_line_is_followed_through_relocation():
    built = build("P START 0\n +LDA N\nN WORD 5\n END P\n", "sicxe", load_address=0x4000)
    (piece,) = explain_address(built, 0x4002).pieces
    assert (piece.assembled, piece.loaded, piece.address) == ("03100004", "03104004", 0x4000)
    assert len(piece.patches) == 1


def test_a_line_of_c_leads_to_its_assembly(tmp_path):
    (tmp_path / "a.c").write_text("int total;\nint main(void) {\n  total = 42;\n  return 0;\n}\n")
    out = cli("explain", "a.c:3", cwd=tmp_path).out
    assert "a.c:3: total = 42;" in out and "R_MIPS_HI16" in out and "loaded" in out


def test_a_module_that_does_not_link_is_still_explained(tmp_path):
    (tmp_path / "a.asm").write_text("P START 0\n EXTREF F\n +JSUB F\n END\n")
    result = cli("explain", "a.asm:3", cwd=tmp_path)
    assert result.status == 0 and "still to be done" in result.out and "not-linked" in result.err


def test_help_for_an_editor():
    assert {each.kind for each in hover(MIPS, "LW")} == {"instruction", "pseudo-instruction"}
    assert [each.name for each in completions(SICXE, "res")] == ["RESB", "RESF", "RESW"]
    assert hover(LC3, ".stringz") and hover(LC3, "br") and not hover(machines.get("sic"), "BASE")


def test_the_directives_that_mips_offers_exist():
    offered = {each.name for each in completions(MIPS, ".")}
    of_macros = {".macro", ".end_macro", ".endm", ".include", ".rept", ".endr", ".if", ".else", ".endif"}
    assert offered - of_macros <= set(MIPS_DIRECTIVES)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-m", "sicxe", "032600", "--pc", "3000"], "3000 + 600 = 3600"),
        (["-m", "sicxe", "03", "26", "00", "--at", "3000"], "3003 + 600 = 3603"),
        (["0001 000 000 1 00001"], "ADD R0, R0, #1"),
        (["ADD R1, R2, #3", "--reg", "r2=-5"], "R1 <- R2 + 3 = xFFFE (-2)"),
        (["lw $t0, 8($sp)", "--reg", "$sp=0x100", "--mem", "108=7"], "= 0x00000007 (7)"),
        (["-m", "sic", "ADD", "100"], "180064"),
        (["LDA COUNT"], "Taking COUNT to be at"),
        (["blt"], "pseudo-instruction"),
        (["-m", "sicxe", "BASE"], "It does not load B"),
    ],
)
def test_the_command(arguments, expected):
    result = cli("explain", *arguments)
    assert result.status == 0 and expected in result.out, result.err


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-m", "sicxe", "4B1010"], "starts like `+JSUB`"),
        (["-m", "lc3", "903E"], "nearest is `NOT`"),
        (["ADD R1, R2, #99"], "does not fit"),
        (["hello"], "no machine understands"),
        ([""], "no machine understands"),
        (["-m", "mips", "nop", "--reg", "Q=1"], "no register `Q`"),
        (["-m", "lc3", "1021", "--reg", "R0=70000"], "does not fit in R0"),
        (["-m", "lc3", "1021", "--at", "FFFFF"], "does not fit"),
        (["-m", "sicxe", "032600", "--pc", "1"], "at least 3"),
        (["missing.s:3"], "cannot read"),
    ],
)
def test_what_cannot_be_explained_is_refused(arguments, expected):
    result = cli("explain", *arguments)
    assert result.status == 65 and expected in result.err

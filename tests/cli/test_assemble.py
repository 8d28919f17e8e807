import os

import pytest
from support.running import build, cli

from stepdown.objects import portable

# Worked by hand from the LC-3 instruction formats.
COUNT = """\
        .ORIG x3000
        LD R1, TIMES
AGAIN   ADD R1, R1, #-1
        BRp AGAIN
        HALT
TIMES   .FILL 3
SPARE   .STRINGZ "a"
        .END
"""


@pytest.fixture
def assemble(tmp_path):
    def assemble(text, *arguments, name="p.asm"):
        (tmp_path / name).write_text(text)
        return cli("as", name, *arguments, cwd=tmp_path)

    return assemble


def cells(text):
    return [line.split() for line in text.splitlines()]


def test_the_listing_sets_code_beside_source(assemble, tmp_path):
    rows = cells(assemble(COUNT, "--listing", "-").out)
    assert ["3", "3001", "127F", "AGAIN", "ADD", "R1,", "R1,", "#-1"] in rows
    assert ["4", "3002", "03FE", "BRp", "AGAIN"] in rows
    assert ["3006", "0000"] in rows
    assert os.listdir(tmp_path) == ["p.asm"]


def test_a_pseudo_instruction_is_listed_with_what_it_became(assemble):
    rows = cells(assemble("main: li $t0, 0x12345678\n", "--listing", "-", name="p.s").out)
    assert [row[1:4] for row in rows[-2:]] == [["3C011234", "+", "lui"], ["34285678", "+", "ori"]]


def test_the_symbol_table_and_the_cross_reference(assemble):
    assert [row[:2] for row in cells(assemble(COUNT, "--symbols", "-").out)[1:]] == [
        ["AGAIN", "3001"],
        ["TIMES", "3004"],
        ["SPARE", "3005"],
    ]
    assert cells(assemble(COUNT, "--cross-reference", "-").out)[1:] == [
        ["AGAIN", "3001", "3", "4"],
        ["SPARE", "3005", "7", "never"],
        ["TIMES", "3004", "6", "2"],
    ]


def test_the_object_file_is_named_after_the_source(assemble, tmp_path):
    assemble(COUNT)
    assert (tmp_path / "p.obj").read_bytes().hex(" ", 2) == "3000 2203 127f 03fe f025 0003 0061 0000"


@pytest.mark.parametrize(
    "arguments",
    [["-o", "p.asm"], ["-o", "./p.asm"], ["--listing", "p.asm"], ["-o", "x.obj", "--symbols", "x.obj"]],
)
def test_no_output_overwrites_another_file_of_the_job(assemble, tmp_path, arguments):
    assert "output-is-input" in assemble(COUNT, *arguments).err
    assert os.listdir(tmp_path) == ["p.asm"]
    assert (tmp_path / "p.asm").read_text() == COUNT


def test_an_included_file_is_an_input_too(assemble, tmp_path):
    (tmp_path / "part.inc").write_text("nop\n")
    assert "output-is-input" in assemble('main: li $t0, 1\n.include "part.inc"\n', "-o", "part.inc").err


def test_a_failure_leaves_the_old_object_file(assemble, tmp_path):
    (tmp_path / "p.obj").write_text("old")
    assert assemble(COUNT.replace("BRp AGAIN", "BRp AGIAN")).status == 65
    assert (tmp_path / "p.obj").read_text() == "old"


def test_a_string_the_size_of_a_word_is_listed_in_its_own_order(tmp_path):
    (tmp_path / "a.s").write_text('.data\n.asciiz "abc"\n')
    assert "61626300" in cli("as", "a.s", "--listing", "-", cwd=tmp_path).out


@pytest.mark.parametrize("extra", [b"a", b"ab"])
def test_a_portable_object_with_more_data_than_room_is_refused(tmp_path, extra):
    modules = build(".ORIG x3000\nHALT\n.END\n", "lc3").modules
    modules[0].sections[0].data += extra
    (tmp_path / "a.o").write_bytes(portable.encode(modules, with_text=False))
    assert "damaged-file" in cli("ld", "a.o", cwd=tmp_path).err


@pytest.mark.parametrize(
    ("options", "status"), [([], 70), (["-m", "sicxe"], 0), (["--set", "keyboard=true"], 0)]
)
def test_a_plain_sic_object_has_plain_sics_memory_as_its_source_does(tmp_path, options, status):
    (tmp_path / "p.asm").write_text("P START 0\n LDX BIG\n LDA P,X\n RSUB\nBIG WORD 40000\n END P\n")
    cli("as", "p.asm", cwd=tmp_path)
    assert [cli("run", name, *options, cwd=tmp_path).status for name in ("p.asm", "p.obj")] == [status] * 2

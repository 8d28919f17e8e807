"""The slips that people make at the command line."""

import pytest
from support.running import cli

FILES = {
    "sort.s": "main: li $v0, 10\nsyscall\n",
    "echo.asm": "; Echo.\n.ORIG x3000\nGETC\nOUT\nHALT\n.END\n",
    "notepad.s.txt": "main: li $v0, 10\nsyscall\n",
    "numbers.txt": "5\n",
    "main.c": '#include "seven.h"\nint main(void) { return SEVEN; }\n',
    "main.cpp": "int main() {}\n",
    "seven.h": "enum { SEVEN = 7 };\n",
    "lab/copy.asm": "COPY START 0\n RSUB\n END COPY\n",
}


@pytest.fixture
def typed(tmp_path):
    (tmp_path / "lab").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda line: cli(*line.split(), cwd=tmp_path)


@pytest.mark.parametrize(
    ("line", "help"),
    [
        ("rnu sort.s", "did you mean `run`?"),
        ("assemble sort.s", "did you mean `as`?"),
        ("sort.s", "`stepdown run sort.s`"),
        ("-m mips run sort.s", "the command comes first"),
        ("run srot.s", "did you mean `sort.s`?"),
        ("run Sort.S", "did you mean `sort.s`?"),
        ("run sort", "did you mean `sort.s`?"),
        ("run notepad.s", "did you mean `notepad.s.txt`?"),
        ("run lab", "name the files in it, as in `lab"),
        ("run sort.s –check", "typeset dash"),
        ("run sort.s numbers.txt", "`< numbers.txt`"),
        ("run main.cpp", "C needs a name that ends in `.c`"),
        ("run sort.s echo.asm -m mips", "echo.asm looks like LC-3 assembly"),
        ("as sort.s -m lc3", "sort.s looks like MIPS32 assembly"),
        ("run sort.s -l libwords.a", "write `-l words`"),
        ("as sort.s sort.o", "usage: stepdown as [OPTION...] FILE [-o OUT]"),
    ],
)
def test_a_slip_gets_the_help_that_fits(typed, line, help):
    done = typed(line)
    assert done.status in (2, 65)
    assert help in done.err


@pytest.mark.parametrize("line", ["ld sort.o", "run sort.s -o sort"])
def test_no_guess_is_better_than_a_wrong_one(typed, line):
    assert "did you mean" not in typed(line).err


def test_a_header_may_be_named_with_the_sources(typed):
    assert typed("run main.c seven.h").status == 7


@pytest.mark.parametrize(
    "line",
    [
        "ld -o main.c sort.s",
        "cc -o sort.s main.c",
        "cc -c -o sort.s main.c",
        "as -o echo.asm sort.s",
        "as --listing echo.asm sort.s",
        "run --screen echo.asm sort.s",
        "run --trace steps --trace-file seven.h sort.s",
    ],
)
def test_an_output_whose_name_was_left_out_does_not_destroy_a_source(typed, tmp_path, line):
    assert "output-is-source" in typed(line).err
    assert all((tmp_path / name).read_text() == text for name, text in FILES.items())


@pytest.mark.parametrize("line", ["cc -S main.c", "as lab/copy.asm --expansion flat.asm"])
def test_an_output_that_is_source_text_can_be_made_again(typed, line):
    assert [typed(line).status, typed(line).status] == [0, 0]

"""`stepdown spim` and `stepdown mars`. What is expected was recorded from those tools."""

import pytest
from support.running import cli

FILES = {
    "seven.s": ".data\nx: .word 1, 2, 0x41424344\n.text\n"
    "main: li $t0, 5\nlw $t1, x\nli $v0, 1\nli $a0, 7\nsyscall\n",
    "fault.s": "main: lw $t0, 1($zero)\nli $v0, 17\nli $a0, 3\nsyscall\n",
    "wrong.s": "main: foo $t0\n",
    "spin.s": "nop\nmain: j main\n",
    "echo.s": "main: li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\njr $ra\n",
    "count.s": "main: li $v0, 1\nsyscall\n",
    "late.s": "__start: li $a0, 4\nlw $a0, 0($gp)\nmove $t0, $a0\naddu $a0, $a0, $t0\nli $v0, 1\nsyscall\n",
    "start.s": ".globl __start\n__start: li $a0, 8\njal other\nli $v0, 10\nsyscall\n",
    "other.s": ".globl other\nother: li $v0, 1\nsyscall\njr $ra\n",
    "project/main.asm": "li $a0, 9\njal other\nli $v0, 10\nsyscall\n",
    "project/a.asm": ".globl other\nother: li $v0, 1\nsyscall\njr $ra\n",
}


@pytest.fixture
def command(tmp_path):
    (tmp_path / "project").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda line, **options: cli(*line.split(), cwd=tmp_path, **options)


SPIM = [  # the command line, the banner's lines, what follows it, and the status
    ("-file seven.s", 5, "7", 0),
    ("-banner 9 -quiet -lstack 1000000 -f seven.s", 1, "7", 0),
    ("-file fault.s", 5, "  Exception 4  [Address error in inst/data fetch]  occurred and ignored\n", 3),
    ("-file wrong.s", 5, "", 0),
    ("-file count.s one two", 5, "3", 0),
    ("-noexception -file late.s", 4, "0", 0),
    ("-noexception -delayed_loads -file late.s", 4, "4", 0),
    ("-exception_file start.s -file other.s", 5, "8", 0),
]


@pytest.mark.parametrize(("line", "banner", "printed", "status"), SPIM)
def test_spim(command, line, banner, printed, status):
    finished = command(f"spim {line}")
    assert (finished.out.split("\n", banner)[banner], finished.status) == (printed, status)


def test_spims_prompt_links_several_files(command):
    finished = command("spim -noexception", stdin='load "start.s"\nread "other.s"\nrun\nprint $a0\nexit\n')
    assert finished.out.split("\n", 4)[4] == "(spim) (spim) (spim) 8(spim) Reg 4 = 0x00000008 (8)\n(spim) "


def test_at_spims_prompt_the_program_reads_what_follows_run(command):
    finished = command("spim", stdin='load "echo.s"\nrun\n34\nprint $a0\nrun\n56\nexit\n')
    assert finished.out.endswith("(spim) 34(spim) Reg 4 = 0x00000022 (34)\n(spim) 56(spim) ")


MARS = [
    ("seven.s 0x0-0x4", "7\nMem[0x00000000]\tInvalid address: 0\tInvalid address: 4\t\n"),
    ("spin.s 0x40", "\nProgram terminated when maximum step limit 64 reached.\n\n"),
    ("seven.s", "7\n"),
    ("me seven.s", "7"),
    ("a seven.s", ""),
    ("seven.s ic t0 $9 ra", "7\n7\n\n$t0\t0x00000005\n$9\t0x00000001\n$ra\t0x00000000\n"),
    ("seven.s f0 f1", "7\n$f0\t0x00000000\t0x0000000000000000\n$f1\t0x00000000\n"),
    ("seven.s b dec 0x10010000-0x10010008", "7\n1\t2\t1094861636\t\n"),
    ("seven.s 0x10010008-0x10010008", "7\nMem[0x10010008]\t0x41424344\t\n"),
    ("seven.s b ascii 0x10010004-0x10010008", "7\n \\0 \\0 \\0  .\t  A  B  C  D\t\n"),
    ("spin.s 100", "\nProgram terminated when maximum step limit 100 reached.\n\n"),
    ("count.s pa one two", "2\n"),
    ("p project/main.asm", "9\n"),
]


@pytest.mark.parametrize(("line", "printed"), MARS)
def test_mars(command, line, printed):
    assert command(f"mars nc {line}")[:2] == (0, printed.encode())


def test_mars_has_a_banner_of_two_lines(command):
    assert command("mars seven.s").out.split("\n")[1:] == ["", "7", ""]


@pytest.mark.parametrize(
    ("line", "status"), [("wrong.s", 0), ("ae2 se5 wrong.s", 2), ("fault.s", 0), ("ae2 se5 fault.s", 5)]
)
def test_mars_reports_errors_on_standard_output(command, line, status):
    finished = command(f"mars nc {line}")
    assert finished.status == status
    assert ".s:1:7" in finished.out
    assert "Processing terminated due to errors.\n" in finished.out


def test_mars_dumps_segments(command, tmp_path):
    command("mars nc a mc CompactDataAtZero dump .text HexText text dump .data HEX data seven.s")
    assert (tmp_path / "text").read_text().split() == [
        "24080005",
        "8c090000",
        "24020001",
        "24040007",
        "0000000c",
    ]
    data = (tmp_path / "data").read_text().split()
    assert (data[2], data[-1], len(data)) == (":0400080041424344EA", ":00000001FF", 1025)


def test_mars_shows_a_long_range_without_a_seam(command, tmp_path):
    (tmp_path / "long.s").write_text(".data\n.word 7:16383\n.word 8, 9\n.text\nli $v0, 10\nsyscall\n")
    lines = command("mars nc dec dump .data HEX data long.s 0x10010000-0x10020004").out.split("\n")
    assert lines[4096:] == ["Mem[0x1001fff0]\t7\t7\t7\t8\t", "Mem[0x10020000]\t9\t0\t", ""]
    assert (tmp_path / "data").read_text().split()[16383:16385] == [
        ":04FFFC0000000008F9",
        ":0400000000000009F3",
    ]


def test_a_dump_never_overwrites_the_source(command, tmp_path):
    assert "was not written" in command("mars nc a dump .text HexText seven.s seven.s").out
    assert (tmp_path / "seven.s").read_text() == FILES["seven.s"]

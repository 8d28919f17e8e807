"""The expected lines and counts are worked by hand."""

import pytest
from support import running

from stepdown.checker.profile import Profiler

STORES = """.data
x: .word 0x11223344
.text
main: lui $t0, 0x1001
ori $t1, $zero, 0xAB
sb $t1, 1($t0)
ori $v0, $zero, 5
syscall
ori $v0, $zero, 10
syscall
"""

LOOP = """main: li $t0, 100
more: jal f
addi $t0, $t0, -1
bnez $t0, more
li $v0, 10
syscall
nop
nop
f: mul $t1, $t0, $t0
jr $ra
"""


@pytest.fixture
def run(tmp_path):
    def run(text, *options, name="a.s"):
        (tmp_path / name).write_text(text)
        return running.cli("run", name, *options, stdin="5\n", cwd=tmp_path)

    return run


@pytest.mark.parametrize("engine", ["python", "native"])
def test_every_write_is_told_even_if_it_changes_nothing(run, engine):
    assert run(STORES, "--trace", "writes", "--engine", engine).err.splitlines() == [
        "@00400000: $t0 <= 10010000",
        "@00400004: $t1 <= 000000ab",
        "@00400008: *10010001 <= ab",
        "@0040000c: $v0 <= 00000005",
        "@00400010: $v0 <= 00000005",
        "@00400014: $v0 <= 0000000a",
    ]


def test_a_format_can_match_a_hardware_testbench(run, tmp_path):
    formats = (
        "--register-format=@{pc}: ${number:2} <= {value}",
        "--memory-format=*{word_address} <= {word:08X}",
    )
    assert run(STORES, *formats, "--trace-file", "trace.txt").err == ""
    lines = (tmp_path / "trace.txt").read_text().splitlines()
    assert lines[1:3] == ["@00400004: $ 9 <= 000000ab", "*10010000 <= 1122AB44"]


def test_steps_are_numbered_up_to_the_exit(run):
    text = ".ORIG x3000\nAND R1, R1, #0\nHALT\n.END\n"
    lines = run(text, "--trace", "steps,writes", name="a.asm").err.splitlines()
    assert [line.split() for line in lines[:3]] == [
        ["1", "3000", "5260", "AND", "R1,", "R1,", "#0"],
        ["@3000:", "R1", "<=", "0000"],
        ["2", "3001", "f025", "HALT"],
    ]


@pytest.mark.parametrize(
    "template", ["{pc", "{pc.real}", "{valu}", "{value:999999999}", "{name:x}", "{pc!r}", "{}"]
)
def test_a_bad_format_is_a_usage_error(run, template):
    finished = run(STORES, f"--register-format={template}")
    assert (finished.status, finished.err.startswith("error[usage]")) == (2, True)


def test_a_trace_cannot_overwrite_the_source(run, tmp_path):
    assert "would overwrite" in run(STORES, "--trace", "steps", "--trace-file", "a.s").err
    assert (tmp_path / "a.s").read_text() == STORES


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_profile_counts_by_kind_procedure_and_line(engine):
    built = running.build(LOOP)
    profiler = Profiler(built)
    process = profiler.instrument(built.program).start(engine=engine)
    process.run()
    profile = profiler.profile(process, {"mul": 4, "jump": 2})
    assert (profile.instructions, profile.cycles) == (503, 503 + 300 + 200)
    assert profile.procedures == {"f": (200, 600), "main": (303, 403)}
    assert profile.kinds["jump"] == (200, 400)
    assert next((line.number, count) for line, count in profile.lines.items()) == (9, (100, 400))
    assert [line.number for line in profile.never_run] == [7, 8]


def test_weights_come_from_the_project_and_the_command_line(run, tmp_path):
    (tmp_path / "stepdown.toml").write_text('version = 1\nmachine = "mips"\n[cycles]\nother = 2\nmul = 9\n')
    finished = run(LOOP, "--cycles", "MUL=3", "--check")
    assert ["503", "1,106", "100.0%", "in", "all"] in [line.split() for line in finished.err.splitlines()]
    assert "did you mean `mul`" in run(LOOP, "--cycles", "mull=3").err

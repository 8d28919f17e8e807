"""The cheap limits on running and on files in docs/limits.md, from both sides."""

import pytest
from support.running import cli, run

# Opens the file `NAME` + a letter, for each of COUNT letters, and prints how many opens worked.
OPENER = """
        .data
name:   .asciiz "{name}a"
        .text
main:   la      $a0, name
        li      $a1, 0
        li      $v0, 13
        syscall
        slt     $v0, $zero, $v0
        add     $s0, $s0, $v0
        lb      $t0, name+{length}
        addi    $t0, $t0, {step}
        sb      $t0, name+{length}
        addi    $s1, $s1, 1
        blt     $s1, {count}, main
        move    $a0, $s0
        li      $v0, 1
        syscall
        li      $v0, 10
        syscall
"""


def opener(name, count, step):
    return OPENER.format(name=name, length=len(name), count=count, step=step)


@pytest.mark.parametrize("count", [256, 257])
def test_files_open_at_once(count):
    assert run(opener("", count, step=0), files={"a": b""}).stdout == b"256"


@pytest.mark.parametrize("count", [20, 21])
def test_different_warnings(tmp_path, count):
    (tmp_path / "p.s").write_text(opener("../", count, step=1))
    assert cli("run", "p.s", cwd=tmp_path).err.count("file-refused") == 20


@pytest.mark.parametrize(("steps", "status"), [(2, 0), (1, 124)])
def test_steps(steps, status):
    assert run("main: li $v0, 10\nsyscall\n", dialect="mars", max_steps=steps).status == status


@pytest.mark.parametrize(("name", "limit"), [("p.s", 16 << 20), ("stepdown.toml", 4 << 20)])
def test_the_size_of_a_file(tmp_path, name, limit):
    texts = {"p.s": b"main: li $v0, 10\nsyscall\n#", "stepdown.toml": b"version = 1\n#"}
    for size, status in ((limit, 0), (limit + 1, 65)):
        for each, text in texts.items():
            (tmp_path / each).write_bytes(text.ljust(size, b"x") if each == name else text)
        done = cli("run", "p.s", "-m", "mips", cwd=tmp_path)
        assert done.status == status
    assert f"over the limit of {limit >> 20} MiB" in done.err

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


def result_of(code, **settings):
    """$v0 after the code, or the code of the fault."""
    result = run(f"main: {code}\nmove $s0, $v0\nli $v0, 10\nsyscall\n", "mips", **settings)
    stop, s0 = result.stop, result.process.architecture.register("$s0")
    return result.process[s0] if stop.reason == "exited" else stop.diagnostic.code


@pytest.mark.parametrize("options", [{}, {"stack-size": 256 << 20}])
def test_the_stack(options):
    lowest = 0x8000_0000 - options.get("stack-size", 128 << 20) - 4096  # a page holds the arguments
    store = "li $sp, {}\nsw $0, ($sp)\nli $v0, 1"
    assert result_of(store.format(lowest), options=options) == 1
    assert result_of(store.format(lowest - 4), options=options) == "stack-overflow"


def test_the_heap():
    room, sbrk = 0x6000_0000 - 0x1004_0000, "li $a0, {}\nli $v0, 9\nsyscall"
    assert result_of(sbrk.format(room), dialect="mars") == 0x1004_0000
    assert result_of(sbrk.format(room + 4), dialect="mars") == "bad-syscall"


@pytest.mark.parametrize("size", [16 << 20, (16 << 20) + 1])
def test_one_write(size):
    assert result_of(f"li $a0, 1\nli $a1, 0x7d000000\nli $a2, {size}\nli $v0, 15\nsyscall") == 16 << 20


@pytest.mark.parametrize(("count", "result"), [(1024, 0), (1025, 22)])  # EINVAL
def test_buffers_in_one_writev(count, result):
    assert result_of(f"li $a0, 1\nli $a1, 0x7d000000\nli $a2, {count}\nli $v0, 4146\nsyscall") == result


@pytest.mark.parametrize(("commands", "reason"), [(4096, "exited"), (4097, "fault")])
def test_commands_in_a_channel_program(commands, reason):
    writes = " WORD X'210000'\n WORD 0\n" * (commands - 1)  # of no bytes; the last command halts
    program = f" LDS #P\n SIO\nW TIO\n JEQ W\n RSUB\nP RESB 0\n{writes} RESB 6\n"
    assert run(program, "sicxe").stop.reason == reason


@pytest.mark.parametrize(("steps", "status"), [(5, 124), (6, 75)])
def test_a_trace_file_keeps_what_fits(tmp_path, monkeypatch, steps, status):
    monkeypatch.setattr("stepdown.cli.watching.MAX_TRACE_BYTES", 5 * len("00400000\n"))
    (tmp_path / "p.s").write_text("main: j main\n")
    flags = [
        "-m",
        "mips",
        "--dialect",
        "mars",
        "--step-format",
        "{pc}",
        "--trace-file",
        "t",
        "--max-steps",
        steps,
    ]
    done = cli("run", "p.s", *flags, cwd=tmp_path)
    assert (done.status, "trace-limit" in done.err) == (status, steps == 6)
    assert (tmp_path / "t").read_text() == "00400000\n" * 5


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

"""What only a real process shows: imports, signals, pipes and terminals."""

import os
import select
import shlex
import signal
import subprocess
import sys

import pytest
from support.running import ROOT

STEPDOWN = [sys.executable, "-m", "stepdown"]
HEAVY = {"dataclasses", "inspect", "json", "llvmlite", "logging", "pathlib", "PIL", "pycparser", "shutil"}
HEAVY |= {"tempfile", "tomllib", "stepdown.compiler", "stepdown.source.render"}
PATIENCE = 60

# Says `>` once it has started, then reads keys and prints each in upper case until `q`.
SHOUT = """
        .ORIG x3000
        LD R0, PROMPT
        OUT
NEXT    GETC
        LD R1, QUIT
        ADD R1, R0, R1
        BRz DONE
        ADD R0, R0, #-16
        ADD R0, R0, #-16
        OUT
        BR NEXT
DONE    HALT
PROMPT  .FILL x3E
QUIT    .FILL #-113
        .END
"""
SPIN = "main: li $a0, '>'\nli $v0, 11\nsyscall\nspin: j spin\n"
DOUBLE = "main: li $v0, 5\nsyscall\nadd $a0, $v0, $v0\nli $v0, 1\nsyscall\nli $v0, 10\nsyscall\n"

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


@pytest.fixture
def start(tmp_path):
    started = []

    def start(text, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
        (tmp_path / "p.asm").write_text(text)
        child = subprocess.Popen(
            [*STEPDOWN, "run", "p.asm", *arguments],
            cwd=tmp_path,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
        )
        started.append(child)
        return child

    yield start
    for child in started:
        with child:
            child.kill()


@pytest.fixture
def terminal():
    user, program = os.openpty()
    yield user, program
    os.close(user)
    os.close(program)


def read_through(descriptor, end):
    data = b""
    while not data.endswith(end):
        assert select.select([descriptor], [], [], PATIENCE)[0], data
        data += os.read(descriptor, 1) or pytest.fail(f"the output ended after {data}")
    return data


def wait_for_key_mode(program):
    import termios

    for _ in range(100 * PATIENCE):
        if not termios.tcgetattr(program)[3] & termios.ICANON:
            return
        select.select([], [], [], 0.01)
    pytest.fail("the terminal never left line mode")


@pytest.mark.parametrize("example", ["mips/hello.s", "lc3/hello.asm", "sic/hello.asm"])
def test_a_clean_run_imports_nothing_heavy(example):
    script = """import sys
before = set(sys.modules)
from stepdown.cli.main import dispatch
status = dispatch(["run", sys.argv[1]])
print(status, *set(sys.modules) - before)"""
    done = subprocess.run(
        [sys.executable, "-c", script, ROOT / "examples" / example], capture_output=True, text=True
    )
    status, *imported = done.stdout.splitlines()[-1].split()
    assert status == "0"
    assert HEAVY.isdisjoint(imported)
    assert len([name for name in imported if name.count(".") == 3 and name.endswith(".machine")]) == 1


@posix
@pytest.mark.parametrize("arguments", [["--engine", "python"], ["--engine", "native"], ["--speed", "50"]])
def test_ctrl_c_says_where_the_program_was(start, arguments):
    child = start(SPIN, *arguments)
    read_through(child.stdout.fileno(), b">")
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == 130
    assert b"p.asm:4:7" in child.stderr.read()


@posix
def test_a_closed_pipe_ends_the_run_quietly(start):
    child = start("main: li $a0, 'y'\nli $v0, 11\nsyscall\nj main\n")
    child.stdout.read(10)
    child.stdout.close()
    assert (child.wait(PATIENCE), child.stderr.read()) == (141, b"")


@posix
@pytest.mark.parametrize(("ending", "status"), [(b"q", 0), (b"\x04", 66), ("SIGINT", 130), ("SIGTERM", -15)])
def test_keys_need_no_enter_and_the_terminal_is_put_back(start, terminal, ending, status):
    import termios

    user, program = terminal
    found = termios.tcgetattr(program)
    child = start(SHOUT, stdin=program, stdout=program)
    read_through(user, b">")
    wait_for_key_mode(program)
    os.write(user, b"ab")
    assert read_through(user, b"B") == b"AB"  # and no echo
    if isinstance(ending, bytes):
        os.write(user, ending)
    else:
        select.select([], [], [], 0.2)  # to be waiting for the next key
        child.send_signal(getattr(signal, ending))
    assert child.wait(PATIENCE) == status
    assert termios.tcgetattr(program) == found


@posix
def test_a_diagnostic_starts_its_own_line_on_a_terminal(start, terminal):
    user, program = terminal
    start(SPIN, "--max-steps", "9", "--colour", "never", stdout=program, stderr=program)
    assert read_through(user, b"error") == b">\r\nerror"


@posix
@pytest.mark.parametrize(
    ("command", "status"),
    [("as hello.s --listing - >&-", 0), ("run hello.s >&- 2>&-", 0), ("run no.s 2<hello.s", 74)],
)
def test_a_stream_that_is_closed_or_cannot_be_written_is_no_crash(command, status):
    done = subprocess.run(f"{shlex.join(STEPDOWN)} {command}", shell=True, cwd=ROOT / "examples/mips")
    assert done.returncode == status


@posix
def test_lines_are_edited_by_the_terminal(start, terminal):
    user, program = terminal
    child = start(DOUBLE, stdin=program)
    os.write(user, b"29\x7f1\n")
    assert child.communicate(timeout=PATIENCE)[0] == b"42"


# Each looks for a key and prints `.` after its first empty look, and then the key when one comes.
POLLERS = {
    "sicxe": """
P       START   0
        TD      #0
        JLT     DONE
        LDA     #46
        WD      #1
WAIT    TD      #0
        JEQ     WAIT
        RD      #0
        WD      #1
DONE    RSUB
        END     P
""",
    "lc3": """
        .ORIG x3000
        LDI R1, KBSR
        BRn DONE
        LD R0, DOT
        OUT
WAIT    LDI R1, KBSR
        ADD R1, R1, #0
        BRzp WAIT
        LDI R0, KBDR
        OUT
DONE    HALT
DOT     .FILL x2E
KBSR    .FILL xFE00
KBDR    .FILL xFE02
        .END
""",
    "mips": """
main:   lw      $t0, 0xffff0000
        bnez    $t0, done
        li      $a0, '.'
        li      $v0, 11
        syscall
wait:   lw      $t0, 0xffff0000
        beqz    $t0, wait
        lw      $a0, 0xffff0004
        syscall
done:
""",
}


@posix
@pytest.mark.parametrize(("machine", "typed"), [("sicxe", b"k\n"), ("lc3", b"k"), ("mips", b"k")])
def test_a_polled_keyboard_is_ready_only_once_something_is_typed(start, terminal, machine, typed):
    user, program = terminal
    child = start(POLLERS[machine], "-m", machine, stdin=program)
    assert read_through(child.stdout.fileno(), b".") == b"."
    os.write(user, typed)
    assert read_through(child.stdout.fileno(), b"k") == b"k"
    assert child.wait(PATIENCE) == 0

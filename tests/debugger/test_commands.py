"""`stepdown debug` from a pipe, a file and a terminal."""

import os
import select
import subprocess
import sys
import time

import pytest
from support.debugging import EXAMPLES, WORKLOADS, debug
from support.running import ROOT, cli

import stepdown
from stepdown.cli.repl import shell, table
from stepdown.debugger import Session
from stepdown.source.diagnostics import note

FACTORIAL, LIST = EXAMPLES / "mips/factorial.s", EXAMPLES / "debugging/list.c"


def talk(program, *commands, options=()):
    return cli("debug", program, *options, stdin="\n".join(commands))


def answers(program, *commands):
    """The lines after the opening position."""
    done = talk(program, *commands)
    assert (done.status, done.err) == (0, "")
    return done.out.splitlines()[2:]


def test_gdbs_abbreviations_mean_what_they_do_there():
    meant = {
        "b": "break",
        "c": "continue",
        "s": "step",
        "n": "next",
        "si": "stepi",
        "r": "run",
        "d": "delete",
    }
    meant |= {
        "p": "print",
        "bt": "backtrace",
        "fin": "finish",
        "rc": "reverse-continue",
        "disas": "disassemble",
    }
    assert {word: table.find(word).name for word in meant} == meant
    assert {each.group for each in table.COMMANDS.values()} == set(shell.GROUPS)


def test_printf_formats_as_c_does():
    said = answers(
        LIST, "until 21", r'printf "%4d|%x|%c|%.1f|%%", b.value, -1, 65, a.value / 4.0', r'printf "!\n"'
    )
    assert said[-1] == "  20|ffffffff|A|2.5|%!"
    assert "no value for `%d`" in talk(LIST, 'printf "%d"').err


TEXTS = r"""
#include <string.h>
char *said = "a \"b\"\\\t\n", *none, wide[301], *bell = "\033\a";
int main(void) {
    memset(wide, 'q', 300);
    return 0;
}
"""


@pytest.mark.parametrize("machine", ["mips", "lc3"])
def test_printf_shows_text_as_it_is_but_for_control_codes(machine):
    session = debug(TEXTS, machine, name="texts.c")
    session.advance("6")
    for arguments, text in [
        ('"%s|%c%c", said, 10, 92', 'a "b"\\\t\n|\n\\'),
        ('"%s", wide', "q" * 300),
        ('"%s|%-4s|%.1s", none, "ab", "cd"', "(null)|ab  |c"),
        ('"%s%c", bell, 27', r"\033\a\033"),
        ('"%#o %#5o %#x %#x %+u %E", 8, 8, 0, 10, 3, 2', "010   010 0 0xa 3 2.000000E+00"),
    ]:
        assert session.format(arguments) == text


def test_a_fault_in_the_library_selects_the_users_frame(tmp_path):
    (tmp_path / "a.c").write_text("#include <string.h>\nint main(void) {\nchar *p = 0;\nreturn strlen(p);\n}")
    assert talk(tmp_path / "a.c", "continue", "print p").out.splitlines()[-1] == "p = 0x00000000"


def test_a_jump_is_disassembled_with_its_label():
    assert any(line.endswith("<sum>") and "jal" in line for line in answers(LIST, "disassemble main"))


def test_ctrl_c_just_before_a_wait_for_input_is_not_lost():
    class Silent:
        is_interactive = True

        def read(self, **_):
            pytest.fail("this would wait for ever")

    session = Session(stepdown.build([FACTORIAL]), stdin=Silent())
    session.on_output = session.interrupt  # as the prompt is printed
    assert session.run().reason == "interrupted"


def test_a_note_is_given_once_however_often_the_program_is_run():
    session, told = Session(stepdown.build([LIST])), []
    for _ in range(2):
        session.process.host.warn(note("no-native-tier", "it runs in Python"))
        told += session.take_notices()
        session.restart()
    assert len(told) == 1


def test_the_manual_names_every_command():
    page = (ROOT / "docs/debugging.md").read_text("utf-8")
    assert [name for name in table.COMMANDS if f"`{name}" not in page] == []


def test_a_waiting_program_goes_on_when_it_is_given_input():
    lines = answers(FACTORIAL, "continue", "input 5")
    assert lines[:2] == ["n? ", "The program is waiting for input. Give it a line with `input TEXT`."]
    assert lines[-2] == "5! = 120"


def test_output_is_shown_again_only_when_it_is_redone():
    lines = answers(FACTORIAL, "input 3", "c", "goto start", "c")
    assert lines.count("n? 3! = 6") == 2


def test_input_comes_from_a_file_or_in_batch_from_standard_input(tmp_path):
    (tmp_path / "four").write_text("4\n")
    assert "4! = 24" in talk(FACTORIAL, "c", options=["--input", tmp_path / "four"]).out
    assert "4! = 24" in talk(FACTORIAL, f"run < {tmp_path / 'four'}").out
    assert (
        cli("debug", FACTORIAL, "--batch", "-ex", "run", "-ex", "run", stdin="4\n").out.count("4! = 24") == 2
    )


def test_a_breakpoints_commands_can_go_on():
    script = ["input 4", "break factorial", "commands", "silent", "print/d $a0", "continue", "end", "run"]
    assert [each for each in answers(FACTORIAL, *script) if each.startswith("$a0")] == [
        f"$a0 = {n}" for n in (4, 3, 2, 1)
    ]


def test_examine_goes_on_where_it_left_off():
    assert answers(FACTORIAL, "x/s prompt", "x", "x/3cb equals", "set *equals = '?'", "x/1xb equals") == [
        '0x10010000 <prompt>:  "n? "',
        '0x10010004 <equals>:  "! = "',
        "0x10010004 <equals>:  33 '!'  32 ' '  61 '='",
        "0x10010004 <equals>:  0x3f",
    ]


def test_variables_follow_the_selected_frame():
    lines = answers(
        LIST, "tbreak sum", "c", "up", "set var a.value += 5", "print a.value >= 15", "down", "p list->value"
    )
    assert [each for each in lines if " = 1" in each] == ["a.value >= 15 = 1", "list->value = 15"]


def test_after_a_fault_the_cause_can_be_found(tmp_path):
    (tmp_path / "bad.s").write_text("main: li $t0, 3\n move $t1, $t0\n lw $t2, 0($t1)\n")
    done = talk(tmp_path / "bad.s", "c", "who $t1", "rs 2", "print/d $t0")
    assert "error[unaligned]" in done.err
    assert "bad.s:2: move $t1, $t0" in done.out
    assert done.out.endswith("$t0 = 0\n")


def test_a_script_stops_at_its_first_mistake_and_names_the_line(tmp_path):
    (tmp_path / "script").write_bytes("# 주석\r\necho one\r\nbrek main\r\necho two\r\n".encode("utf-16"))
    done = cli("debug", FACTORIAL, "--batch", "-x", "script", cwd=tmp_path)
    assert (done.status, done.out.splitlines()[2:]) == (1, ["one"])
    assert "script:3:1" in done.err and "did you mean `break`?" in done.err


def test_a_script_that_runs_itself_is_stopped(tmp_path):
    (tmp_path / "script").write_text("source script\n")
    assert "nested at most" in cli("debug", FACTORIAL, "--batch", "-x", "script", cwd=tmp_path).err


@pytest.mark.parametrize("program", [LIST, WORKLOADS / "lc3/fib.asm", WORKLOADS / "sicxe/fib.asm"], ids=str)
def test_no_argument_brings_a_traceback(program, tmp_path):
    arguments = [
        "",
        "0",
        "-1",
        "99999999999999999999",
        "/",
        "/9z 1",
        "*",
        "if",
        "1 if",
        "x:1",
        "1,",
        '"',
        "$pc",
        "=",
        "é\x1b",
    ]
    names = [name for name in table.COMMANDS if name not in ("quit", "commands", "run", "start")]
    lines = [f"{name} {each}" for name in names for each in arguments]
    done = cli("debug", program, "--no-check", stdin="\n".join(["input 3", *lines, "quit 9"]), cwd=tmp_path)
    assert done.status == 9


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_there_is_completion_repetition_typed_input_and_ctrl_c(tmp_path):
    import fcntl
    import pty
    import termios

    (tmp_path / "spin.s").write_text(
        "main: li $v0, 12\n syscall\n move $a0, $v0\n li $v0, 1\n syscall\nforever: syscall\n"
        "  li $v0, 30\n b forever\n"
    )
    ours, theirs = pty.openpty()
    child = subprocess.Popen(
        [sys.executable, "-m", "stepdown", "debug", "--no-check", "spin.s"],
        cwd=tmp_path,
        env={**os.environ, "TERM": "xterm", "STEPDOWN_CACHE": str(tmp_path), "PROMPT_TOOLKIT_NO_CPR": "1"},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    screen = bytearray()

    def expect(text, then=""):
        deadline = time.monotonic() + 60
        while text.encode() not in screen:
            assert time.monotonic() < deadline, screen.decode(errors="replace")
            screen.extend(os.read(ours, 4096) if select.select([ours], [], [], 1)[0] else b"")
        del screen[: screen.index(text.encode()) + len(text)]
        os.write(ours, then.encode())

    try:
        expect("(stepdown)", "print fore\t")
        expect("ver", "\r")
        expect("<forever>")
        expect("(stepdown)", "next\r")
        expect("2      syscall")
        expect("(stepdown)", "\r")
        expect("\x1b[?2004l", "A")  # the prompt has given up the terminal; an Enter would be left for it
        expect("3      move")
        expect("(stepdown)", "continue\r")
        expect("6565", "\x03")
        expect("Interrupted.")
        expect("(stepdown)", "\x04")
        assert child.wait(60) == 0
        assert "+print forever" in (tmp_path / "debug-history").read_text()
    finally:
        child.kill()
        os.close(ours)
        os.close(theirs)

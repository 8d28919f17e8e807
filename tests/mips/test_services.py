"""System calls. Expected values were recorded on SPIM 8.0 and MARS, or follow from C's and Java's rules."""

import math
import random
import shutil
import subprocess

import pytest
from support.running import build, output, run

import stepdown
from stepdown.engine.stops import Pause
from stepdown.isa.operations import float_bits
from stepdown.machines.mips.registers import GENERAL, V0
from stepdown.machines.mips.system import linux
from stepdown.machines.mips.system.float_text import as_c, as_java
from stepdown.machines.mips.system.mappings import Mappings

DATA = '.data\ntext: .asciiz "text"\nbuffer: .space 64\n.text\nmain:\n'


def call(number, *arguments):
    """Lines that put the arguments in $a0 and up, and ask for a service."""
    loads = (f"{'la' if isinstance(each, str) else 'li'} $a{n}, {each}\n" for n, each in enumerate(arguments))
    return f"{''.join(loads)}li $v0, {number}\nsyscall\n"


def show(*registers):
    return "".join(f"move $a0, {each}\n{call(1)}{call(11, 32)}" for each in registers)


def codes(result):
    return [each.code for each in result.diagnostics]


FLOATS = [  # number, width, SPIM, MARS
    (1.0, 32, "1.00000000", "1.0"),
    (0.1, 32, "0.10000000", "0.1"),
    (0.1, 64, "0.100000000000000006", "0.1"),
    (-0.0, 64, "-0", "-0.0"),
    (0.001, 32, "0.00100000", "0.001"),
    (1e-4, 32, "0.00010000", "1.0E-4"),
    (9999999.0, 32, "9999999.00000000", "9999999.0"),
    (1e7, 64, "10000000", "1.0E7"),
    (123456789.125, 64, "123456789.125", "1.23456789125E8"),
    (5e-324, 64, "4.94065645841246544e-324", "4.9E-324"),
    (1e-45, 32, "0.00000000", "1.4E-45"),
    (-math.inf, 32, "-inf", "-Infinity"),
    (math.nan, 64, "nan", "NaN"),
]


@pytest.mark.parametrize(("number", "width", "spim", "mars"), FLOATS)
def test_floats_print_as_each_peer_prints_them(number, width, spim, mars):
    bits = float_bits(number, width)
    assert (as_c(bits, width), as_java(bits, width)) == (spim, mars)


def test_an_inferred_dialect_that_changes_a_result_is_named_once():
    program = f"main: li.s $f12, 1.5\n{call(2)}{call(2)}"
    inferred = run(program, "mips")
    assert (inferred.stdout, codes(inferred)) == (b"1.500000001.50000000", ["dialect"])
    assert codes(run(program, "mips", dialect="spim")) == []


READ_INT = [
    (None, "  -42 \r\n", "-42 ", []),
    (None, "\ufeff7", "7 ", []),
    (None, "3 4\n", "3 ", ["bad-input"]),
    (None, "junk\n", "0 ", ["bad-input"]),
    (None, "4294967297\n", "1 ", ["bad-input"]),
    (None, "", "", ["input-ended"]),
    ("spim", "", "0 ", []),
    ("mars", "junk\n", "", ["bad-syscall"]),
]


@pytest.mark.parametrize(("dialect", "typed", "printed", "reported"), READ_INT)
def test_read_int(dialect, typed, printed, reported):
    result = run(DATA + call(5) + show("$v0"), "mips", stdin=typed, dialect=dialect)
    assert (result.stdout.decode(), codes(result)) == (printed, reported)


READ_STRING = [  # two reads into four bytes
    ("spim", "abcde\nf\n", "abc|de\n|"),
    ("mars", "abcde\nf\n", "abc|f\n|"),
    ("spim", "a\r\nb", "a\n|b|"),
    ("mars", "a\r\nb", "a\n|b\n|"),
    ("spim", "ab\r\ncd\r\n", "ab\n|cd\n|"),
]


@pytest.mark.parametrize(("dialect", "typed", "printed"), READ_STRING)
def test_read_string(dialect, typed, printed):
    echo = call(8, "buffer", 4) + call(4) + call(11, ord("|"))
    assert output(DATA + 2 * echo, "mips", stdin=typed, dialect=dialect) == printed


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(("dialect", "printed"), [("spim", "97 98 10 "), ("mars", "97 99 10 ")])
def test_read_char(dialect, printed, engine):
    program = DATA + 3 * (call(12) + show("$v0"))
    assert output(program, "mips", stdin="ab\nc\n\n", dialect=dialect, engine=engine) == printed


def test_sbrk_rounds_up_and_refuses_what_it_cannot_give():
    assert output(DATA + 2 * (call(9, 5) + show("$v0")), "mips") == f"{0x10040000} {0x10040008} "
    assert [codes(run(DATA + call(9, size), "mips")) for size in (-4, 0x7FFF_FFF0)] == [["bad-syscall"]] * 2


@pytest.mark.parametrize(
    ("flags", "contents"), [(1, b"te"), (9, b"oldte"), (0x241, b"te"), (0x41, b"ted"), (0, b"old")]
)
def test_open_flags(flags, contents):
    program = DATA + call(13, "text", flags) + call(15, 3, "text", 2) + call(16, 3)
    assert run(program, "mips", files={"text": b"old"}).process.host.files.contents == {"text": contents}


def test_file_calls_fail_with_minus_one():
    calls = (call(13, "text", 0), call(14, 9, "buffer", 1), call(15, 1, "text", -1))
    assert output(DATA + "".join(each + show("$v0") for each in calls), "mips") == "-1 -1 -1 "


def test_seeded_random_numbers_are_javas():
    """From `new java.util.Random(42)`: nextInt(), nextInt(10), nextInt(16), nextFloat(), nextDouble()."""
    program = DATA + call(40, 1, 42) + call(41, 1) + show("$a0")
    program += call(42, 1, 10) + show("$a0") + call(42, 1, 16) + show("$a0")
    program += (
        call(43, 1)
        + "mov.s $f12, $f0\n"
        + call(2)
        + call(11, 32)
        + call(44, 1)
        + "mov.d $f12, $f0\n"
        + call(3)
    )
    assert output(program, "mips") == "-1170105035 3 10 0.0479393 0.30871945533265976"


def test_sleeping_moves_the_clock():
    assert (
        output(DATA + call(32, 1500) + call(33, 60, 250) + call(30) + show("$a0", "$a1"), "mips") == "1750 0 "
    )


DIALOGS = [
    (call(50, "text") + show("$a0"), "No\n", "text\n1 "),
    (call(51, "text") + show("$a0", "$a1"), "12\n", "text\n12 0 "),
    (call(51, "text") + show("$a0", "$a1"), "1x\n", "text\n0 -1 "),
    (call(52, "text") + show("$a1"), "", "text\n-2 "),
    (call(53, "text") + show("$a1"), "\n", "text\n-3 "),
    (call(54, "text", "buffer", 3) + show("$a1") + call(4, "buffer"), "abc\n", "text\n-4 ab"),
    (call(56, "text", -5) + call(57, "text") + call(59, "text", "text"), "", "text-5\ntext0.0\ntexttext\n"),
]


@pytest.mark.parametrize(("program", "typed", "printed"), DIALOGS)
def test_dialogs_use_the_console(program, typed, printed):
    assert output(DATA + program, "mips", stdin=typed) == printed


def test_a_dialog_that_has_to_wait_asks_once():
    class SlowTypist:
        is_interactive, line = True, None

        def read(self, *, keys, wait):
            if self.line is None:
                raise Pause("waiting")
            return self.line

    typist = SlowTypist()
    process = build(DATA + call(51, "text") + show("$a0"), "mips").program.start(stepdown.Host(typist))
    assert process.run().reason == "waiting"
    typist.line = b"8\n"
    assert (process.run().reason, process.host.stdout) == ("exited", b"text\n8 ")


def test_a_snapshot_holds_the_heap_and_the_random_streams():
    rest = call(41, 0) + show("$a0") + call(9, 8) + show("$v0")
    process = build(DATA + call(40, 0, 7) + rest, "mips").program.start()
    process.run(4)
    snapshot = process.snapshot()
    process.run()
    first = list(process.registers), dict(process.system.generators)
    process.restore(snapshot)
    process.run()
    assert (process.registers, process.system.generators) == first


def test_linux_calls_report_errors_in_a3():
    program = DATA + call(4005, "text", 0) + show("$v0", "$a3") + call(4002) + show("$v0", "$a3")
    assert output(program + call(4001, 0), "mips") == "2 1 89 1 "


def test_heap_that_is_given_back_is_zero_when_it_comes_again():
    move_end = "addiu $a0, $s0, {}\nli $v0, 4045\nsyscall\n".format
    program = (
        f"main: {call(4045, 0)}move $s0, $v0\n{move_end(12)}sw $s0, 0($s0)\nsw $s0, 4($s0)\nsw $s0, 8($s0)\n"
    )
    program += f"{move_end(8)}{move_end(4)}{move_end(8)}{move_end(12)}"
    program += "lw $t0, 0($s0)\nlw $t1, 4($s0)\nlw $t2, 8($s0)\nsubu $t0, $t0, $s0\n"
    assert output(program + show("$t0", "$t1", "$t2") + call(10), "mips") == "0 0 0 "


def test_mremap_keeps_a_blocks_contents_and_adds_zeros():
    size = 3 << 20
    program = f"main: {call(4210, 0, size, 3, 0x802)}move $a0, $v0\nli $t0, 7\nsw $t0, {size - 4}($a0)\n"
    program += f"sw $t0, 0($a0)\nli $a1, {size}\nli $a2, {2 * size}\nli $a3, 1\nli $v0, 4167\nsyscall\n"
    program += f"lw $t0, 0($v0)\nlw $t1, {size - 4}($v0)\nlw $t2, {size}($v0)\n"
    assert output(program + show("$t0", "$t1", "$t2") + call(10), "mips") == "7 7 0 "


@pytest.mark.parametrize("request_", [call(4147, "code", 8, 3), call(4125, "code", 8, 7)])
def test_data_runs_as_code_only_once_the_program_has_said_so(request_):
    start = ".data\ncode: .word 0x24100005, 0x03e00008\n.text\nmain: "  # li $s0, 5; jr $ra
    rest = f"la $t0, code\njalr $t0\n{show('$s0')}{call(10)}"
    assert output(start + request_ + rest, "mips") == "5 "
    assert codes(run(start + rest, "mips")) == ["protected"]


def test_code_that_a_program_writes_has_delay_slots_if_its_own_code_does():
    data = ".data\ncode: .word 0x03e00008, 0x24100005\n.text\n.globl main\nmain: "  # jr $ra; li $s0, 5
    program = f"{data}{call(4147, 'code', 8, 3)}la $t0, code\njalr $t0\n{show('$s0')}{call(10)}"
    assert [output(program, "mips", dialect=each) for each in ("gnu", "mars")] == ["5 ", "0 "]


GLIBC_PROGRAM = r"""
#include <math.h>
#include <time.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    double x; char word[16];
    if (scanf("%lf", &x) != 1) return 1;
    printf("%s %.10g %ld\n", argv[argc - 1], sqrt(x), lrint(x));
    for (int size = 100000; size < 3000000; size *= 2) {  /* from brk and from mmap, used and used again */
        char *block = calloc(size, 1);
        printf("%d", block[size / 2] + block[size - 1]);
        block[size / 2] = block[size - 1] = 1;
        free(realloc(block, 2 * size));
    }
    int plus_argc(int n) { return n + argc; }  /* gcc puts a trampoline on the stack */
    int (*volatile nested)(int) = plus_argc;
    printf(" %d %d", nested(40), localtime(&(time_t){7200})->tm_hour);
    FILE *file = fopen("notes", "w+");
    fputs("one two", file);
    fseek(file, -3, SEEK_END);
    fscanf(file, "%15s", word);
    printf(" %s %ld %d\n", word, ftell(file), fclose(file) + remove("notes"));
    perror(fopen("notes", "r") ? "found" : "notes");
    fflush(stdout);
    abort();
}
"""


@pytest.mark.skipif(not shutil.which("mipsel-linux-gnu-gcc"), reason="needs gcc for MIPS")
def test_a_static_glibc_program_runs(tmp_path):
    (tmp_path / "a.c").write_text(GLIBC_PROGRAM)
    subprocess.run(["mipsel-linux-gnu-gcc", "-static", "a.c", "-lm"], cwd=tmp_path, check=True, timeout=60)
    result = run(tmp_path / "a.out", stdin="6.5\n", arguments=("last",), engine="python")
    assert result.stdout == b"last 2.549509757 6\n00000 42 2 two 7 0\n"
    assert (result.stderr, result.status, result.diagnostics) == (
        b"notes: No such file or directory\n",
        134,
        [],
    )


@pytest.mark.parametrize("dialect", [None, "spim", "mars"])
def test_no_arguments_to_any_service_or_device_reach_the_host(dialect):
    """Each run ends in one of the ways that a guest's can, and says why if it did not exit."""
    chance = random.Random(str(dialect))
    words = (
        0,
        1,
        3,
        9,
        0x802,
        0x400000,
        0x10010000,
        0x7FFFFFFC,
        0x80000000,
        0xFFFF0000,
        0xFFFFFFFC,
        0xFFFFFFFF,
    )
    calls = build(DATA + "syscall\n", "mips", dialect=dialect).program
    devices = build(DATA + "sw $a0, ($v0)\nlb $a1, 3($v0)\nsh $a2, 2($v0)\nlw $a1, ($v0)\n", "mips").program
    trials = [(calls, number) for number in (*range(61), *linux.SERVICES, 4999)]
    trials += [(devices, address) for address in range(0xFFFF0000, 0xFFFF0020, 4)]
    for program, number in 3 * trials:
        process = program.start(stepdown.Host(b"\xff1e999\n"), memory_limit=1 << 20)
        process[V0] = number
        for register in GENERAL[4:8]:
            process[register] = chance.choice(words)
        stop = process.run(100)
        runs_on = stop.reason == "budget" and number in (4125, 4147)  # the zeros after it became code
        assert stop.reason == "exited" or runs_on or stop.diagnostic.span, (number, stop)


def test_mmap_gives_the_highest_room_and_uses_gaps_again():
    chance, mappings, used = random.Random(1), Mappings(200), set()
    for _ in range(2000):
        if mappings.blocks and chance.random() < 0.45:
            start = chance.choice([*mappings.blocks])
            used -= {*range(start, mappings.blocks[start])}
            mappings.give_back(start)
        else:
            size = chance.randint(1, 9)
            rooms = (at for at in range(200 - size, 19, -1) if used.isdisjoint(range(at, at + size)))
            start = mappings.take(size, 20)
            assert start == next(rooms, None)
            used |= {*range(start, start + size)} if start else set()
        assert mappings.floor == min(used, default=200)
        assert mappings.is_free(address := chance.randrange(200)) == (address not in used)

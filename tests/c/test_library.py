"""Python's own formatting, parsing and `math` give the expected values."""

import math
import random
import struct

import pytest
from support.c import diagnostics, on_every_target
from support.running import build, output, run

from stepdown import Settings, Source, machines
from stepdown.compiler.frontend.headers import header_names

HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("assert", "errno", "math", "stdio", "stdlib", "string")
)


def program(statements):
    return Source("test.c", f"{HEADERS}int main(void) {{ {statements} }}")


def c_list(values):
    return "{" + ", ".join(f'"{each}"' if isinstance(each, str) else repr(each) for each in values) + "}"


def table(type, rows, columns, call):
    """Print `call` of each `row` and `column`, one to a line."""
    return program(
        f"static {type} rows[] = {c_list(rows)}; static char *columns[] = {c_list(columns)};"
        f"for (int r = 0; r < {len(rows)}; r++) for (int c = 0; c < {len(columns)}; c++)"
        f"{{ {type} row = rows[r]; char *column = columns[c]; {call}; putchar('\\n'); }}"
    )


@on_every_target
def test_integers_print_as_python_prints_them(machine):
    numbers, formats = [0, 7, -42, 32767, -32768], ["%d", "%5d", "%-5d|", "%05d", "%+d", "% i", "%8.3d"]
    printed = output(table("int", numbers, formats, "printf(column, row)"), machine)
    assert printed.split("\n")[:-1] == [format % number for number in numbers for format in formats]


@on_every_target
def test_integers_print_in_binary(machine):
    text = 'printf("%b %#b %08b %#B %llb", 5, 5, 10, 0, 1ULL << 63);'
    assert output(program(text), machine) == f"101 0b101 00001010 0 {1 << 63:b}"


@on_every_target
def test_the_corners_of_printf(machine):
    text = (
        'printf("[%.0d] [%#o] [%#x] [%#X] [%p] [%*d] [%.*s] [%3c] [%%] [%ld] [%lx]",'
        "0, 8, 0, 255, (void *)0, -3, 1, 2, \"abc\", 'z', -2147483647L, 0xDEADBEEFL);"
    )
    expected = "[] [010] [0] [0XFF] [(nil)] [1  ] [ab] [  z] [%] [-2147483647] [deadbeef]"
    assert output(program(text), machine) == expected


FLOAT_FORMATS = ["%f", "%.0f", "%e", "%g", "%#g", "%+012.3E", "%-9.2g|", "%.17g"]


@on_every_target
def test_floats_print_exactly(machine):
    numbers = [0.0, 0.5, 2.5, -9.96875, 999999.5, 2.0**-14, 2.0**40]  # exact in every format
    printed = output(table("double", numbers, FLOAT_FORMATS, "printf(column, row)"), machine, max_steps=10**8)
    assert printed.split("\n")[:-1] == [format % number for number in numbers for format in FLOAT_FORMATS]


def test_doubles_print_and_parse_with_correct_rounding():
    chance = random.Random(1)
    numbers = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(6)]
    texts = [*map(repr, numbers), "0.1", "-0", "5e-324", "2.4703282292062327e-324", "1.7976931348623159e308"]
    texts += ["9007199254740993", "9007199254740993.0000000001", "1e23", ".5e+1x"]
    printed = output(table("char *", texts, ["%.17g", "%.3f"], "printf(column, atof(row))"), max_steps=10**8)
    expected = [format % float(text.rstrip("x")) for text in texts for format in ("%.17g", "%.3f")]
    assert printed.split() == expected


CALLS = [
    *(f"{name}({x})" for name in ("sin", "cos", "tan", "atan") for x in (0.75, -2.5, 100.0, 2.0**70)),
    *(f"{name}({x})" for name in ("sqrt", "log", "log10", "log2", "log1p", "acosh") for x in (1.5, 1000.0)),
    *(
        f"{name}({x})"
        for name in ("exp", "expm1", "sinh", "cosh", "tanh", "asinh", "erf")
        for x in (0.125, -20.0)
    ),
    *(f"{name}(-0.625)" for name in ("asin", "acos", "atanh", "floor", "ceil", "fabs")),
    *(f"{name}(7.5, -2.0)" for name in ("pow", "fmod", "atan2", "hypot", "remainder", "copysign")),
    "pow(1.0009765625, 20000.5)",
]


def test_math_is_within_one_unit_in_the_last_place():
    printed = output(program("".join(f'printf("%a\\n", {call});' for call in CALLS)))
    for call, line in zip(CALLS, printed.split(), strict=True):
        expected = eval(call, vars(math))
        assert abs(float.fromhex(line) - expected) <= math.ulp(expected), call


@on_every_target
def test_math_is_exact_where_it_can_be(machine):
    calls = "pow(10, 5), pow(-2, 3), sqrt(144), log10(1000), log2(8), exp(0),"
    calls += "round(-2.5), rint(2.5), sin(M_PI / 2)"
    text = f'double all[] = {{{calls}}}; for (int i = 0; i < 9; i++) printf("%.12g ", all[i]);'
    assert output(program(text), machine, max_steps=10**8) == "100000 -8 12 3 3 1 -3 2 1 "


@on_every_target
def test_reading_the_console(machine):
    text = """int n; long wide; float x; char line[9];
        scanf("%d %ld%f ", &n, &wide, &x); ungetc('>', stdin); fgets(line, sizeof line, stdin);
        printf("%d %ld %g %s", n, wide, x, line);"""
    assert output(program(text), machine, stdin="-3 100000\n 2.5e1\nrest\nmore") == "-3 100000 25 >rest\n"


def test_files_are_read_written_and_flushed_at_exit():
    text = """FILE *f = fopen("in.txt", "r+"); int n;
        fscanf(f, "%d", &n); fputs("!", f); fseek(f, -2, SEEK_END);
        putchar(getc(f)); printf(" %ld ", ftell(f));
        if (!fopen("absent", "r")) puts(strerror(errno));
        freopen("out.txt", "w", stdout); for (int i = 0; i < n; i++) printf("%3d", i);"""
    result = run(program(text), files={"in.txt": b"400 xyz"})
    assert result.stdout == b"y 6 No such file or directory\n"
    assert result.process.host.files.contents["in.txt"] == b"400!xyz"
    assert result.process.host.files.contents["out.txt"] == b"".join(b"%3d" % n for n in range(400))


@on_every_target
def test_posix_files_and_clocks(machine):
    headers = "".join(f"#include <{name}.h>\n" for name in ("errno", "fcntl", "stdio", "sys/time", "unistd"))
    text = """int main(void) { char text[20]; struct timeval now;
        int file = open("f", O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
        write(file, text, read(STDIN_FILENO, text, sizeof text)); lseek(file, 1, SEEK_SET);
        write(fileno(stdout), text, read(file, text, 3)); close(file);
        printf(" %d", open("absent", O_RDONLY)); printf(" %d", errno == ENOENT);
        usleep(1); gettimeofday(&now, NULL); printf(" %d %d", now.tv_sec >= 0, clock() < CLOCKS_PER_SEC); }"""
    result = run(Source("test.c", headers + text), machine, stdin="hello\n")
    assert (result.stdout, result.process.host.files.contents["f"]) == (b"ell -1 1 1 1", b"hello\n")


def test_temporary_files_are_distinct_and_leave_nothing():
    text = """FILE *a = tmpfile(), *b = tmpfile(); fputs("1", a); fputs("2", b); rewind(a); rewind(b);
        putchar(getc(a)); putchar(getc(b)); fclose(a);"""
    result = run(program(text))
    assert (result.stdout, result.process.host.files.contents) == (b"12", {})


def test_a_signal_runs_its_handler_or_ends_the_program():
    text = """#include <signal.h>\n#include <stdio.h>\nvoid show(int n) { printf("%d", n); }
        int main(void) { signal(SIGINT, show); raise(SIGINT); raise(SIGTERM); }"""
    result = run(Source("test.c", text))
    assert (result.stdout, result.status) == (b"2", 128 + 15)


def test_rand_gives_the_gnu_sequence():
    # Recorded from glibc 2.36.
    text = 'printf("%d", rand()); srand(42); printf(" %d", rand());'
    assert output(program(text)) == "1804289383 71876166"


def test_converting_a_missing_argument_is_a_fault():
    result = run(program("strtol(NULL, NULL, 10);"))
    assert "0x00000000" in result.diagnostics[-1].message


def test_output_before_a_fault_is_kept():
    result = run(program('printf("no newline"); *(volatile int *)0 = 1;'))
    assert (result.stdout, result.stop.reason == "exited") == (b"no newline", False)


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("assert(1 > 2);", b"test.c:7: main: Assertion `1 > 2' failed."),
        ("char *p = malloc(1); free(p); free(p);", b"already free"),
    ],
)
def test_aborting_says_why(statements, words):
    result = run(program(statements))
    assert result.status == 134
    assert words in result.stderr


def test_longjmp_and_atexit():
    text = """#include <setjmp.h>
        #include <stdio.h>
        #include <stdlib.h>
        jmp_buf place; void leave(int n) { if (n) leave(n - 1); longjmp(place, 0); }
        void last(void) { puts("last"); }
        int main(void) { atexit(last); if (setjmp(place) == 1) exit(0); leave(3); return 1; }"""
    assert output(Source("test.c", text), optimise=2) == "last\n"


@on_every_target
def test_longjmp_finds_unchanged_variables_as_they_were(machine):
    count = 10  # more than MIPS has preserved registers
    before, after = (", ".join(f"{stem}{n} = next()" for n in range(count)) for stem in "ab")
    text = f"""#include <setjmp.h>
        #include <stdio.h>
        jmp_buf place; int calls, *volatile counter = &calls;
        int count(void) {{ return ++*counter; }} void leave(void) {{ longjmp(place, 1); }}
        int (*volatile next)(void) = count; void (*volatile fail)(void) = leave;
        int main(void) {{ int {before};
            if (setjmp(place)) return printf("%d", {"+".join(f"a{n}" for n in range(count))}) < 0;
            int {after}; fail(); return {"+".join(f"b{n}" for n in range(count))}; }}"""
    assert output(Source("test.c", text), machine, optimise=2) == str(sum(range(1, count + 1)))


def test_scanf_skips_a_float_in_a_program_that_passes_none():
    assert output(program('int n = 0; sscanf("1.5e1 42", "%*lf %d", &n); printf("%d", n);')) == "42"


def test_a_program_may_define_a_library_name():
    text = """#include <stdio.h>
        int puts(const char *s) { return printf("<%s>", s); }
        int main(void) { puts("a"); }"""
    assert output(Source("test.c", text)) == "<a>"


@on_every_target
def test_the_library_keeps_its_own_meaning_of_a_name_that_the_program_takes(machine):
    text = """#include <stdio.h>
        int round = 3, strnlen; int fabs(int n) { return n; } int isspace(char c) { return c == ' '; }
        int main(void) { int a, b; sscanf("1\\n2", "%d%d", &a, &b);
            printf("%.1f %s %d", -2.5, "text", a + b + fabs(round)); }"""
    assert output(Source("test.c", text), machine) == "-2.5 text 6"


def test_the_library_uses_the_programs_malloc():
    text = """#include <string.h>
        char pool[9]; void *malloc(size_t size) { return pool; }
        int main(void) { return strdup("a") == pool ? 7 : 1; }"""
    assert run(Source("test.c", text)).status == 7


def names_in(statements):
    return {name for module in build(program(statements)).image.modules for name in module.symbols}


def test_a_program_links_only_what_it_uses():
    assert not {"vfprintf", "malloc", "strcpy", "fopen"} & names_in('puts("a"); strlen("b");')
    assert not {"__decimal_shift", "__udivdi3"} & names_in('printf("%d %p", 1, (void *)0);')
    assert "__decimal_shift" in names_in('printf("%f", 1.0);')


def test_assembly_that_calls_printf_gets_all_of_it():
    text = """.data
        format: .asciiz "%g"
        .text
        .globl main
        main: andi $t0, $sp, 7
        subu $sp, $sp, $t0
        addiu $sp, $sp, -16
        la $a0, format
        li $a2, 0
        li $a3, 0x3FF80000
        jal printf
        li $v0, 10
        syscall"""
    assert output(text, libraries=("c",)) == "1.5"


@on_every_target
def test_every_header_compiles(machine):
    model = machines.get(machine).compiler_target(Settings()).model
    assert diagnostics("".join(f"#include <{name}>\n" for name in header_names() * 2), model) == []

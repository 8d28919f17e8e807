"""The stack, the heap, files, and C beside assembly."""

import pytest
from support.running import cli, errors, output, run

from stepdown import Source

on_both = pytest.mark.parametrize("machine", ["lc3", "sicxe"])
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "errno", "dlfcn", "setjmp"))


def c(text, name="test.c"):
    return Source(name, f"{HEADERS}#line 1\n{text}")


def fault(text, machine):
    result = run(c(text), machine)
    assert result.stop.reason == "fault"
    return result.diagnostics[-1].code


@on_both
@pytest.mark.parametrize(
    "text",
    [
        "int f(int n) { return f(n + 1) + 1; } int main(void) { return f(0); }",
        "int f(int n) { int a[17000]; a[n] = 0; return f(n + 1); } int main(void) { return f(0); }",
        "int f(int n) { int a[n]; a[0] = n; return f(a[0]); } int main(void) { return f(9000); }",
        "int n = 200; int main(void) { int a[110 * n], b[110 * n], c[150 * n]; return main(); }",
        "int n = -1; int main(void) { char a[n]; a[0] = 0; return a[0]; }",
        "void f(void) { int a[400]; a[0] = 0; } int main(void) { while (malloc(2000) || malloc(20)); f(); }",
    ],
)
def test_a_full_stack_stops_the_program(machine, text):
    assert fault(text, machine) == "stack-overflow"


@on_both
@pytest.mark.parametrize("type", ["int", "unsigned", "long"])
def test_dividing_by_zero_stops_the_program(machine, type):
    assert fault(f"{type} zero; int main(void) {{ return 7 / zero; }}", machine) == "division-by-zero"


@on_both
def test_the_stack_and_then_the_heap_may_take_nearly_all_memory(machine):
    text = """int f(int n) { int a[1000]; a[999] = n; return n ? f(n - 1) + a[999] : 0; }
        int main(void) { int blocks = 0; printf("%d ", f(45));
            while (malloc(1000 * sizeof(int))) blocks++;
            printf("%d", blocks > 45 && errno == ENOMEM); }"""
    assert output(c(text), machine) == "1035 1"


@on_both
def test_variable_length_arrays_are_given_back(machine):
    text = """int last(int n) { int a[n]; for (int i = 0; i < n; i += n - 1) a[i] = i; return a[n - 1]; }
        int main(void) { int n = 5000, sum = 0;
            for (int i = 0; i < 100; i++) { int b[n]; b[0] = 1; sum += (last(n) == 4999) + b[0]; }
            printf("%d", sum); }"""
    assert output(c(text), machine) == "200"


@on_both
def test_an_empty_endless_loop_does_not_halt(machine):
    result = run(c("int main(void) { for (;;); }"), machine, optimise=2, max_steps=500)
    assert result.steps == 500


@on_both
def test_input_ends_and_streams_and_status_are_kept_apart(machine):
    text = """int main(int argc, char **argv) {
        for (int c; (c = getchar()) != EOF;) putchar(c + 1);
        fputs("oh", stderr); return 40 + argc + (argv[argc] == NULL) + (main != NULL); }"""
    result = run(c(text), machine, stdin=b"HAL\xfe")
    assert (result.stdout, result.stderr, result.status) == (b"IBM\xff", b"oh", 43)


@on_both
def test_text_files_hold_bytes_and_binary_files_whole_values(machine):
    text = """int main(void) { int out[] = {-12345, 30000}, in = 0;
        FILE *f = fopen("n.bin", "w+b"); fwrite(out, sizeof *out, 2, f);
        fseek(f, -(long)sizeof in, SEEK_END); fread(&in, sizeof in, 1, f);
        printf("%d %d ", in, ftell(f) == sizeof out); fclose(f); remove("n.bin");
        f = fopen("a.txt", "a+"); fputs("c", f); rewind(f); putchar(getc(f));
        printf(" %d", !fopen("n.bin", "r") && errno == ENOENT); }"""
    result = run(c(text), machine, files={"a.txt": b"ab"})
    assert (result.stdout, result.process.host.files.contents) == (b"30000 1 a 1", {"a.txt": b"abc"})


@on_both
def test_longjmp_leaves_several_frames(machine):
    text = """jmp_buf place; void f(int n) { if (n == 3) longjmp(place, n); f(n + 1); }
        int main(void) { volatile int seen = 5; int n = setjmp(place);
            if (!n) f(0); printf("%d%d", seen, n); }"""
    assert output(c(text), machine) == "53"


@on_both
def test_names_may_be_spelt_like_registers_opcodes_and_numbers(machine):
    text = """int R0 = 1, x10 = 2, A = 3, X[] = {4}, *B = X, END = 5, b1, test = 6, RSUB, *WORD = &RSUB;
        static int add(int a) { return a + R0; } int J(void) { return add(x10); }
        int HALT(void) { return J(); } int R3(void) { return HALT(); }
        int main(void) { *WORD = b1 = R3(); printf("%d", b1 + A + X[b1 - 3] + *B + END + test + RSUB); }"""
    assert output(c(text), machine) == "28"


@on_both
def test_names_do_not_turn_numbers_into_addresses_or_the_reverse(machine):
    text = """int x[] = {7}, b[] = {8}, *p = x - 1, *q = b - 10, xF4 = 9;
        int main(void) { printf("%d%d%d", p[1], q[10], xF4); }"""
    assert output(c(text), machine) == "789"


# `apply(f, a, b)` gives `f(a - b)`, in the manner of each machine's textbook.
APPLY = {
    "lc3": """.ORIG x6000
        apply   ADD R6, R6, #-3
                STR R7, R6, #1
                STR R5, R6, #0
                ADD R5, R6, #-1
                LDR R0, R5, #6
                NOT R0, R0
                ADD R0, R0, #1
                LDR R1, R5, #5
                ADD R0, R0, R1
                ADD R6, R6, #-1
                STR R0, R6, #0
                LDR R1, R5, #4
                JSRR R1
                LDR R0, R6, #0
                ADD R6, R6, #2
                STR R0, R5, #3
                LDR R5, R6, #0
                LDR R7, R6, #1
                ADD R6, R6, #2
                RET
                .END""",
    "sicxe": """
APPLY   START   0
        EXTDEF  apply
apply   LDT     #6
        SUBR    T,B
        STL     (B)+3
        LDA     (B)+9
        SUB     (B)+12
        STA     (B)+0
        JSUB    @(B)+6
        LDL     (B)+3
        LDB     #(B)+6
        RSUB
        END""",
}


@on_both
@pytest.mark.parametrize("level", [0, 2])
def test_c_calls_assembly_which_calls_c(machine, level):
    text = """int apply(int (*)(int), int, int); int square(int x) { return x * x; }
        int main(void) { printf("%d %d", apply(square, 3, 10), malloc(20000) != NULL); }"""
    assert output([c(text), APPLY[machine]], machine, optimise=level) == "49 1"


# Each has its own stack, among its data, and prints `report(5)` as a character.
MAIN = {
    "lc3": """.EXTERNAL report
                .ORIG x3000
                LD  R6, TOP
                LD  R0, FIVE
                ADD R6, R6, #-1
                STR R0, R6, #0
                LD  R1, CALLEE
                JSRR R1
                LDR R0, R6, #0
                OUT
                HALT
        FIVE    .FILL 5
        CALLEE  .FILL report
        TOP     .FILL STACK
                .BLKW 300
        STACK   .FILL 0
                .END""",
    "sicxe": """
PROG    START   0
        EXTREF  report
FIRST   +LDB    #STACK
        LDA     #5
        STA     (B)+0
        +JSUB   report
        WD      #1
HALT    J       HALT
        RESW    300
STACK   RESW    1
        END     FIRST""",
}


@on_both
def test_assembly_may_be_the_main_program(machine):
    text = """int sum(int n) { return n ? n + sum(n - 1) : 0; }
        int report(int n) { printf("%d", sum(n)); return malloc(100) ? '!' : '?'; }"""
    assert output([c(text), MAIN[machine]], machine) == "15!"


def test_nothing_of_c_lies_at_null_even_without_start_up_code():
    text = "int table[] = {33}, at = 51; int report(int n) { return report ? table[at - 51] : '?'; }"
    assert output([c(text), MAIN["sicxe"]], "sicxe") == "!"


@on_both
def test_shared_libraries_are_linked_or_opened(machine, tmp_path):
    files = {
        "block.c": """int count;
            int *block(int x) { int *p = malloc(3000); count++; p[0] = p ? x : 0; return p; }""",
        "linked.c": """int *block(int); extern int count;
            int main(void) { int *a = block(4), *b = calloc(1, 3000); printf("%d %d", *a + *b, count); }""",
        "opened.c": """int main(void) { int *b = malloc(3000);
            void *library = dlopen("./libblock.so", RTLD_NOW);
            int *(*block)(int) = dlsym(library, "block"); *b = 1; int *a = block(4);
            int explains = !dlsym(library, "none") && dlerror() && !dlerror();
            printf("%d %d %d", *a + *b, explains, dlclose(library)); }""",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(HEADERS + text)
    assert cli("cc", "-m", machine, "-shared", "block.c", "-o", "libblock.so", cwd=tmp_path).status == 0
    assert cli("run", "-m", machine, "linked.c", "libblock.so", cwd=tmp_path).out == "4 1"
    assert cli("run", "-m", machine, "opened.c", cwd=tmp_path).out == "5 1 0"


@on_both
def test_a_linked_program_runs_from_its_file(machine, tmp_path):
    text = 'int main(void) { int n = !malloc(9); while (getchar() != EOF) n++; puts("hi"); return n; }'
    (tmp_path / "main.c").write_text(HEADERS + text)
    assert cli("cc", "-m", machine, "main.c", "-o", "main.obj", cwd=tmp_path).status == 0
    result = cli("run", "main.obj", stdin="abc", cwd=tmp_path)
    assert (result.out, result.status) == ("hi\n", 3)


@pytest.mark.parametrize("settings", [{"dialect": "2"}, {"dialect": "3"}, {"boot": True}])
def test_c_runs_on_each_edition_of_the_lc3(settings):
    text = 'int main(void) { int n; scanf("%d", &n); printf("%d", n * n / 3); }'
    assert output(c(text), "lc3", stdin="12\n", **settings).startswith("48")


def test_c_is_not_run_with_sictools_floats():
    assert errors(c("int main(void) {}"), "sicxe", options={"floats": "ieee"})[0].code == "mixed-floats"


@on_both
def test_a_full_heap_leaves_stack_enough_to_say_so(machine):
    text = 'int main(void) { while (malloc(1000) || malloc(1)); printf("full after %d", 7); }'
    assert output(c(text), machine) == "full after 7"

"""C's variables, frames and heap blocks."""

import pytest
from support import random_c
from support.checking import assert_no_report, assert_one_report, check

HEADERS = "#include <setjmp.h>\n#include <stdlib.h>\n#include <string.h>\nvolatile int n = 4, sink;\n"

MISTAKES = {
    "global array": ("overrun", "int a[4], b;\nint main(void) {\na[n] = 1; // HURT\n}"),
    "local array, from a callee": (
        "overrun",
        """void fill(int *p) { for (int i = 0; i <= n; i++)
            p[i] = i; // HURT
        }
        int main(void) { int a[4], b[2] = {0}; fill(a); sink = a[1] + b[n - 4]; }""",
    ),
    "heap block, in the library": (
        "overrun",
        """int main(void) { char *p = malloc(n); // GUILTY
            strcpy(p, "four"); // HURT
        }""",
    ),
    "use after free": (
        "use-after-free",
        """int main(void) { int *p = malloc(n * sizeof *p); p[3] = 1;
            free(p); // GUILTY
            sink = p[3]; // HURT
        }""",
    ),
    "double free": (
        "use-after-free",
        "int main(void) { int *p = malloc(n);\nfree(p); // GUILTY\nfree(p); // HURT\n}",
    ),
    "use after free, of a large block": (
        "use-after-free",
        """int main(void) { int *p = malloc(100 * sizeof *p); p[99] = 1;
            free(p); // GUILTY
            sink = p[99]; // HURT
        }""",
    ),
    "use after realloc has moved it": (
        "use-after-free",
        """int main(void) { int *p = calloc(n, sizeof *p), *fence = malloc(n);
            int *q = realloc(p, 50 * sizeof *p); // GUILTY
            sink = q[3] + p[3]; // HURT
        }""",
    ),
    "unset heap": (
        "uninitialised",
        """int main(void) { int *p = malloc(n * sizeof *p);
            int x = p[1]; // GUILTY
            if (x) // HURT
                sink = 1;
        }""",
    ),
    "unset element": (
        "uninitialised",
        "int main(void) { int a[5]; a[n - 4] = 1;\nif (a[n]) // HURT\nsink = 1;\n}",
    ),
}

CORRECT = """
struct padded { char c; int x; unsigned low : 3, high : 3; };
jmp_buf back;
int table[3];
void leave(int depth) { int room[2]; room[n - 4] = depth; if (depth) leave(room[0] - 1); longjmp(back, 1); }
int main(void) {
    struct padded a, b;
    int local[3], *grown = malloc(sizeof(int)), *zeros = calloc(n, sizeof(int));
    a.c = 1, a.x = 2, a.low = 3;
    b = a;
    if (b.c + b.x + b.low != 6 || zeros[3]) sink = 1;
    grown[0] = 1;
    grown = realloc(grown, 40 * sizeof(int));
    grown[39] = grown[0];
    if (grown[39] != 1) sink = 1;
    free(grown), free(zeros), free(NULL);
    for (int *p = local + 3; p != local;) *--p = n;
    for (int i = 1; i < n; i++) table[i - 1] = local[i - 1];
    { int *end = local + n - 1; if (end > local) sink = end - local; }
    if (!setjmp(back)) leave(2);
    local[n - 2] = 0;
    return local[2];
}
"""


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_reported_in_the_users_line(name):
    code, text = MISTAKES[name]
    assert_one_report(code, HEADERS + text, name="test.c")


@pytest.mark.parametrize("machine", ["lc3", "sicxe"])
@pytest.mark.parametrize("name", ["local array, from a callee", "use after free", "unset heap"])
def test_the_small_machines_get_the_same_reports(name, machine):
    code, text = MISTAKES[name]
    assert_one_report(code, HEADERS + text, machine, name="test.c")


def test_native_code_remembers_more_blocks_than_its_log_holds():
    text = """int main(void) {
        int *first = malloc(40); // GUILTY
        for (int i = 0; i < 5000; i++) { int *p = malloc(8); p[1] = i; sink = p[1]; free(p); }
        free(first); // GUILTY
        return first[n]; // HURT
    }"""
    assert_one_report("use-after-free", HEADERS + text, name="test.c", max_steps=10**7)


@pytest.mark.parametrize("machine", ["lc3", "sicxe"])
def test_a_null_pointer_is_reported_where_it_does_not_fault(machine):
    text = "struct pair { int a, b; } *volatile p;\nint main(void) {\nsink = p->b; // HURT\n}"
    assert_one_report("bad-pointer", HEADERS + text, machine, name="test.c")


@pytest.mark.parametrize("machine", ["mips", "lc3", "sicxe"])
def test_an_unset_variable_is_named_and_the_librarys_own_calls_are_not(machine):
    text = '#include <stdio.h>\nint main(void) {\nint sum;\nsum += 2;\nprintf("%d", sum);\n}'
    [report] = check(text, machine, name="test.c")
    assert report.message == "`sum` is used before anything has set it"
    assert report.notes[-1] == "in printf\ncalled from main at test.c:5:1"


@pytest.mark.parametrize(("machine", "level"), [("mips", 0), ("mips", 2), ("lc3", 1), ("sicxe", 2)])
def test_correct_code_that_looks_suspicious_gets_no_report(machine, level):
    assert_no_report(HEADERS + CORRECT, machine, name="test.c", optimise=level)


@pytest.mark.parametrize(("seed", "machine", "level"), [(1, "mips", 2), (2, "lc3", 0), (3, "sicxe", 0)])
def test_a_random_program_gets_no_report(seed, machine, level):
    text = random_c.program(seed, functions=2, floats=False, long_long=False)
    assert_no_report(text, machine, name="test.c", optimise=level, max_steps=5000)

"""C's variables, frames and heap blocks."""

import pytest
from support import random_c
from support.checking import assert_no_report, assert_one_report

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


@pytest.mark.parametrize(("machine", "level"), [("mips", 0), ("mips", 2), ("lc3", 1), ("sicxe", 2)])
def test_correct_code_that_looks_suspicious_gets_no_report(machine, level):
    assert_no_report(HEADERS + CORRECT, machine, name="test.c", optimise=level)


@pytest.mark.parametrize(("seed", "machine", "level"), [(1, "mips", 2), (2, "lc3", 0), (3, "sicxe", 0)])
def test_a_random_program_gets_no_report(seed, machine, level):
    text = random_c.program(seed, functions=2, floats=False, long_long=False)
    assert_no_report(text, machine, name="test.c", optimise=level, max_steps=5000)

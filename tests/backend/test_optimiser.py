import pytest
from support.backend import assembly, optimised, run_assembly
from support.running import output

from stepdown import Source
from stepdown.compiler import flow

# The C, what its optimised IR must hold, and what it must not.
CHANGES = {
    "constants": (
        "int f(void) { int a = 6, b = a; if (b > 5) a *= 7; return a; }",
        ["return 42"],
        ["branch"],
    ),
    "dead code": ("int f(int x) { int y = 0; for (int i = 0; i < x; i++) y ^= i; return x; }", [], ["xor"]),
    "common subexpressions": (
        "int f(int a, int b) { return a * b - (a ? a * b : a * b); }",
        [],
        ["phi", "load"],
    ),
    "stored value": ("int f(int *p) { p[0] = 3; p[1] = 4; return p[0]; }", ["return 3"], ["load"]),
    "overwritten store": ("int g; void f(void) { g = 77; g = 2; }", ["store @g, 2"], ["77"]),
    "constant table": ("const int t[] = {4, 5}; int f(void) { return t[1]; }", ["return 5"], ["load"]),
    "known condition": ("int f(int x) { if (x < 3) return x >= 3 ? 77 : 1; return 2; }", [], ["77"]),
    "structure in registers": (
        "struct p { double x; char c; }; int f(void) { struct p a = {1, 9}, b = a; return b.c; }",
        ["return 9"],
        ["store", "copy_memory"],
    ),
    "inlining": (
        "static int sq(int x) { return x * x; } int f(void) { return sq(5); }",
        ["return 25"],
        ["@sq"],
    ),
    "tail recursion": ("int f(int a, int b) { return b ? f(b, a % b) : a; }", ["phi"], ["call"]),
    "accumulator": ("int f(int n) { return n < 2 ? 1 : n * f(n - 1); }", ["phi"], ["call"]),
    "pointer for index": (
        "int f(int *a) { int s = 0; for (int i = 0; i < 10; i++) s += a[i]; return s; }",
        ["add %0, 40", "ne"],
        ["mul", "shl", "slt"],
    ),
    "volatile": (
        "int f(volatile int *p) { *p = 1; *p = 2; return *p; }",
        ["store %0, 1", "volatile load"],
        [],
    ),
    "volatile structure": (
        "struct p { int a, b; }; void f(volatile struct p *p) { struct p c; do c = *p; while (!c.a); }",
        ["volatile load"],
        [],
    ),
    "possible alias": ("int f(int *p, char *q) { *p = 1; *q = 2; return *p; }", ["load"], []),
}


@pytest.mark.parametrize(("text", "present", "absent"), CHANGES.values(), ids=CHANGES)
def test_what_the_optimiser_does(text, present, absent):
    ir = optimised(text)
    assert [each for each in present if each not in ir] + [each for each in absent if each in ir] == [], ir


def loop_of(ir):
    [block] = [each for each in ir.split(":\n") if "phi" in each and "branch" in each]
    return block


def test_invariants_leave_a_rotated_loop_and_a_global_is_stored_after_it():
    ir = optimised("int g, k; void f(int a, int n) { while (n--) g = g * 3 + a * k; }")
    assert [line.split()[2] for line in loop_of(ir).splitlines() if " = " in line].count("mul") == 1
    assert "@" not in loop_of(ir) and "store @g" in ir


def test_a_division_that_may_not_happen_stays_in_its_loop():
    text = (
        "int printf(const char *, ...); int n = 3, b; int main() { int s = 0; while (n--) if (b) s += 8 / b;"
    )
    assert run_assembly(assembly(text + 'printf("%d", s); }', 2).source.text) == "0"


def test_level_one_keeps_every_call():
    text = "static int g(int n) { return n ? g(n - 1) : 0; } int f(void) { return g(3); }"
    assert optimised(text, level=1).count("call @g") == 2


# Each `check` is written so that a hasty optimiser would get another answer. Worked by hand.
TRAPS = {
    "swapped phis": (
        "int a = 1, b = 2; for (int i = 0; i < three; i++) { int t = a; a = b; b = t; } return a;",
        2,
    ),
    "lost copy": ("int i = 0, last; do last = i++; while (i < three); return last;", 2),
    "loop that never runs": ("int s = 0; for (int i = three; i < 1; i++) s++; return s;", 0),
    "step past the bound": ("int s = 0; for (int i = 0; i < three; i += 2) s++; return s;", 2),
    "bound far past the array": (
        "int a[] = {1, 2, 3, 4}, i, s = 0; for (i = 0; i < 0x40000000 + three - 2; i++) "
        "{ s += a[i]; if (s > 5) break; } return s;",
        6,
    ),
    "counter that wraps": ("int s = 0; for (unsigned char c = 250; c != three; c++) s++; return s;", 9),
    "structure read by a call": (
        "int s = 0; for (int i = 0; i < three; i++) { pair.b += i; s += second(pair); } return s;",
        4,
    ),
    "global behind a pointer": (
        "int *p = where; for (int i = 0; i < three; i++) { pair.b++; *p *= 2; } return pair.b;",
        14,
    ),
    "negative zero": ("double z = three > 5 ? 0.0 : -0.0; return 1 / z < 0;", 1),
    "not a number": ("double n = (three - 3) / 0.0; return (n < 1) + (n >= 1) * 2 + !(n == n) * 4;", 4),
    "punned float": ("union { float f; int i; } u; u.f = 1; return u.i >> 23;", 127),
    "jump into a loop": (
        "int n = three, s = 0; switch (n & 1) { case 0: do { s += 10; case 1: s++; } while (--n); } "
        "return s;",
        23,
    ),
    "narrowed twice": ("short s = (unsigned char)(short)(three * 100); return s;", 44),
}
AROUND = """
int printf(const char *, ...);
struct pair { int a, b; } pair;
int three = 3, *where = &pair.b;
int second(struct pair p) { int big[100]; big[p.a] = p.b; return big[0]; }
int check(void) { %s }
int main(void) { printf("%%d", check()); return 0; }
"""


@pytest.mark.parametrize(("body", "expected"), TRAPS.values(), ids=TRAPS)
def test_optimising_keeps_the_answer(body, expected):
    assert run_assembly(assembly(AROUND % body, 2).source.text) == str(expected)


def test_a_function_deeper_than_pythons_stack():
    chain = "".join(f"if (a == {n}) g(); else " for n in range(1100))
    text = f"void g(void); int f(int a) {{ {chain}; return a{' + a' * 1100}; }}"
    assert assembly(text, 1).source.text.count("jal") == 1100


def test_a_nest_of_more_loops_than_the_optimiser_counts():
    depth = flow.MAX_NEST + 3
    heads = "".join(f"for (int i{n} = 0; i{n} < three - 1; i{n}++) " for n in range(depth))
    body = f"int s = 0; if (!three) return 0; do {heads} s += second(pair) + i0; while (s < 2000); return s;"
    assert run_assembly(assembly(AROUND % body, 2).source.text) == str(2**depth)


def test_more_live_values_than_liveness_will_trace():
    count = 200
    variables = "".join(f"int v{n} = g + {n}; " for n in range(count))
    uses = "".join(f"if (g) g = v{n}; total += g; " for n in range(count))
    text = f"""#include <stdio.h>
        volatile int g = 1;
        int main(void) {{ int total = 0; {variables}{uses}printf("%d", total); }}"""
    assert output(Source("test.c", text), optimise=2) == str(sum(range(1, count + 1)))

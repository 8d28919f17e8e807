"""Code, frames and constants that lie beyond what an instruction's field can reach."""

import pytest
from support.running import errors, output

on_both = pytest.mark.parametrize("machine", ["lc3", "sicxe"])
at_both_levels = pytest.mark.parametrize("level", [0, 2])


def printed(text, machine, level):
    return output(f"#include <stdio.h>\n{text}", machine, name="test.c", optimise=level, engine="python")


@on_both
@at_both_levels
def test_a_long_loop_with_many_constants(machine, level):
    numbers = range(-6000, 0, 53)
    body = "".join(f"if (sum == {-each}) goto out; sum = (sum + {each}) & 0x3FFF;\n" for each in numbers)
    text = f"""int first(int x) {{ return x + 1; }} volatile int sum; int last(int);
        int main(void) {{ for (int i = 0; i < 3; i++) {{ if (i == 1) continue; {body} }}
            out: printf("%d", last(first(sum))); }}
        int last(int x) {{ return 2 * x; }}"""
    total = 0
    for each in [*numbers] * 2:
        if total == -each:
            break
        total = total + each & 0x3FFF
    assert printed(text, machine, level) == str(2 * (total + 1))


@on_both
@at_both_levels
def test_everything_works_beyond_a_large_array(machine, level):
    text = """#include <stdarg.h>
        struct big { int a[1500]; } one = {{[0] = 5, [1499] = 6}};
        long long far(struct big b, int i, int *p, char c, long long wide, ...) {
            int x[1500], y[1500]; va_list list; va_start(list, wide);
            x[i] = *p; y[i] = b.a[1499]; x[1499] = y[0] = va_arg(list, int); *p = (x - 1)[i + 1];
            int *q = &x[i]; i += c;
            return wide + *q + y[i - c] + x[1499] + y[0] + b.a[0] + i;
        }
        int main(void) { int n = 100; printf("%ld", (long)far(one, 700, &n, 2, 100000, 30)); }"""
    assert printed(text, machine, level) == str(100000 + 100 + 6 + 30 + 30 + 5 + 702)


@on_both
@at_both_levels
def test_many_locals_and_arguments(machine, level):
    names = [f"v{index}" for index in range(70)]
    text = f"""int f({", ".join(f"int {each}" for each in names)}) {{
            {"".join(f"volatile int w{each} = {each} + 1;" for each in names)}
            return {" + ".join(f"w{each} * {index % 3}" for index, each in enumerate(names))}; }}
        int main(void) {{ printf("%d", f({", ".join(map(str, range(70)))})); }}"""
    assert printed(text, machine, level) == str(sum((each + 1) * (each % 3) for each in range(70)))


@on_both
@at_both_levels
def test_a_subscript_may_start_far_outside_its_array(machine, level):
    far = 30000 if machine == "lc3" else 700000
    text = f"""int a[3] = {{4, 5, 6}}, i = {far + 1}, j = {1 - far};
        int main(void) {{ a[i - {far}] += a[j + {far + 1}]; int *p = a - {far}; printf("%d", p[i]); }}"""
    assert printed(text, machine, level) == "11"


@on_both
@at_both_levels
def test_a_wide_result_may_replace_the_arguments_that_it_comes_from(machine, level):
    text = """union wide { long long whole; int w[4]; };
        long long turn(int a, int b, int c, int d) { return (union wide){.w = {d, c, b, a}}.whole; }
        long long none(void) { return -2; }
        int main(void) { int before = 9; union wide u = {turn(1, 2, 3, 4)}; none();
            printf("%d%d%d%d %d %d", u.w[0], u.w[1], u.w[2], u.w[3], (int)none(), before); }"""
    assert printed(text, machine, min(level, 1)) == "4321 -2 9"


@pytest.mark.parametrize(
    ("machine", "text", "code"),
    [
        ("lc3", "int main(void) { int a[20000], b[20000]; return a[0] + b[0]; }", "frame-too-large"),
        ("lc3", "int a[30000], b[30000]; int main(void) { return a[0] + b[0]; }", "too-large"),
        ("lc3", "int a[30000], b[22600]; int main(void) { return a[0] + b[0]; }", "too-large"),
        ("sicxe", "int main(void) { int a[300000]; return a[0]; }", "frame-too-large"),
        ("sicxe", "int a[200000], b[200000]; int main(void) { return a[0] + b[0]; }", "too-large"),
        ("sicxe", "int a[330000]; int main(void) { return a[0]; }", "too-large"),
        ("sic", "int main(void) { return 0; }", "no-compiler"),
    ],
)
def test_what_a_machine_cannot_hold_is_refused(machine, text, code):
    assert errors(text, machine, name="test.c")[0].code == code

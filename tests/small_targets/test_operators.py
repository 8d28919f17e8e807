"""Every operator on the LC-3 and SIC/XE, against Python's. The programs print only what is wrong."""

import operator
import random
import struct

import pytest
from support.running import output

WIDTHS = {
    "lc3": {"char": 16, "short": 16, "int": 16, "long": 32, "long long": 64},
    "sicxe": {"char": 8, "short": 16, "int": 24, "long": 48, "long long": 96},
}
on_both = pytest.mark.parametrize("machine", WIDTHS)


def quotient(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": quotient, "%": lambda a, b: a - quotient(a, b) * b,
    "&": operator.and_, "|": operator.or_, "^": operator.xor, "<<": operator.lshift, ">>": operator.rshift,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
COMPARISONS = list(OPERATORS)[-6:]


def wrap(number, bits, is_signed):
    number %= 1 << bits
    return number - (is_signed and number >> bits - 1 << bits)


def edges(bits, is_signed):
    top, generator = 1 << bits - 1, random.Random(bits)
    numbers = [0, 1, -1, 7, -17, top - 1, top, top + 3, (1 << bits // 2) - 1, generator.getrandbits(bits)]
    return [wrap(each, bits, is_signed) for each in numbers]


def meaning(op, a, b, bits, is_signed):
    """A division by zero stands for 0, and a shift takes its count modulo the width."""
    if op in "/%" and b == 0:
        return 0
    return wrap(OPERATORS[op](a, b % (1 << bits) % bits if op in ("<<", ">>") else b), bits, is_signed)


def in_c(op, a, b, type, bits):
    if op in ("<<", ">>"):
        return f"{a} {op} (int)((unsigned {type}){b} % {bits})"
    return f"({b} ? {a} {op} {b} : 0)" if op in "/%" else f"{a} {op} {b}"


def run_checks(machine, declarations, checks, level):
    text = f'#include <stdio.h>\n{declarations}\nint main(void) {{ {checks} puts("done"); }}'
    assert output(text, machine, name="test.c", optimise=level, engine="python") == "done\n"


def table(name, numbers, bits):
    return f"T {name}[] = {{{', '.join(f'{each % (1 << bits)}ull' for each in numbers)}}};"


@on_both
@pytest.mark.parametrize("sign", ["signed", "unsigned"])
@pytest.mark.parametrize("type", ["int", "long", "long long"])
def test_operators_on_variables(machine, sign, type):
    bits, is_signed = WIDTHS[machine][type], sign == "signed"
    values = edges(bits, is_signed)[:: 1 if type == "int" else -1][: 10 if type == "int" else 7]
    expected = [meaning(op, a, b, bits, is_signed) for a in values for b in values for op in OPERATORS]
    tests = "".join(f'if (({in_c(op, "a", "b", type, bits)}) != *next++) puts("{op}");' for op in OPERATORS)
    tests += "".join(
        f'if (a {op} b ? !next[{i - 6}] : next[{i - 6}]) puts("if {op}");' for i, op in enumerate(COMPARISONS)
    )
    declarations = f"typedef {sign} {type} T; {table('v', values, bits)} {table('e', expected, bits)}"
    count = len(values)
    loop = f"for (int i = 0; i < {count}; i++) for (int j = 0; j < {count}; j++)"
    run_checks(machine, declarations, f"T *next = e; {loop} {{ T a = v[i], b = v[j]; {tests} }}", 0)


@on_both
@pytest.mark.parametrize("sign", ["signed", "unsigned"])
def test_operators_with_a_constant(machine, sign):
    bits, is_signed = WIDTHS[machine]["int"], sign == "signed"
    values = edges(bits, is_signed)
    cases = [(op, c, False) for op in OPERATORS for c in values[:8]]
    cases += [(op, c, True) for op in ("-", "<", "<=") for c in values[:8]]
    expected = [
        meaning(op, *((c, a) if is_first else (a, c)), bits, is_signed)
        for a in values
        for op, c, is_first in cases
    ]
    tests = ""
    for op, c, is_first in cases:
        operands = (f"(T){c}ll", "a") if is_first else ("a", f"(T){c}ll")
        value = in_c(op, *operands, "int", bits) if c or op not in "/%" else "0"
        value = f"({value} ? same(1) : 0)" if op in COMPARISONS and c % 2 else value  # a branch
        tests += f'check({value}, "{op} {c}");\n'
    declarations = f"""typedef {sign} T; {table("v", values, bits)} {table("e", expected, bits)} T *next = e;
        int same(int x) {{ return x; }}
        void check(T got, char *name) {{ if (got != *next++) puts(name); }}"""
    run_checks(machine, declarations, f"for (int i = 0; i < 10; i++) {{ T a = v[i]; {tests} }}", 0)


@on_both
@pytest.mark.parametrize("level", [0, 2])
def test_narrow_integers_keep_to_their_own_bytes(machine, level):
    checks = ""
    for type in ("signed char", "unsigned char", "signed short", "unsigned short"):
        bits = WIDTHS[machine][type.split()[1]]
        low, high = (wrap(each, bits, type[0] == "s") for each in (-300, 0x1FF7F))
        checks += f"""{{ volatile {type} a[3] = {{1, 2, 3}}; a[one] = minus; a[one + 1] = (int)big;
            if (a[0] != 1 || (long)a[1] != {low}l || (long)a[2] != {high}l) puts("{type}"); }}"""
    run_checks(machine, "int one = 1, minus = -300; long big = 0x1FF7F;", checks, level)


@pytest.mark.parametrize(("type", "letter"), [("float", "f"), ("double", "d")])
def test_the_lc3s_floats_are_ieee_to_the_last_bit(type, letter):
    def rounded(x):
        return struct.unpack(letter, struct.pack(letter, x))[0]

    tiny = 3e-42 if type == "float" else 7e-312
    pairs = [(1, 3), (0.1, -0.7), (123456.7, 1e-3), (tiny, 3), (-2.5, 2.5), (1e15, 1 - 2**-24), (7, 7.000001)]
    generator = random.Random(5)
    pairs += [(generator.uniform(-9, 9), generator.uniform(-9, 9)) for _ in range(8)]
    pairs = [(rounded(a), rounded(b)) for a, b in pairs]
    rows = [(a, b, a + b, a - b, a * b, a / b, float(a < b)) for a, b in pairs]
    numbers = ", ".join(rounded(each).hex() for row in rows for each in row)
    checks = f"""for ({type} *p = rows; p < rows + {7 * len(rows)}; p += 7) {{ {type} a = p[0], b = p[1];
        {type} got[] = {{a + b, a - b, a * b, a / b, a < b}};
        if (memcmp(got, p + 2, sizeof got)) puts("wrong"); }}"""
    run_checks("lc3", f"#include <string.h>\n{type} rows[] = {{{numbers}}};", checks, 2)


@pytest.mark.parametrize("level", [0, 2])
def test_sicxe_floats_have_the_books_format(level):
    checks = """union { double real; unsigned char bytes[6]; } u = {a};
        if (u.bytes[0] != 0x40 || u.bytes[1] != 0x1C || u.bytes[2]) puts("format");
        if (a + b != -0.75 || a - b != 3.75 || a * b != -3.375 || b / a != -1.5 || -a != -1.5) puts("sums");
        if (!(b < a) || a <= b || !(a >= a) || a > a || (a == b) + (a != b) != 1) puts("order");
        if ((int)b != -2 || (unsigned)(a * 1e7) != 15000000 || (long)(b * 1e9) != -2250000000) puts("fix");
        if (big + a != 16777216.5) puts("float");"""
    run_checks("sicxe", "double a = 1.5; float b = -2.25; unsigned big = -1;", checks, level)

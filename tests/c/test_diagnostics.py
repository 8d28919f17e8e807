"""Each case marks with @ the place that its one diagnostic must point at."""

import random
import re

import pytest
from support.c import WORDS_16, diagnostics
from support.running import ROOT

from stepdown.source.render import render

PRELUDE = """#include <stdio.h>
struct point { int x, y; unsigned flag : 1; }; struct opaque;
int i, a[3], *p, two(int, int); const int k = 1; double d; char c; struct point s, *sp; void nothing(void);
"""

# Statements, the code of the error, and words of its message or help.
ERRORS = [
    ("i = 1@\n i = 2;", "missing-semicolon", "`;`"),
    ("i = (1 + 2@;", "syntax", "expected `)`"),
    ("i = @;", "syntax", "an expression"),
    ("if (i); i++; @else i--;", "syntax", "has no `if`"),
    ("whlie (i) @{}", "syntax", "`while`"),
    ("} void g(void) { i++;\nvoid h(void)\n@{", "syntax", "lacks a `}`"),
    ("a = @{1, 2};", "syntax", "only initialise"),
    ("int @for;", "syntax", "keyword"),
    ("struct t { int m;@; };", "syntax", "extra `;`"),
    ("@point q;", "unknown-type", "`struct point`"),
    ("@bool b;", "unknown-type", "<stdbool.h>"),
    ('@prinft("");', "undeclared", "`printf`"),
    ("@assert(i);", "undeclared", "<assert.h>"),
    ("@g(0); } typedef int T; void g(T n) {", "undeclared", "comes later"),
    ("switch (i) { case 1 ... 5: @case 5: ; }", "duplicate-case", "for 5"),
    ("switch (i) { case @5 ... 1: ; }", "bad-range", "from 5 up to 1"),
    ("int b[2] = {@[0 ... 2] = 1};", "bad-initializer", "no element 2"),
    ("int b[2] = {[0 ... 1] = @i++};", "unsupported", "cannot call or change"),
    ("static char b[] = {@[0 ... 1 << 20] = 1};", "too-large", "100,000"),
    ("} struct point g(void) { @return;", "bad-return", "`struct point`"),
    ("@x = 1; x = 2;", "undeclared", "`x`"),
    ('puts(@"abc);', "unterminated-literal", "never closed"),
    ("i = 1 @` 2;", "stray-character", "grave accent"),
    ("i = @09;", "bad-number", "octal"),
    ("i = @2x;", "bad-number", "`*`"),
    ("i = @99999999999999999999;", "number-too-large", "no integer type"),
    ("c = @'';", "bad-character", "no character"),
    ("c = @'hello';", "bad-character", "double quotes"),
    ('puts(@"\\q");', "bad-escape", "`\\q`"),
    ("@two(1);", "argument-count", "takes 2 arguments, but this call gives 1"),
    ("two(1, @p);", "type-mismatch", "parameter 2 of `two`"),
    ("p = @i;", "type-mismatch", "`&`"),
    ("p = @&d;", "type-mismatch", "`double *`"),
    ('c = @"a";', "type-mismatch", "single quotes"),
    ("i = @nothing();", "type-mismatch", "no value"),
    ("i = @i ? p : d;", "type-mismatch", "`?:`"),
    ("@a = p;", "not-assignable", "array"),
    ("@k++;", "not-assignable", "`const`"),
    ("@i + 1 = 2;", "not-assignable", "not a place"),
    ("@(int)i = 2;", "not-assignable", "not a place"),
    ("struct { const int m[1]; } u, v; @u = v;", "not-assignable", "`const` member"),
    ("i = @d % 2;", "bad-operand", "fmod"),
    ("i = @s == s;", "bad-operand", "member by member"),
    ("i = @p + p;", "bad-operand", "`+`"),
    ("i = @p < 0;", "bad-operand", "`<`"),
    ("while (@s) {}", "bad-operand", "neither true nor false"),
    ("struct t { int m; } u; u = @(struct t)s;", "bad-cast", "cannot cast"),
    ("struct t { int n, m[]; } u = {1, @{2}};", "bad-initializer", "static variable"),
    ("static struct t { int n, m[]; } u[1] = {{1, @{2}}};", "bad-initializer", "static variable"),
    ("struct @t {} u;", "empty-structure", "at least one member"),
    ("struct t { int m; } u, v; u = @(struct t)v;", "bad-cast", "cannot cast"),
    ("d = @(double)p;", "bad-cast", "cannot cast"),
    ("sp.@x = 1;", "bad-member", "`->`"),
    ("s->@x = 1;", "bad-member", "`.`"),
    ("s.@flog = 1;", "bad-member", "`flag`"),
    ("@*i = 1;", "not-a-pointer", "`int`"),
    ("@i[0] = 1;", "not-an-array", "`int`"),
    ("a[@d] = 1;", "not-an-integer", "index"),
    ("@i(2);", "not-a-function", "cannot be called"),
    ("p = @&s.flag;", "no-address", "bit-field"),
    ("register int r; p = @&r;", "no-address", "`register`"),
    ("struct opaque @o;", "incomplete-type", "size is not known"),
    ("struct node { struct node @next; };", "incomplete-type", "cannot contain itself"),
    ("int j; int @j;", "redeclared", "already declared"),
    ("struct t { int m; struct @{ int m; }; };", "redeclared", "`m`"),
    ("extern double @i;", "conflicting-types", "`double`"),
    ("union @point *u;", "wrong-tag", "`struct point`"),
    ("@long char l;", "bad-type", "not a type"),
    ("int b[@-1];", "bad-array-length", "-1"),
    ("struct t { int m : @33; };", "bad-bit-field", "1 to 32"),
    ("int b[2] = {1, 2, @3};", "bad-initializer", "more values"),
    ('char b[2] = @"abc";', "bad-initializer", "do not fit"),
    ("int b[2] = {@[2] = 1};", "bad-initializer", "no element 2"),
    ("int b[i] = @{0};", "bad-initializer", "variable-length"),
    ("static int j = @i;", "not-constant", "constant"),
    ("int j; static int *q = @&j;", "not-constant", "constant"),
    ("switch (i) { case @k: ; }", "not-constant", "`#define`"),
    ("switch (i) { case 1: @case 2 - 1: ; }", "duplicate-case", "for 1"),
    ("@break;", "misplaced", "loop"),
    ("switch (i) { default: @continue; }", "misplaced", "loop"),
    ("@goto dome; done: ;", "undefined-label", "`done`"),
    ("@goto in; int b[i]; in: ;", "bad-jump", "`b`"),
    ("return @1;", "bad-return", "`void`"),
    ('_Static_assert(@sizeof(int) == 2, "narrow");', "static-assertion", "narrow"),
    ("i = @_Generic(d, int: 1);", "bad-generic", "no choices"),
    ("@_Complex double z;", "unsupported", "complex"),
    ("int j __attribute__((@cleanup(f)));", "unsupported", "`cleanup`"),
    ("\n#@incldue <stdio.h>\n", "unknown-directive", "`include`"),
    ("\n#include @<studio.h>\n", "include-missing", "`stdio.h`"),
    ("\n#include @<iostream>\n", "include-missing", "C++"),
    ("} void g(int b[2][@*]) {", "bad-array-length", "prototype"),
    ("int (*b)[@*];", "bad-array-length", "prototype"),
    ("\n#@ifdef X\n", "unterminated-if", "#endif"),
    ("\n#define F(x) x\n@F(1, 2);", "bad-macro-call", "takes 1"),
    ("\n#define N 3@;\nint b[N];", "syntax", "does not end with `;`"),
    ("\n#pragma @pack(3)\n", "bad-pragma", "power of two"),
    ("@/* open", "unterminated-comment", "`*/`"),
    ("i = " + "(" * 255 + "@(1" + ")" * 256 + ";", "too-deep", "256"),
]

WARNINGS = [
    ("if (@i = 1) {}", "assignment-in-condition", "`==`"),
    ("if (i)@; i++;", "empty-body", "whole body"),
    ("for (i = 0; i < 3; i++)@; { a[i] = 0; }", "empty-body", "whole body"),
    ("@i == 1;", "no-effect", "`=`"),
    ("@nothing;", "no-effect", "not called"),
    ("@*p++;", "no-effect", "(*p)++"),
    ("i = @0 < i < 9;", "chained-comparison", "`&&`"),
    ("i = @i & 1 == 0;", "precedence", "before `&`"),
    ('char *t = 0; i = @t == "yes";', "string-comparison", "strcmp"),
    ("a[@3] = 0;", "array-bounds", "0 to 2"),
    ("i = @i / 0;", "undefined-result", "zero"),
    ("i = @i << 32;", "undefined-result", "by 32"),
    ("i = @2147483647 + 1;", "overflow", "-2147483648"),
    ("c = @300;", "overflow", "44"),
    ("unsigned *u = @&i;", "pointer-sign", "`unsigned int *`"),
    ('unsigned char *u = @"abc";', "pointer-sign", "`char *`"),
    ("enum { A } e; p = @&e;", "pointer-sign", "`int *`"),
    ("p = @&a;", "pointer-type", "remove the `&`"),
    ("void **v = @&p;", "pointer-type", "`int **`"),
    ("const int **v = @&p;", "pointer-type", "`int **`"),
    ("int (*g)(void *, void *) = @two;", "pointer-type", "`int (*)(int, int)`"),
    ("struct opaque *o = @sp;", "pointer-type", "missing its tag"),
    ("struct opaque *o = 0; i = @o == sp;", "pointer-type", "not defined"),
    ("c = @NULL;", "null-as-number", "`'\\0'`"),
    ("i = @c != NULL;", "null-as-number", "not a pointer"),
    ("p = @malloc(1); p = malloc(2);", "implicit-declaration", "<stdlib.h>"),
    ("@g(1); } void g(double x) {", "implicit-declaration", "on line 4"),
    ("} void g(@n) {", "implicit-int", "`n`"),
    ("} @g(n, t) int n; char *t; { return n;", "implicit-int", "`g`"),
    ("@i ? nothing() : 1;", "void-choice", "only one"),
    ("signed char t, *u = &t; unsigned char *v = @u;", "pointer-sign", "`signed char *`"),
    ('printf(@"%ls", L"a");', "format", "`%ls`"),
    ("return @0;", "ignored-return", "`void`"),
    ("} int g(void) { @return;", "missing-return", "returns 0"),
    ("p = @&k;", "discarded-const", "`const`"),
    ("int sum; @sum += 1;", "uninitialized", "`sum`"),
    ('printf("%d", @d);', "format", "`%f`"),
    ('printf("%s", @i);', "format", "`%d`"),
    ('printf("%d", @1LL);', "format", "`%lld`"),
    ('printf(@"%d %d", i);', "format", "no argument"),
    ('printf("%d", i, @i);', "format", "no conversion"),
    ('printf(@"100%");', "format", "`%%`"),
    ('scanf("%d", @i);', "format", "`&`"),
    ('scanf("%f", @&d);', "format", "`%lf`"),
    ("} int g(int n) { if (n) return 1; @", "missing-return", "`g`"),
    ("} int *g(void) { int n[2]; return @n;", "dangling-pointer", "`n`"),
    ("} int g(int b[9]) { return sizeof @b;", "sizeof-parameter", "pointer"),
]

INNOCENT = [
    "while ((i = two(1, 2))) {}",
    "while (two(1, 2));",
    "switch (i) { case 1: int j = 1; i = j; default: }",
    "p = &a[3]; c = 0xFF; unsigned u = -1; i = u;",
    "i = 0 ? 1 / 0 : sizeof(a[7]);",
    'int j; scanf("%d %*d %[^]%]", &j, &c); i = j;',
    'printf("%*.*f %lu %c %p %%", 1, 2, 1.5f, sizeof i, c, p);',
    "} int g(int n) { for (;;) if (n) return 1;",
    "} _Noreturn void stop(void); int g(void) { stop();",
    "} int getline(char text[], int limit) { return 0;",
    "typedef int T; { T T = 1; i = T; } goto T; T: ;",
]


def place_of_mark(text):
    before = text[: text.index("@")]
    return f"test.c:{before.count(chr(10)) + 1}:{len(before.rpartition(chr(10))[2]) + 1}"


@pytest.mark.parametrize(
    ("severity", "statements", "code", "words"),
    [*(("error", *each) for each in ERRORS), *(("warning", *each) for each in WARNINGS)],
    ids=lambda value: value[:30],
)
def test_mistake_is_named_and_placed(severity, statements, code, words):
    text = f"{PRELUDE}void f(void) {{ {statements}}}\n"
    (found,) = diagnostics(text.replace("@", ""))
    assert (found.severity, found.code, str(found.span)) == (severity, code, place_of_mark(text))
    assert words in f"{found.message} {found.help}"


@pytest.mark.parametrize("statements", INNOCENT)
def test_sound_code_draws_no_warning(statements):
    assert diagnostics(f"{PRELUDE}void f(void) {{ {statements}}}\n") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("int n = @40000;", "becomes -25536"),
        ("long n = @300 * 300;", "16 bits"),
        ("@long long n;", "has no `long long`"),
        ("char text[@40000];", "largest object"),
        ("#include <stdint.h>\n@uint8_t n;", "uint_least8_t"),
        ('#include <stdio.h>\nvoid f(long n) { printf("%d", @n); }', "`%ld`"),
        ("int f(void)@\nint g(void) { return 0; }", "expected `;`"),
        ("int f(void) { return @n; }\nint n;", "on line 2"),
        ("static int f(void);\nint g(void) { return @f(); }", "never defines"),
        ("int n = 1; int @n = 2;", "already defined"),
        ("int n; static int @n;", "`static`"),
        ("const int n = 2; int a[@n];", "`#define`"),
    ],
)
def test_whole_files_on_a_16_bit_target(text, words):
    (found,) = diagnostics(text.replace("@", ""), WORDS_16)
    assert str(found.span) == place_of_mark(text)
    assert words in f"{found.message} {found.help}"


def test_one_run_reports_each_independent_mistake():
    found = diagnostics("void f(void) {\n int n = x\n n.m = 1;\n if (y) z();\n}")
    assert [each.span.line for each in found] == [2, 2, 3, 4, 4]


def test_a_missing_brace_is_traced_by_indentation():
    (found,) = diagnostics("void f(int n)\n{\n    if (n) {\n        n++;\n}\n")
    assert [label.span.line for label in found.labels] == [5, 3]


@pytest.mark.parametrize(
    "text",
    [
        "int n = " + "!" * 30_000 + "1;",
        "typedef int T0;" + "".join(f"typedef T{n} (*T{n + 1})(T{n}, T{n});" for n in range(40)) + "T40 x;",
    ],
    ids=["operators", "types"],
)
def test_depth_past_the_limit_is_refused(text):
    assert "too-deep" in [each.code for each in diagnostics(text)]


# Each limit in docs/c.md that is quick to reach, and a file of that size.
LIMITS = {
    "macros": (256, lambda n: "".join(f"#define A{i} A{i + 1}\n" for i in range(n)) + "int A0;"),
    "brackets": (256, lambda n: f"int n = {'(' * n}1{')' * n};"),
    "type": (1000, lambda n: f"extern int {'*' * (n - 1)}p;"),
    "number": (2000, lambda n: f"double d = 0.{'1' * (n - 2)};"),
}


@pytest.mark.parametrize(("limit", "text"), LIMITS.values(), ids=LIMITS)
def test_a_limit_from_both_sides(limit, text):
    assert diagnostics(text(limit)) == []
    assert f"limit of {limit}" in diagnostics(text(limit + 1))[0].message.replace(",", "")


def test_long_chains_are_within_the_limit():
    chain = " else ".join(f"if (n == {n}) n++;" for n in range(600))
    assert diagnostics(f"int f(int n) {{ {chain} return {'+'.join('n' * 1500)}; }}") == []


def test_damaged_programs_get_a_diagnostic_or_valid_ir():
    chance = random.Random(5)
    text = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "benchmarks/workloads/c/sort.c").read_text())
    tokens, refused = re.findall(r'\n|"[^"]*"|#.*|\w+|[-+<>=!&|]+|\S', text), 0
    for _ in range(60):
        damaged, at = tokens[:], chance.randrange(len(tokens))
        damaged[at : at + chance.randrange(2)] = chance.sample(tokens, chance.randrange(2))
        found = diagnostics(" ".join(damaged))
        assert all("test.c:" in render(each) for each in found)
        refused += bool(found)
    assert refused > 20

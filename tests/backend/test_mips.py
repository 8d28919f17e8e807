import pytest
from support.backend import assembly, gcc_assembly, instructions, needs_gcc, run_assembly

from stepdown.machines.mips.codegen import MipsTarget
from stepdown.source.diagnostics import BuildError

PRINTF = "int printf(const char *, ...);\n"


def test_a_leaf_procedure_needs_no_frame():
    assert instructions("int leaf(int g, int h, int i, int j) { return (g + h) - (i + j); }") == [
        "addu $t0, $a0, $a1",
        "addu $t1, $a2, $a3",
        "subu $v0, $t0, $t1",
        "jr $ra",
    ]


FACTORIAL = """\
int fact(int n)
{
    if (n < 1)
        return 1;
    return n * fact(n - 1);
}
"""


def test_each_line_of_c_stands_above_its_code_and_slots_are_named():
    source = assembly(FACTORIAL).source
    quoted = None
    for line, origin in zip(source.lines, source.origins, strict=False):
        if line.strip().startswith("#") and ":" in line:
            number, _, text = line.strip("# ").partition(": ")
            quoted = int(number)
            assert text == FACTORIAL.splitlines()[quoted - 1].strip()
        elif origin:
            assert origin.line == quoted
    assert "sw $a0, 16($sp) # n" in [" ".join(each.split()) for each in source.lines]


def test_the_debugger_is_told_where_things_are():
    debug = assembly(FACTORIAL + "int total; int next(int x) { static int calls; return x + calls++; }").debug
    fact, leaf = debug.procedures
    # 16 bytes for outgoing arguments, then n and $ra.
    assert (fact.frame_size, fact.saved, fact.variables[0].offset) == (24, (("$ra", -4),), -8)
    assert (leaf.frame_size, leaf.variables[0].register) == (0, "$a0")
    assert {each.name for each in debug.variables} == {"total", "calls"}


def test_an_early_return_comes_before_the_prologue():
    code = instructions("void g(int); void f(int n) { if (n) { g(n); g(n); } }", 2)
    assert code[0].startswith("beq $a0, $zero")


def test_delay_slots_are_filled():
    assert "nop" not in instructions(
        "int f(int *a) { int s = 0; for (int i = 0; i < 9; i++) s += a[i]; return s * 2; }", 2
    )


def test_dense_cases_use_a_table_and_sparse_ones_a_search():
    def switch(step):
        cases = "".join(f"case {n * step}: return {n * n};" for n in range(16))
        return instructions(f"int f(int x) {{ switch (x) {{ {cases} }} return -1; }}")

    assert sum(each.startswith("b") for each in switch(1)) == 1
    assert sum(each.startswith("slti") for each in switch(100)) == 7


@pytest.mark.parametrize("pic", [False, True])
@pytest.mark.parametrize("level", [0, 2])
def test_offsets_beyond_sixteen_bits(level, pic):
    text = """int far[20000];
    int sum(int *p, int a, int b, int c, int d) { return *p + d; }
    int main(void) { int a[20000], b[20000]; a[19999] = 1; b[19999] = 20; far[19999] = 300;
        printf("%d", sum(&a[19999], 0, 0, 0, b[19999]) + sum(&far[19999], 0, 0, 0, 4000)); }"""
    assert run_assembly(assembly(PRINTF + text, level, MipsTarget(pic)).source.text) == "4321"


@pytest.mark.parametrize("pic", [False, True])
def test_far_branches_go_by_a_jump(monkeypatch, pic):
    monkeypatch.setattr("stepdown.machines.mips.codegen.target.BRANCH_REACH", 2)
    text = 'int main(void) { for (double d = 0; d < 4; d++) if ((int)d & 1) printf("%d", (int)d); }'
    for level in 0, 2:
        assert run_assembly(assembly(PRINTF + text, level, MipsTarget(pic)).source.text) == "13"


@pytest.mark.parametrize("level", [0, 2])
def test_variable_length_arrays_leave_room_for_calls(level):
    text = """int main(void) { for (int n = 1; n < 4; n++) { char a[n]; a[0] = n;
        printf("%d%d%d%d%d", 0, 0, 0, 9, 9); printf("%d ", a[0]); } }"""
    assert run_assembly(assembly(PRINTF + text, level).source.text) == "000991 000992 000993 "


def test_a_frame_too_large_is_refused():
    with pytest.raises(BuildError, match="local variables of `f` do not fit"):
        assembly("void g(char *); void f(void) { char a[1 << 30], b[1 << 30]; g(a); g(b); }")


# One letter for each parameter; those after a dot are variable. The result has the first one's type.
SIGNATURES = [
    "iiiiii",
    "csl",
    "lil",
    "dd",
    "fff",
    "fd",
    "id",
    "dif",
    "iiid",
    "iiif",
    "Ti",
    "iM",
    "iiiM",
    "iD",
    "iBi",
    "Bd",
]
SIGNATURES += ["i.dil", "d.id", "iiiii.ld", "i.TM", "M.d"]
TYPES = {"c": "signed char", "s": "short", "i": "int", "l": "long long", "f": "float", "d": "double"}
MEMBERS = {"T": ("char", 3), "M": ("short", 6), "D": ("double", 2), "B": ("int", 30)}


def both_sides():
    """Each callee prints its arguments and returns the first. The nth argument is -n throughout."""
    names = TYPES | {letter: f"struct {letter}" for letter in MEMBERS}
    shared = [
        PRINTF,
        "#include <stdarg.h>\n",
        *(f"struct {k} {{ {t} m[{n}]; }};" for k, (t, n) in MEMBERS.items()),
    ]
    callees, calls, expected = [], [], ""

    def show(letter, value):
        parts = (
            [f"{value}.m[0]", f"{value}.m[{MEMBERS[letter][1] - 1}]"] if letter in MEMBERS else [value] * 2
        )
        return f'printf("%d ", (int)({parts[0]} + {parts[1]}) / 2);'

    def make(letter, n):
        return (
            f"({names[letter]}){{{{{f'-{n},' * MEMBERS[letter][1]}}}}}"
            if letter in MEMBERS
            else f"({names[letter]})-{n}"
        )

    for number, signature in enumerate(SIGNATURES):
        named, dot, rest = signature.partition(".")
        parameters = [f"{names[each]} p{index}" for index, each in enumerate(named)] + ["..."] * len(dot)
        head = f"{names[named[0]]} f{number}({', '.join(parameters)})"
        body = [show(each, f"p{index}") for index, each in enumerate(named)]
        body += [f"va_list list; va_start(list, p{len(named) - 1});"] * len(dot)
        body += [f"{{ {names[each]} v = va_arg(list, {names[each]}); {show(each, 'v')} }}" for each in rest]
        shared.append(f"{head};")
        callees.append(f"{head} {{ {' '.join(body)} return p0; }}")
        arguments = [make(each, n) for n, each in enumerate(named + rest, 1)]
        calls.append(f"{{ {names[named[0]]} r = f{number}({', '.join(arguments)}); {show(named[0], 'r')} }}")
        expected += "".join(f"-{n} " for n in [*range(1, len(arguments) + 1), 1])
    return "\n".join(shared + callees), "\n".join([*shared, "int main(void) {", *calls, "}"]), expected


@needs_gcc
@pytest.mark.parametrize(("level", "pic"), [(0, False), (2, False), (2, True)])
def test_we_and_gcc_call_each_other(level, pic):
    callees, callers, expected = both_sides()
    for ours, theirs in (callees, callers), (callers, callees):
        gcc = gcc_assembly(theirs, "-O1", "-fPIC" if pic else "-fno-pic")
        assert run_assembly(assembly(ours, level, MipsTarget(pic)).source.text, gcc) == expected

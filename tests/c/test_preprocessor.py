import pytest
from support.c import diagnostics, preprocessed, spaced

from stepdown.source.diagnostics import BuildError
from stepdown.source.files import includer

# Worked by hand from C99 6.10.
EXPANSIONS = [
    ("#define N -1\n-N", "- -1"),
    ("#define P +\nP+ +P", "+ + + +"),
    ("#define A A B\n#define B A\nA", "A A"),
    ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g"),
    ("#define f(x) [x]\nf f\n(1) f(f(2))", "f [1] [[2]]"),
    ("#define f (x) x\nf", "(x) x"),
    ('#define s(x) #x\ns( a  + "b\\n" \'"\' )', r'''"a + \"b\\n\" '\"'"'''),
    ("#define s(x) #x\n#define t(x) s(x)\n#define N 4\ns(N) t(N) s()", '"N" "4" ""'),
    ("#define c(a,b,d) a##b##d\nc(1,2,3) c(,4,5) c(6,,7) c(8,9,) c(,,) c(,,x)", "123 45 67 89 x"),
    ("#define c(a,b) a##b\n#define xy 1\n#define x 2\nc(x,y)", "1"),
    ("#define c(a,b,d) q a##b##d\nc(,,z)", "q z"),
    ("#define H # ## #\n#define s(a) #a\n#define t(a) s(a)\nt(x H y)", '"x ## y"'),
    ("#define v(a,...) a:__VA_ARGS__:#__VA_ARGS__\nv(1,2,(3,4))", '1:2,(3,4):"2,(3,4)"'),
    ("#define v(a,...) f(a, ## __VA_ARGS__)\nv(1) v(1,2)", "f(1) f(1,2)"),
    ("#define e() 1\ne() e( )", "1 1"),
    ("#define L __LINE__\n\nL __FILE__", '3 "test.c"'),
    ('#line 70 "other.c"\n__LINE__ __FILE__', '70 "other.c"'),
    ("#def\\\nine X 1\\  \n2\nX", "12"),
    ("#define X 1 /* one\ntwo */ + 2 // three\nX", "1 + 2"),
    ("%:define X <:1:>\nX", "[1]"),
    ("#if 0\ndon't\n#bad\n#if 1\na\n#else\nb\n#endif\n#elif 1\nc\n#elif 1/0\nd\n#else\ne\n#endif", "c"),
    ('#define X 1\n#pragma push_macro("X")\n#undef X\nX\n#pragma pop_macro("X")\nX', "X 1"),
    ('_Pragma("unknown") a', "a"),
    ("#define H <limits.h>\n#include H\nCHAR_BIT", "8"),
    ("f(“hi”, ‘x’,\u00a01 – 2)", "f(\"hi\", 'x', 1 - 2)"),
]


@pytest.mark.parametrize(("text", "tokens"), EXPANSIONS)
def test_expansion(text, tokens):
    assert preprocessed(text) == spaced(tokens)


CONDITIONS = [
    "-1 < 0 && !(-1 < 0u)",
    "1 + 2 * 3 == 7 && (1 << 40) > 0",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "defined __STDC__ && !defined(NOTHING) && !NOTHING",
    "1 || 1 / 0",
    "(0 ? 1 / 0 : -1) < 0 && (1 ? -1 : 0u) > 0",
    "'A' == 65 && '\\377' < 0",
    "~0u == 0xFFFFFFFFFFFFFFFF",
]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_condition_holds(condition):
    assert preprocessed(f"#if {condition}\nyes\n#else\nno\n#endif") == "yes"


def test_the_programs_macros_leave_standard_headers_alone():
    assert diagnostics("#define size 10\n#include <stdlib.h>\nvoid *f(void) { return malloc(size); }") == []


def test_command_line_macros_apply_in_order():
    assert (
        preprocessed("A B f(3)", defines=(("A", "1"), ("B", "2"), ("B", None), ("f(x)", "x+x")))
        == "1 B 3 + 3"
    )


def test_quotes_look_beside_the_file_then_in_folders(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "a.h").write_text("#pragma once\nbeside")
    (tmp_path / "inc" / "a.h").write_text('folder\n#include "b.h"')
    (tmp_path / "inc" / "b.h").write_bytes("nested\r\n".encode("utf-16"))
    text = '#include "a.h"\n#include "./a.h"\n#include <a.h>'
    found = preprocessed(text, str(tmp_path / "main.c"), include_folders=(str(tmp_path / "inc"),))
    assert found == "beside folder nested"


@pytest.mark.parametrize("form", ['"../private.h"', '"{}/private.h"', "<../private.h>", "<{}/private.h>"])
def test_a_confined_program_cannot_include_from_outside(tmp_path, form):
    (tmp_path / "work").mkdir()
    (tmp_path / "private.h").write_text("private")
    name, confined = str(tmp_path / "work" / "main.c"), includer([str(tmp_path / "work")])
    with pytest.raises(BuildError, match=r"outside|cannot find"):
        preprocessed(f"#include {form.format(tmp_path)}", name, include=confined)
    assert "size_t" in preprocessed('#include "stddef.h"', name, include=confined)


def test_a_header_that_includes_itself_is_stopped(tmp_path):
    (tmp_path / "a.h").write_text('#include "a.h"')
    with pytest.raises(BuildError, match="nested deeper"):
        preprocessed('#include "a.h"', str(tmp_path / "main.c"))


def test_line_ends_are_not_tokens(monkeypatch):
    monkeypatch.setattr("stepdown.compiler.frontend.tokens.MAX_TOKENS", 3000)
    assert diagnostics("int\n\nn\n\n;\n\n" * 1000) == []
    assert diagnostics("int n;" * 1000 + ";")[-1].code == "too-many-tokens"


def test_runaway_expansion_is_stopped(monkeypatch):
    monkeypatch.setattr("stepdown.compiler.frontend.macros.MAX_TOKENS", 10_000)
    text = "".join(f"#define A{n} A{n + 1} A{n + 1}\n" for n in range(40)) + "A0"
    assert diagnostics(text)[-1].code == "too-many-tokens"


def test_an_error_in_a_macro_points_at_its_body_and_its_call():
    (problem,) = diagnostics("#define TWICE(x) x * two\nint f(void) { return TWICE(3); }")
    assert (str(problem.span), str(problem.span.call)) == ("test.c:1:22", "test.c:2:22")


def test_columns_survive_continued_lines_and_expansion():
    (problem,) = diagnostics("#define LONG_NAME 1\nint x = \\\n  LONG_NAME + nothing;")
    assert str(problem.span) == "test.c:3:15"

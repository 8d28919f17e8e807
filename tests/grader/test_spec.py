"""Reading a spec: its mistakes, what tests inherit, and answers from a reference solution."""

import pickle
import re

import pytest
from support.grading import lines, spec_of, work
from support.running import ROOT

import stepdown
from stepdown.grader.reading import _Reader
from stepdown.source.toml import read_toml

# One line of a test, the text that the message points at, and some of its words.
MISTAKES = [
    ('stdot = "1"', "stdot", "did you mean `stdout`?"),
    ("stdout = 42", "42", "must be text in quotes"),
    ("points = -1", "-1", "between 0 and"),
    ("points = nan", "nan", "between 0 and"),
    ('set."$a9" = 1', '"$a9"', "there is no register `$a9`"),
    ("set.a0 = 0x100000000", "0x100000000", "must be between"),
    ("set.x = { bytes = [256] }", "256", "between -128 and 255"),
    ("set.x = { byte = [1] }", "byte", "did you mean `bytes`?"),
    ("data.a0 = [1]", "a0", "cannot name data"),
    ("returns = 1", "returns", "needs `call`"),
    ('arguments = ["x"]', "arguments", "`args`"),
    ('calls = [{ routine = "f", arguments = [1.5] }]', "[1.5]", "$f12"),
    ('forbid = ["mull"]', '"mull"', "did you mean `mul"),
    ('ignore = "space"', '"space"', "did you mean `spaces`?"),
    ('stdout.pattern = "("', '"("', "not a regular expression"),
    ('stdout = { contains = "a", lacks = "b" }', '{ contains = "a", lacks = "b" }', "put several in a list"),
    ("stdout.reference = true", "reference", "no reference solution"),
    ('stdin.file = "nowhere.txt"', '"nowhere.txt"', "cannot read"),
    ('stdin.hex = "0g"', '"0g"', "hexadecimal"),
    ('like = "other"', '"other"', "not a choice"),
    ('pixels.top = 1', "top", "column and row"),
    ("cost = { full = 5, zero = 5 }", "5", "must be between 6"),
    ('dialect = "mars"', "dialect", "not a key here"),
]  # fmt: skip


@pytest.mark.parametrize(("line", "place", "words"), MISTAKES)
def test_a_mistake_is_shown_at_its_place(line, place, words):
    with pytest.raises(stepdown.BuildError) as failure:
        spec_of("mips", f"[[test]]\n{line}")
    (found,) = failure.value.diagnostics
    assert (found.span.line, found.span.text) == (4, place)
    assert words in f"{found.message} {found.help}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('machine = "mips"\n[[test]]', "version = 1"),
        ('version = 2\nmachine = "mips"\n[[test]]', "upgrade"),
        ("version = 1\n[[test]]", "needs the key `machine`"),
        ('version = 1\nmachine = "mips"\n[[tests]]', "did you mean `test`?"),
        ('version = 1\nmachine = "mips"\ntest = []', "at least one"),
        ('version = 1\nmachine = "mips"\n[test]', "[[test]]"),
        ('version = 1\nmachine = "mips"\n[[test]]\nname = "a"\n[[test]]\nname = "a"', "already a test"),
    ],
)
def test_the_outline_is_checked(text, words):
    with pytest.raises(stepdown.BuildError) as failure:
        stepdown.read_spec(stepdown.Source("spec.toml", text))
    assert words in "\n".join(map(stepdown.render, failure.value.diagnostics))


def test_no_value_of_any_key_gives_a_traceback():
    values = [
        "1",
        "-1",
        "1.5",
        "true",
        '""',
        '"x"',
        "[]",
        "[1]",
        '[""]',
        "[[]]",
        "[{}]",
        "{}",
        '{ "" = "" }',
        "{ a = {} }",
    ]
    reader = _Reader(read_toml(stepdown.Source("s", 'version = 1\nmachine = "lc3"'), 1), "s")
    accepted = 0
    for key in reader.top_keys:
        for value in values:
            try:
                spec = spec_of("lc3", f"{key} = {value}\n[[test]]")
            except stepdown.BuildError:
                continue
            accepted += 1
            stepdown.grade(spec, work(lines(".ORIG x3000;x HALT; .END")), explain=False)
    assert accepted > len(reader.top_keys)


def test_every_key_is_in_the_manual():
    page = (ROOT / "docs" / "grading-spec.md").read_text("utf-8")
    reader = _Reader(read_toml(stepdown.Source("s", 'version = 1\nmachine = "lc3"'), 1), "s")
    assert [key for key in reader.top_keys if not re.search(rf"`\[*{key}\b", page)] == []


def test_tests_inherit_from_the_top_and_from_one_another():
    first, second = spec_of(
        "mips",
        """
        points = 3
        set = { a0 = 1, a1 = 2 }
        [[test]]
        name = "first"
        hidden = true
        stdin = "x"
        stdout = "y"
        set.a1 = 5
        [[test]]
        like = "first"
        points = 0.5
        set.a2 = 6
        """,
    ).tests
    assert (first.points, second.points, second.name, second.stdin) == (3, 0.5, "test 2", b"x")
    assert [value.value for _, value in second.set] == [1, 5, 6]
    assert not second.outputs


SOLUTION = lines(
    "main: li $v0, 5; syscall; addu $a0, $v0, $v0; li $v0, 1; syscall; li $v0, 17; syscall"
    ";bump: lw $v0, 4($a0); addiu $v0, $v0, 1; sw $v0, 4($a0); jr $ra"
)
OPEN = """
    reference = "r.s"
    [[test]]
    stdin = "21"
    [[test]]
    stdin = "4"
    status.reference = true
    [[test]]
    call = "bump"
    data.list = [1, 2, 3]
    arguments = [{ address = "list" }]
    returns.reference = true
    expect.list.reference = true
"""


def test_the_reference_solution_gives_the_answers(tmp_path):
    spec = pickle.loads(pickle.dumps(spec_of("mips", OPEN, tmp_path, r_s=SOLUTION)))
    assert stepdown.grade(spec, work(SOLUTION)).passed
    wrong = SOLUTION.replace("addu $a0, $v0, $v0", "move $a0, $v0").replace("$v0, $v0, 1", "$v0, $v0, 2")
    assert [each.problems for each in stepdown.grade(spec, work(wrong), explain=False).tests] == [
        ('the output has "21" in line 1; expected "42"',),
        ("the exit status is 4; expected 8",),
        ("the result is 4; expected 3", "list is [1, 4, 3]; expected [1, 3, 3]"),
    ]


@pytest.mark.parametrize("test", ['stdin = "1"\nstdout = "3"', "", 'call = "absent"'])
def test_the_reference_solution_must_pass(test, tmp_path):
    with pytest.raises(stepdown.BuildError, match=r"spec.toml:4:3: the reference solution fails `test 1`"):
        spec_of("mips", f'reference = "r.s"\n[[test]]\n{test}', tmp_path, r_s=SOLUTION)


def test_the_instructors_own_mistake_costs_no_student(tmp_path):
    with pytest.raises(stepdown.BuildError, match=r"h.s:1:"):
        spec_of("mips", '[[test]]\nlink = "h.s"', tmp_path, h_s="main: lii $a0, 1")

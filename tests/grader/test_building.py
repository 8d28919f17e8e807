"""Which files are built, the instructor's files over them, and the limits on what a submission can do."""

import pytest
from support.grading import lines, problems, spec_of, verdict, work

import stepdown

PRINT = "li $v0, 1; syscall; li $v0, 10; syscall"
STUDENT = lines(
    f".data;n: .word 1, 2;k: .word 10; .text;main: li $a0, 0; {PRINT}"
    ";total: move $t9, $ra; jal helper; lw $t0, n+8; addu $v0, $v0, $t0"
    "; lw $t0, k; addu $v0, $v0, $t0; jr $t9"
    ";tail: b helper;helper: li $v0, 100;loop: jr $ra"
)


@pytest.mark.parametrize(
    ("harness", "test"),
    [
        (f"main: jal total; move $a0, $v0;loop: {PRINT}", 'stdout = "120"'),
        (".globl helper;helper: li $v0, 500; jr $ra", 'call = "total"\nreturns = 520\ncalls = ["helper"]'),
        (".globl helper;helper: li $v0, 500; jr $ra", 'call = "tail"\nreturns = 500'),
        (".globl n; .data;n: .word 0, 0, 3000", 'call = "total"\nreturns = 3110\nexpect."n+8" = 3000'),
        ("helper: li $v0, 500; jr $ra", 'call = "total"\nreturns = 120'),  # not exported, so its own affair
    ],
)
@pytest.mark.parametrize("exports", ["", ".globl main, helper, n\n"])
def test_an_instructors_labels_replace_a_students(harness, test, exports, tmp_path):
    assert problems("mips", exports + STUDENT, test, 'link = "h.s"', tmp_path, h_s=lines(harness)) == ""


def test_replacing_in_one_test_changes_no_other(tmp_path):
    tests = '[[test]]\nlink = "h.s"\ncall = "total"\nreturns = 25\n[[test]]\ncall = "total"\nreturns = 120'
    spec = spec_of("mips", tests, tmp_path, h_s=lines(".globl helper;helper: li $v0, 5; jr $ra"))
    assert stepdown.grade(spec, work(STUDENT)).passed


LC3 = lines(
    ".ORIG x3000; JSR GET; OUT; LEA R0, TEXT; PUTS; HALT;GET AND R0, R0, #0; RET"
    ';TEXT .STRINGZ "abc";Z .FILL 0; .END'
)
SIC = lines("P START 0;FIRST JSUB GET; ADD N; WD #1;H J H;GET LDA #0; RSUB;N WORD 0; END FIRST")


@pytest.mark.parametrize(
    ("machine", "program", "harness", "printed"),
    [
        (
            "lc3",
            LC3,
            '.GLOBAL GET; .GLOBAL TEXT; .ORIG x8000;GET LD R0, C; RET;C .FILL 65;TEXT .STRINGZ "z"; .END',
            "Az",
        ),
        ("lc3", LC3, ".EXTERNAL TEXT; .ORIG x8000;MAIN LD R0, AT; PUTS; HALT;AT .FILL TEXT; .END", "abc"),
        ("sicxe", SIC, "H START 0; EXTDEF GET,N;GET LDA #64; RSUB;N WORD 2; END", "B"),
        ("sicxe", SIC, "H START 0; EXTREF GET;MAIN +JSUB GET; ADD #67; WD #1;E J E; END", "C"),
    ],
)
def test_so_they_do_where_the_assembler_has_settled_the_uses(machine, program, harness, printed, tmp_path):
    assert (
        problems(machine, program, f'stdout = "{printed}"', 'link = "h.asm"', tmp_path, h_asm=lines(harness))
        == ""
    )


C = """#include <stdio.h>
int base = 1;
static int check(void) { return 2; }
int helper(void) { return 30; }
int total(int more) { printf("t"); return base + check() + helper() + more; }
void save(void) { fputs("kept", fopen("log", "w")); }
"""


@pytest.mark.parametrize("machine", ["mips", "lc3", "sicxe"])
def test_c_functions_are_called_without_a_main(machine):
    test = 'call = "total"\narguments = [4]\nreturns = 37\nstdout = "t"\n'
    test += 'calls = ["helper"]\nkeeps-convention = true'
    assert problems(machine, {"a.c": C.partition("void save")[0]}, test) == ""


@pytest.mark.parametrize(
    ("machine", "number"), [("mips", "{{ double = {} }}"), ("sicxe", "{}"), ("lc3", "{}")]
)
def test_floats_are_passed_and_returned(machine, number):
    kind = "double" if "double" in number else "float"
    program = {"a.c": f"{kind} second({kind} a, {kind} b, int n) {{ return n == 3 ? b : a; }}"}
    a, b = number.format(1.5), number.format(2.25)
    assert problems(machine, program, f'call = "second"\narguments = [{a}, {b}, 3]\nreturns = {b}') == ""


def test_c_is_replaced_but_for_what_is_static(tmp_path):
    harness = "int base = 100, total(int); int check(void) { return 9; } int helper(void) { return 0; }\n"
    harness += "int main(void) { return total(4); }"
    program = {"a.c": C + "int main(void) { return 1; }"}
    assert problems("mips", program, "status = 106", 'link = "h.c"', tmp_path, h_c=harness) == ""


def test_files_are_flushed_after_a_c_function():
    assert problems("mips", {"a.c": C}, 'call = "save"\nwrites.log = "kept"') == ""


def test_the_librarys_function_is_not_the_students():
    program = {"a.c": "#include <string.h>\nint main(int n, char **v) { return strlen(v[0]); }"}
    assert "no label `strlen`" in problems(
        "mips", program, 'call = "strlen"\narguments = ["ab"]\nreturns = 2'
    )
    assert problems("mips", program, "call-counts.strlen = 0") == "`strlen` is called 1 time; expected 0"


GOOD = lines(f"main: li $a0, 5; {PRINT}")
USES = '.include "five.s"\n' + lines(f"main: li $a0, FIVE; {PRINT}")


@pytest.mark.parametrize(
    ("files", "top"),
    [
        ({"Sum-2.S": GOOD, "sum-1.s": "old", "notes.s": "?"}, 'sources = ["sum.s"]'),
        ({"my homework.asm": GOOD}, 'sources = ["sum.s"]'),
        ({"sum.s": GOOD, "old/sum.s": "old", "report.pdf": b"\0"}, ""),
        ({"sum.s": USES, "five-1.s": ".eqv FIVE, 5\nbefore:"}, ""),
        ({"sum.s": USES, "five.s": ".eqv FIVE, 6"}, 'includes = ["five.s"]'),
        ({"sum.s": GOOD.replace("\n", "\r\n").encode("utf-16")}, ""),
        ({"sum.s.txt": GOOD, "notes.txt": "?"}, ""),
        ({"sum.s": USES.replace("five", "five[1]"), "lib/five[1].s": ".eqv FIVE, 5"}, ""),
        ({"sum.s": GOOD, "stepdown.toml": 'version = 1\nmachine = "lc3"'}, ""),
    ],
)
def test_the_right_files_are_built(files, top, tmp_path):
    assert problems("mips", files, 'stdout = "5"', top, tmp_path, five_s=".eqv FIVE, 5") == ""


def test_an_object_file_may_be_handed_in():
    program = {"a.obj": bytes.fromhex("3000 1025 F025")}  # at x3000: ADD R0, R0, #5; HALT
    assert problems("lc3", program, "expect.R0 = 5") == ""
    assert "not allowed" in problems("lc3", program, 'forbid = "add"')
    assert problems("lc3", {"a.hex": "3000\n1025\nF025\n", "notes.txt": "?"}, "expect.R0 = 5") == ""


def test_a_missing_file_is_named():
    said = problems("mips", {"a.s": GOOD, "b.s": ""}, "", 'sources = ["sum.s"]')
    assert said == "sum.s is missing; found a.s, b.s"
    assert problems("mips", {"report.pdf": ""}, "") == "no source file was handed in; found report.pdf"


@pytest.mark.parametrize(
    ("files", "top", "notes"),
    [
        ({"v1/a.s": GOOD, "v2/a.s": GOOD + "nop"}, "", ["v1/a.s was built, not v2/a.s"]),
        ({"v1/a.s": GOOD, "v2/a.s": GOOD}, "", []),
        ({"a.s": GOOD, "a (1).s": "nop"}, 'sources = "a.s"', ["a.s was built, not a (1).s"]),
        ({"a.s": GOOD, "old.s": GOOD}, "", ["a.s, old.s each have a `main`, but were built as one program"]),
        ({"a.s": GOOD, "b.s": "f: jr $ra"}, "", []),
    ],
)
def test_a_choice_among_a_students_files_is_noted(files, top, notes):
    assert list(stepdown.grade(spec_of("mips", f"{top}\n[[test]]"), work(files)).notes) == notes


def test_a_test_of_a_file_builds_nothing_unless_it_asks_for_more():
    test, files = 'submitted.README = { contains = "kim" }', {"README": "by kim"}
    assert problems("mips", files, test, "status = 0") == ""
    assert problems("mips", files | {"a.s": GOOD}, f"{test}\nexpect.a0 = 6") == "a0 is 5; expected 6"


@pytest.mark.parametrize("name", ["{}/solution.s", "../solution.s", "solution.s", "h.s"])
@pytest.mark.parametrize(("file", "directive"), [("a.s", ".include"), ("a.c", "#include")])
def test_an_include_cannot_leave_the_submission(name, file, directive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = {file: f'{directive} "{name.format(tmp_path.as_posix())}"\n'}
    result = verdict("mips", program, "", 'link = "h.s"', tmp_path, solution_s="# SECRET\n?", h_s="# SECRET")
    assert "outside the submission" in result.problems[0] or "cannot find" in result.problems[0]
    assert "SECRET" not in result.explanation


def test_each_test_has_files_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f").write_text("on disk")
    opens = "la $a0, f; li $a1, {}; li $v0, 13; syscall"
    program = lines(f'.data;f: .asciiz "f"; .text;main: {opens.format(0)}; move $s0, $v0; {opens.format(1)}')
    spec = spec_of("mips", 'expect.s0 = -1\nwrites.f = ""\n[[test]]\n[[test]]')
    assert stepdown.grade(spec, work(program)).passed
    assert (tmp_path / "f").read_text() == "on disk"


def test_a_file_that_must_be_written_cannot_be_handed_in():
    assert problems("mips", {"a.s": GOOD, "out": "5"}, 'writes.out = "5"') == "the file out was not written"


@pytest.mark.parametrize(
    ("program", "limit", "said"),
    [
        ("main: j main", "max-steps = 1000", "has not ended after 1,000 instructions"),
        ("main: li $v0, 1; syscall; j main", "max-output = 100", "has printed all that it may: 100 bytes"),
        (
            "main: addiu $sp, $sp, -4096; sw $ra, 0($sp); j main",
            "max-memory = 0x100000",
            "its 1 MiB of memory",
        ),
        ("main: li $v0, 32; syscall; j main", "max-system-calls = 100", "after 100 system calls"),
        (
            "main: j main",
            "max-steps = 1_000_000_000_000\nmax-seconds = 0.05",
            "has not ended after 0.05 seconds",
        ),
        ("main: li $v0, 5; syscall", "", "waiting for more input"),
        (
            "main: nop;" + " addu $t0, $t1, $t2;" * 50_000,
            "build-seconds = 0.02",
            "over 0.02 seconds to build",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_limits(program, limit, said):
    assert said in problems("mips", lines(program), "", limit)


def test_a_submission_has_a_total_time():
    spec = spec_of(
        "mips", "max-steps = 1_000_000_000_000\nmax-seconds = 0.05\ntotal-seconds = 0.01\n[[test]]\n[[test]]"
    )
    assert (
        stepdown.grade(spec, work("main: j main"), explain=False).tests[1].problems[0].startswith("not run")
    )


def test_the_spec_fixes_the_strictness():
    program = lines("main: li $a0, 5; seb $t0, $t1; " + PRINT)
    assert verdict("mips", program, "", 'dialect = "mars"').passed
    assert not verdict("mips", program, "", 'dialect = "mars"\nstrict = true').passed

"""Whole classes: the examples, the workers, the command, the reports and the pytest plugin."""

import csv
import json
import multiprocessing
import os
import shlex
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from support.grading import lines, spec_of, work
from support.running import ROOT, cli

import stepdown
from stepdown.grader.reports.page import page_name

EXAMPLES = ROOT / "examples" / "grading"
SPEC, CLASS = EXAMPLES / "mips" / "spec.toml", EXAMPLES / "mips" / "submissions"

# The scores of broken, looping, right and wrong, worked out from each spec and each mistake.
SCORES = {
    "mips/sum.s": [0, 1, 5, 3],
    "lc3/upper.asm": [0, 0, 5, 2],  # with solution.asm
    "sic/copy.asm": [0, 0, 4, 3],
    "sicxe/largest.asm": [0, 0, 5, 3],
    "c/reverse.c": [0, 0, 5, 1],  # with solution.c and lines.c
}


@pytest.mark.parametrize("example", SCORES)
def test_the_examples(example):
    folder = (EXAMPLES / example).parent
    spec = stepdown.read_spec(folder / "spec.toml")
    spec = spec._replace(tests=tuple(each._replace(max_steps=20_000) for each in spec.tests))
    grades = [
        stepdown.grade(spec, each.read()) for each in stepdown.find_submissions([folder / "submissions"])
    ]
    assert [each.score for each in grades] == SCORES[example]
    assert [bool(each.problem) for each in grades] == [True, False, False, False]


@pytest.mark.parametrize("example", SCORES)
def test_the_debugger_starts_where_the_grader_does(example):
    folder = (EXAMPLES / example).parent
    spec, wrong = (
        stepdown.read_spec(folder / "spec.toml"),
        stepdown.read_submission(folder / "submissions" / "wrong"),
    )
    for test, verdict in zip(spec.tests, stepdown.grade(spec, wrong, explain=False).tests, strict=True):
        session = stepdown.debug_test(spec, wrong, test)
        start = session.steps
        while (event := session.proceed()).reason == "report":
            pass
        assert (event.reason, session.steps - start) == ("returned" if test.call else "exited", verdict.steps)


PRINTS = lines("main: li $a0, {}; li $v0, 1; syscall")
SMALL = spec_of("mips", '[[test]]\nstdout = "1"')


def small_class(size):
    return [work(PRINTS.format(number % 2), f"s{number}") for number in range(size)]


class KillsItsWorker(dict):
    """Files that end the process in which they are unpickled."""

    def __reduce__(self):
        return os._exit, (9,)


def test_a_dead_worker_costs_only_its_own_submission():
    students = small_class(9)
    expected = [stepdown.grade(SMALL, each, explain=False) for each in students]
    students.insert(3, stepdown.Submission("fatal", KillsItsWorker()))
    grades = list(stepdown.grade_class(SMALL, students, workers=2, explain=False))
    assert not grades.pop(3).is_graded
    assert grades == expected
    assert not multiprocessing.active_children()


def test_a_stuck_worker_is_ended():
    spec = spec_of("mips", 'max-seconds = 0.1\nbuild-seconds = 0.4\n[[test]]\nstdout.pattern = "^(1+)+x"')
    stuck = work(lines("main: li $a0, 1111111111; li $v0, 1" + "; syscall" * 6))
    with ThreadPoolExecutor(1) as closed:
        closed.submit = lambda *job: ThreadPoolExecutor.submit(closed, int, "not a grade")
        assert not next(stepdown.grade_class(spec, [stuck], executor=closed)).is_graded


def test_any_executor_will_do_and_is_fed_a_few_at_a_time():
    taken = []
    with ThreadPoolExecutor(1) as executor:
        students = (taken.append(each) or each for each in small_class(40))
        grades = stepdown.grade_class(SMALL, students, executor=executor, workers=1, explain=False)
        assert next(grades).student == "s0"
        assert len(taken) < 10
        assert [each.score for each in grades] == [1, 0] * 19 + [1]


def test_a_stopped_run_keeps_what_it_had():
    stop, names = threading.Event(), []
    with ThreadPoolExecutor(1) as executor:
        for grade in stepdown.grade_class(SMALL, small_class(40), executor=executor, workers=1, stop=stop):
            names.append(grade.student)
            stop.set()
    assert names[0] == "s0"
    assert len(names) < 10


HOSTILE_SPEC = """version = 1
machine = "mips"
[[test]]
name = "it's <shown>"
stdout = "fine"
[[test]]
name = "SECRET name"
hidden = true
points = 2
stdin = "SECRET input"
stdout = "SECRET output"
"""
# It prints markup, a control code and a byte that is not text, and then echoes its input.
HOSTILE = lines(
    '.data;t: .ascii "<script>]]>"; .byte 27, 255, 0;b: .space 99; .text;main: la $a0, t; li $v0, 4; syscall'
    "; li $v0, 14; li $a0, 0; la $a1, b; li $a2, 90; syscall; la $a0, b; li $v0, 4; syscall"
)
NAME = "=1+1 &김"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "spec.toml").write_text(HOSTILE_SPEC)
    (folder / "class" / NAME).mkdir(parents=True)
    (folder / "class" / NAME / "a.s").write_text(HOSTILE)
    kinds = ("csv", "excel", "json", "junit", "gradescope", "classroom", "html")
    done = cli("grade", "spec.toml", "class", *(f"--{each}={each}" for each in kinds), cwd=folder)
    assert (done.status, done.err) == (0, "")
    paths = {each: next((folder / each).iterdir()) if each == "html" else folder / each for each in kinds}
    return {each: path.read_text("utf-8") for each, path in paths.items()} | {
        "terminal": done.out,
        "folder": folder,
    }


@pytest.mark.parametrize("kind", ["html", "junit", "classroom", "terminal"])
def test_students_see_nothing_of_hidden_tests(reports, kind):
    assert "hidden tests" in reports[kind]
    assert "SECRET" not in reports[kind]
    assert "\x1b" not in reports[kind]


def test_the_gradebook_holds_no_formula(reports):
    (row,) = csv.DictReader(reports["csv"].splitlines())
    assert (row["student"], row["score"], row["points"], row["2. SECRET name"]) == (f"'{NAME}", "0", "3", "0")
    assert reports["excel"] == "\ufeff" + reports["csv"]


def test_output_stays_text(reports):
    assert "<script>" not in reports["html"]
    assert "&lt;script&gt;]]&gt;\\x1b\\xff" in reports["html"]
    suite = ElementTree.fromstring(reports["junit"].encode())[0]
    assert (suite.get("name"), suite.get("tests"), suite.get("failures")) == (NAME, "2", "2")
    assert "<script>]]>\\x1b\\xff" in suite.find("testcase/failure").text


def test_the_instructor_sees_everything(reports):
    (submission,) = json.loads(reports["json"])["submissions"]
    assert submission["tests"][1]["expected"] == "SECRET output"
    assert submission["tests"][1]["hidden"]


def test_gradescope_is_told_what_to_hide(reports):
    results = json.loads(reports["gradescope"])
    hidden = results["tests"].pop()
    assert (hidden["visibility"], hidden["max_score"], hidden["status"]) == ("hidden", 2, "failed")
    assert results["output_format"] == results["test_output_format"] == "text"
    assert "SECRET" not in json.dumps(results)


def test_the_command_for_a_failed_test_opens_it(reports):
    command = reports["terminal"].partition("debug: stepdown ")[2].partition("\n")[0]
    done = cli(*shlex.split(command), stdin="continue\n", cwd=reports["folder"], merge=True)
    assert "<script>" in done.out


def test_pages_get_safe_and_different_names():
    taken, grade = set(), stepdown.grade(SMALL, work(""))
    names = [
        page_name(grade._replace(student=each), taken)
        for each in ["../a", "Kim", "kim", "CON", "", "김 민수"]
    ]
    assert names == ["_a.html", "Kim.html", "kim_2.html", "_CON.html", "_.html", "김_민수.html"]


def test_only_the_instructor_is_told_that_llvmlite_is_missing(tmp_path):
    (tmp_path / "llvmlite.py").write_text("raise ImportError('absent')")
    (tmp_path / "s.toml").write_text('version = 1\nmachine = "mips"\n[[test]]\nmax-steps = 1_000_000')
    (tmp_path / "a.s").write_text("main: addiu $t0, $t0, 1\nj main")
    command = [sys.executable, "-m", "stepdown", "grade", "s.toml", "a.s"]  # -m looks in the folder first
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "has not ended" in done.stdout
    assert (done.stdout.count("llvmlite"), done.stderr.count("llvmlite")) == (0, 1)


def test_one_test_gives_an_honest_status():
    done = cli("grade", SPEC, CLASS, "--student", "wrong", "--test", "sum of an array")
    assert done.status == 1
    assert done.out.endswith("wrong: 0/2\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([CLASS, "--student", "rigth"], "did you mean `right`?"),
        ([CLASS, "--test", "three number"], "did you mean `three numbers`?"),
        ([CLASS, "--gradescope", "r.json"], "needs one submission"),
        ([CLASS, "--csv", SPEC], "would overwrite"),
        (["--csv", CLASS / "right" / "sum.s", CLASS / "wrong" / "sum.s"], "would overwrite"),
        (["--csv", "grades.csv"], "needs submissions"),
        (["nowhere"], "cannot read nowhere"),
        (["."], "no source file"),
    ],
)
def test_a_wrong_command_is_refused(arguments, words, tmp_path):
    done = cli("grade", SPEC, *arguments, cwd=tmp_path)
    assert done.status
    assert words in done.err


def test_the_autograder_zip_grades_by_itself(tmp_path):
    assert cli("grade", EXAMPLES / "lc3" / "spec.toml", "--autograder", tmp_path / "a.zip").status == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert all(
            archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder")
        )
        archive.extractall(tmp_path)
    words = shlex.split(
        (tmp_path / "run_autograder").read_text().partition("bin/python")[2].replace("\\\n", "")
    )
    places = {
        "/autograder/submission": EXAMPLES / "lc3/submissions/wrong",
        "/autograder/results/results.json": "r.json",
    }
    subprocess.run([sys.executable, *(places.get(each, each) for each in words)], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "r.json").read_text())["score"] == 2


def test_the_pytest_plugin(tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "mips" / "test_sum.py"]
    options = [f"--submissions={CLASS / each}" for each in ("right", "wrong", "broken")]
    done = subprocess.run(
        [*command, *options, "--gradebook=g.csv"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "$s0 must be as the caller left it" in done.stdout, done.stderr
    assert (tmp_path / "g.csv").read_text().split() == [
        "student,score,points,id",
        "right,5,5,",
        "wrong,3,5,",
        "broken,0,5,",
    ]


def test_a_run_can_be_looked_into_from_python():
    bench = stepdown.Bench(stepdown.read_submission(CLASS / "right"), machine="mips")
    ran = bench.check(stdin="2\n-4\n1\n")
    assert (ran.stdout, ran.words("list", 2), ran["list"], ran.status) == ("-3\n", [-4, 1], -4, 0)
    ran = bench.check(call="sum", arguments=[[3, 4], 2], set={"a2": "text"})
    assert (ran.result, ran.text("a2"), ran.steps) == (7, "text", 15)
    with pytest.raises(stepdown.BuildError, match="not a key"):
        bench.check(max_step=1)

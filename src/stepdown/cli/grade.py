"""`stepdown grade`: test submissions against a spec, and write the reports."""

from __future__ import annotations

import argparse
import os
import signal
import statistics
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm
from tqdm.utils import disp_len

from stepdown import BuildError, Status
from stepdown.cli import report
from stepdown.cli.outputs import STANDARD_OUTPUT, check_outputs, write_outputs
from stepdown.cli.parser import Parser, positive
from stepdown.grader.pool import grade_class
from stepdown.grader.reading import read_spec
from stepdown.grader.reports import Stream, concealed
from stepdown.grader.reports.tables import gradebook, json_record
from stepdown.grader.reports.text import debug_command, full_report, marks, remark
from stepdown.grader.results import Grade, Verdict, clipped, number
from stepdown.grader.spec import Spec
from stepdown.grader.submissions import Found, find_submissions, is_source
from stepdown.source.diagnostics import Mistake, error, note, warning
from stepdown.source.render import printable
from stepdown.source.suggest import did_you_mean

TEST_FAILED = 1
NAME_WIDTH = 20  # columns
REMARK_WIDTH = 110
LONG_TEST_STEPS = 1_000_000

DESCRIPTION = """\
Test submissions against a spec. With no submissions, only check the spec.

A folder of folders or zip files is a class, and so is a Canvas or Moodle download. A file is one
student's work, and so is a folder of files."""

EXAMPLES = """
    stepdown grade spec.toml submissions.zip --csv grades.csv --html pages
    stepdown grade spec.toml hw1/*.s --csv grades.csv
    stepdown grade spec.toml sum.s
    stepdown grade spec.toml submissions.zip --student kimminsu --debug "empty array"
    stepdown grade spec.toml --autograder autograder.zip
"""

_FILES = {
    "csv": "the gradebook",
    "excel": "the gradebook, marked as UTF-8 for Excel",
    "json": "everything that is known of every test",
    "junit": "JUnit XML",
    "gradescope": "one submission's results.json",
    "classroom": "one submission's result.json, for Classroom 50",
    "autograder": "a zip file to upload to Gradescope",
}
_NEED_SUBMISSIONS = ("csv", "excel", "json", "junit", "html", "student", "test")


def main(arguments: list[str]) -> int:
    parser = _parser()
    asked = parser.parse(arguments)
    spec = read_spec(asked.spec)
    found = (
        _chosen(find_submissions(asked.submissions, single=asked.single), asked) if asked.submissions else []
    )
    if len(found) != 1 and (asked.debug or asked.gradescope or asked.classroom):
        parser.error(f"this needs one submission, but there are {len(found)}", "use --student or --single")
    if not found and (idle := [name for name in _NEED_SUBMISSIONS if getattr(asked, name)]):
        parser.error(f"--{idle[0]} needs submissions to grade", "name them after the spec")
    if asked.debug:
        return _debug(spec, found[0], asked.debug)
    outputs = [path for name in _FILES if (path := getattr(asked, name))]
    _check_outputs(outputs, spec, asked.submissions)
    if asked.autograder:
        from stepdown.grader.reports.services import autograder_zip

        write_outputs({asked.autograder: autograder_zip(spec)}, spec.paths)
    if not found:
        report.remark(
            f"{asked.spec}: {len(spec.tests)} tests, {number(sum(t.points for t in spec.tests))} points"
        )
        return 0
    spec = spec._replace(tests=tuple(map(spec.test, dict.fromkeys(asked.test)))) if asked.test else spec
    return _Run(spec, found, asked, is_quiet=STANDARD_OUTPUT in outputs).finish()


def _parser() -> Parser:
    parser = Parser("grade", "SPEC [SUBMISSIONS...] [OPTION...]", DESCRIPTION, EXAMPLES)
    add = parser.add_argument
    add("spec", metavar="SPEC", help="the tests, in TOML")
    add("submissions", nargs="*", metavar="SUBMISSIONS", help="files, folders, or Canvas or Moodle downloads")
    add("--single", action="store_true", help="all of SUBMISSIONS are one student's work")
    add("--student", action="append", metavar="NAME", help="only this student, by name or id")
    add(
        "--test",
        action="append",
        metavar="NAME",
        help="only this test, by name or number; implies --must-pass",
    )
    add("--must-pass", action="store_true", help=f"exit with status {TEST_FAILED} if a test fails")
    add("--debug", metavar="TEST", help="open this test in the debugger")
    add("-j", "--jobs", type=positive, metavar="N", help="worker processes (default: one for each core)")
    add = parser.add_argument_group("reports").add_argument
    add("--details", action="store_true", help="explain each failure, as is done for one submission")
    add("--show-hidden", action="store_true", help="name and explain hidden tests on the terminal too")
    for name, help in _FILES.items():
        add(f"--{name}", metavar="FILE", help=help)
    add("--html", metavar="FOLDER", help="a page for each student")
    return parser


def _chosen(found: list[Found], asked: argparse.Namespace) -> list[Found]:
    if not (asked.single or any(each.members for each in found)):
        raise BuildError(
            error("no-submissions", f"there is no source file in {', '.join(asked.submissions)}")
        )
    names = [name for each in found for name in (each.student, each.id) if name]
    for name in asked.student or ():
        if name not in names:
            raise BuildError(
                error("no-such-student", f"nobody is called `{name}`", help=did_you_mean(name, names))
            )
    return [each for each in found if not asked.student or {each.student, each.id} & {*asked.student}]


def _check_outputs(outputs: list[str], spec: Spec, submissions: list[str]) -> None:
    check_outputs(outputs, [*spec.paths, *submissions])
    for path in outputs:
        if is_source(path) and os.path.exists(path):
            message = f"writing {path} would overwrite a program"
            raise BuildError(
                error("output-is-input", message, help="is the report's name missing before it?")
            )


def _note_if_slow() -> None:
    """Once for the instructor, as no student's report says so. Finding out loads LLVM."""
    try:
        import stepdown.engine.native.llvm  # noqa: F401
    except (ImportError, OSError, RuntimeError) as failure:
        message = "native code is unavailable, so long tests ran more slowly, in Python"
        report.diagnostic(note("no-native-tier", message).noting(f"llvmlite: {failure}"))


def _debug(spec: Spec, found: Found, test: str) -> int:
    from stepdown.cli.debug import interact
    from stepdown.grader.debugging import debug_test

    try:
        session = debug_test(spec, found.read(), spec.test(test))
    except Mistake as refusal:
        raise BuildError(refusal.diagnostic) from None
    return interact(session)


class _Run:
    """Each grade goes to every report as it arrives, and only its score is kept."""

    def __init__(self, spec: Spec, found: list[Found], asked: argparse.Namespace, *, is_quiet: bool) -> None:
        self.spec, self.found, self.asked, self.is_quiet = spec, found, asked, is_quiet
        self.is_detailed = asked.details or len(found) == 1
        self.scores: list[float] = []
        self.ungraded: list[str] = []
        self.perfect = self.most_steps = 0
        self._page_names: set[str] = set()

    def finish(self) -> int:
        asked = self.asked
        explain = self.is_detailed or any((asked.html, asked.json, asked.junit))
        workers = min(asked.jobs, len(self.found)) if asked.jobs else None
        with ExitStack() as stack:
            stop = stack.enter_context(_stoppable())
            writers = [stack.enter_context(_streaming(*each)) for each in self._streams()]
            say = stack.enter_context(_progress(len(self.found)))
            if asked.html:
                os.makedirs(asked.html, exist_ok=True)
            for grade in grade_class(self.spec, self.found, workers=workers, explain=explain, stop=stop):
                for write in (*writers, self._write_own_files, self._count):
                    write(grade)
                say("" if self.is_quiet else self._for_terminal(grade))
        return self._conclude()

    def _streams(self) -> Iterator[tuple[str, Stream]]:
        asked, spec = self.asked, self.spec
        if asked.junit:
            from stepdown.grader.reports.junit import junit

            yield asked.junit, junit(self._students_command)
        streams = gradebook(spec), gradebook(spec, for_excel=True), json_record(spec)
        yield from (
            each for each in zip((asked.csv, asked.excel, asked.json), streams, strict=True) if each[0]
        )

    def _write_own_files(self, grade: Grade) -> None:
        asked, files = self.asked, {}
        if asked.html:
            from stepdown.grader.reports.page import page, page_name

            path = os.path.join(asked.html, page_name(grade, self._page_names))
            files[path] = page(self.spec.title, grade, self._students_command)
        if asked.gradescope or asked.classroom:
            from stepdown.grader.reports.services import classroom_result, gradescope_results

            files[asked.gradescope] = gradescope_results(grade, self._students_command)
            files[asked.classroom] = classroom_result(grade, os.environ)
        if files:
            write_outputs({path: text.encode() for path, text in files.items() if path}, self.spec.paths)

    def _count(self, grade: Grade) -> None:
        self.scores.append(grade.score)
        self.perfect += grade.passed
        self.most_steps = max(self.most_steps, *(each.steps for each in grade.tests))
        self.ungraded += [grade.student] * (not grade.is_graded)

    def _for_terminal(self, grade: Grade) -> str:
        grade = grade if self.asked.show_hidden else concealed(grade)
        if self.is_detailed:
            return full_report(grade, self._own_command) + "\n" * (len(self.found) > 1)
        name, late = printable(f"{grade.student} {grade.id}".rstrip()), "late; " * grade.is_late
        line = f"{name}{' ' * (NAME_WIDTH - disp_len(name))} {marks(grade):>9}  {late}{remark(grade)}"
        return clipped(line.rstrip("; "), NAME_WIDTH + REMARK_WIDTH)

    def _own_command(self, grade: Grade, test: Verdict) -> str:
        asked = self.asked
        if asked.single:
            which = [*asked.submissions, "--single"]
        else:
            which = [grade.origin] + _option("--student", grade.id or grade.student) * self._is_class(grade)
        return self._command([asked.spec, *which], test)

    def _is_class(self, grade: Grade) -> bool:
        return len(self.found) > len(self.asked.submissions) or bool(self.asked.student or grade.id)

    def _students_command(self, grade: Grade, test: Verdict) -> str:
        """For a student who has the spec, in the folder with their work."""
        return (
            ""
            if test.is_hidden
            else self._command([os.path.basename(self.asked.spec), ".", "--single"], test)
        )

    def _command(self, words: list[str], test: Verdict) -> str:
        is_shown = self.asked.show_hidden or not test.is_hidden
        return debug_command(*words, *_option("--debug", test.name)) * is_shown

    def _conclude(self) -> int:
        count = len(self.scores)
        if count > 1 and not self.is_quiet:
            mean, median = (
                number(round(each(self.scores), 2)) for each in (statistics.fmean, statistics.median)
            )
            print(f"{count:,} submissions: mean {mean}, median {median}, {self.perfect:,} with full marks")
        if self.most_steps >= LONG_TEST_STEPS:
            _note_if_slow()
        if self.ungraded:
            message = f"grading failed for {', '.join(self.ungraded)}; the gradebook has no score for them"
            report.diagnostic(warning("not-graded", message))
        if count < len(self.found):
            report.remark(f"interrupted: the reports hold {count:,} of {len(self.found):,} submissions")
            return Status.INTERRUPTED
        if self.ungraded:
            return Status.FAULT
        return TEST_FAILED if (self.asked.must_pass or self.asked.test) and self.perfect < count else 0


def _option(name: str, value: str) -> list[str]:
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


@contextmanager
def _stoppable() -> Iterator[threading.Event]:
    """Ctrl-C, or a request to terminate, ends the run between two grades."""
    stop = threading.Event()
    previous = {each: signal.signal(each, lambda *_: stop.set()) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)


@contextmanager
def _streaming(path: str, stream: Stream) -> Iterator[Callable[[Grade], None]]:
    write_outputs({path: stream.head.encode()}, [])
    with ExitStack() as stack:
        file = sys.stdout.buffer if path == STANDARD_OUTPUT else stack.enter_context(open(path, "ab"))
        stack.callback(file.write, stream.tail.encode())
        between = ""

        def write(grade: Grade) -> None:
            nonlocal between
            file.write((between + stream.piece(grade)).encode())
            file.flush()
            between = stream.between

        yield write


@contextmanager
def _progress(count: int) -> Iterator[Callable[[str], None]]:
    """Gives a function that counts a submission and prints its text above the bar."""
    tqdm.set_lock(threading.RLock())  # its own would be a semaphore, which outlives a quick exit
    with tqdm(total=count, unit=" submissions", leave=False, disable=None if count > 1 else True) as bar:

        def say(text: str) -> None:
            bar.update()
            if text:
                bar.write(text, sys.stdout)

        yield say

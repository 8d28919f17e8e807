"""What grading gives. All of it is text and numbers, of bounded size, and the same on every run."""

from __future__ import annotations

from collections.abc import Iterable

from stepdown.grader.spec import Spec, Test
from stepdown.grader.submissions import MAX_NOTES, Submission
from stepdown.source.diagnostics import Diagnostic
from stepdown.source.render import render
from stepdown.tuples import NamedTuple

MAX_TEXT = 8_000
MAX_PROBLEM_LENGTH = 400
MAX_DIAGNOSTICS_SHOWN = 5
PLACES = 4  # of a score


class Verdict(NamedTuple):
    """One test's outcome. `problems` are a line each; `explanation` is rendered diagnostics.

    `expected` and `actual` are the output that differed, from line `first_line` on.
    """

    name: str
    points: float
    is_hidden: bool
    score: float = 0
    problems: tuple[str, ...] = ()
    has_run: bool = False
    steps: int = 0
    given: str = ""  # the call and the input
    expected: str | None = None
    actual: str = ""
    first_line: int = 1
    explanation: str = ""

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def is_refusal(self) -> bool:
        """Whether the test could not be started. Its one problem then sums up its explanation."""
        return bool(self.explanation) and not self.has_run and len(self.problems) == 1

    @staticmethod
    def failure(test: Test, problem: str, explanation: str = "") -> Verdict:
        return Verdict(test.name, test.points, test.hidden, 0, (problem,), explanation=explanation)


class Grade(NamedTuple):
    """`problem` is why nothing could be tested, if so, and `log` is what building the work said.

    `notes`, which the log repeats, name files that were left out or that a person should look at.
    """

    student: str
    id: str
    is_late: bool
    origin: str
    tests: tuple[Verdict, ...]
    problem: str = ""
    log: str = ""
    is_graded: bool = True  # False if grading itself failed, so that a person must look
    notes: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        return total(each.score for each in self.tests)

    @property
    def points(self) -> float:
        return total(each.points for each in self.tests)

    @property
    def passed(self) -> bool:
        return all(each.passed for each in self.tests)

    @staticmethod
    def of(submission: Submission, tests: Iterable[Verdict], problem: str = "", log: str = "") -> Grade:
        who = submission.student, submission.id, submission.is_late, submission.origin
        notes = tuple(clipped(each, MAX_PROBLEM_LENGTH) for each in submission.notes[:MAX_NOTES])
        return Grade(*who, tuple(tests), problem, "\n".join(filter(None, [*notes, log])), notes=notes)

    @staticmethod
    def failure(spec: Spec, submission: Submission, problem: str) -> Grade:
        verdicts = (Verdict.failure(each, problem) for each in spec.tests)
        return Grade.of(submission, verdicts, problem, problem)._replace(is_graded=False)


def total(scores: Iterable[float]) -> float:
    return round(sum(scores), PLACES)


def number(score: float) -> str:
    return f"{score:.{PLACES}f}".rstrip("0").rstrip(".")


def clipped(text: str, most: int = MAX_TEXT) -> str:
    return text if len(text) <= most else text[:most] + "…"


def rendered(diagnostics: Iterable[Diagnostic]) -> str:
    ranked = sorted(diagnostics, key=lambda each: each.severity != "error")
    return clipped("\n\n".join(map(render, ranked[:MAX_DIAGNOSTICS_SHOWN])))

"""The pytest plugin. pytest imports it in every project, so it loads the grader only when a test asks.

pytestmark = pytest.mark.stepdown(machine="mips")

@pytest.mark.points(5)
def test_sum(submission):
    submission.check(call="sum", arguments=[[1, 2, 3], 3], returns=6)
"""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

import stepdown

if TYPE_CHECKING:
    from stepdown.grader.bench import Bench
    from stepdown.grader.submissions import Found

_CLASS: pytest.StashKey[list[Found]] = pytest.StashKey()
_SCORES: pytest.StashKey[dict[tuple[str, str], list[float]]] = pytest.StashKey()
_FOUND = "stepdown_found"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("stepdown").addoption
    add(
        "--submissions",
        action="append",
        metavar="PATH",
        help="a submission, or a class (default: this folder)",
    )
    add("--gradebook", metavar="FILE", help="write each student's total of `points` as CSV")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "stepdown(**keys): the keys at the top of a grading spec")
    config.addinivalue_line("markers", "points(number): what a test of a submission is worth (default 1)")
    config.stash[_SCORES] = {}
    if config.getoption("gradebook") and config.getoption("numprocesses", None):
        raise pytest.UsageError("--gradebook needs all tests to run in one process; leave out -n")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    config = metafunc.config
    if _FOUND in metafunc.fixturenames:
        if _CLASS not in config.stash:
            paths = config.getoption("submissions")
            try:
                config.stash[_CLASS] = stepdown.find_submissions(paths or ["."], single=not paths)
            except stepdown.BuildError as failure:
                raise pytest.UsageError(str(failure)) from None
        metafunc.parametrize(_FOUND, config.stash[_CLASS], ids=lambda each: each.student, indirect=True)


@pytest.fixture(scope="module")
def stepdown_found(request: pytest.FixtureRequest) -> Bench:
    """Its scope makes pytest run one student's tests together, so that they share the built program."""
    from stepdown.grader.bench import Bench

    return Bench(request.param.read(), str(request.path))


@pytest.fixture
def submission(stepdown_found: Bench, request: pytest.FixtureRequest) -> Bench:
    """Each student's work in turn, with the keys of the test's `stepdown` marks."""
    marks = reversed(list(request.node.iter_markers("stepdown")))
    stepdown_found.keys = {key: value for mark in marks for key, value in mark.kwargs.items()}
    return stepdown_found


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    found = item.callspec.params.get(_FOUND) if hasattr(item, "callspec") else None
    if found and not report.skipped and (report.when == "call" or (report.when == "setup" and report.failed)):
        mark = item.get_closest_marker("points")
        points = mark.args[0] if mark else 1
        totals = item.config.stash[_SCORES].setdefault((found.student, found.id), [0, 0])
        totals[:] = totals[0] + points * report.passed, totals[1] + points
    return report


def pytest_sessionfinish(session: pytest.Session) -> None:
    if path := session.config.getoption("gradebook"):
        from stepdown.grader.reports.tables import csv_row
        from stepdown.grader.results import number
        from stepdown.source.files import write_file

        scores = session.config.stash[_SCORES].items()
        rows = [csv_row(student, *map(number, totals), id) for (student, id), totals in scores]
        write_file(path, "".join([csv_row("student", "score", "points", "id"), *rows]).encode())

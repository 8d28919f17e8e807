"""Fill a spec's open values in from its reference solution, and see that the solution passes."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.grader.building import Builder, instructor_modules
from stepdown.grader.deadline import OutOfTime
from stepdown.grader.grading import attempt, object_mistake, output_of, run
from stepdown.grader.judging import picture_of, summary
from stepdown.grader.spec import File, Output, Spec, Test, Wanted
from stepdown.grader.submissions import Submission
from stepdown.grader.trial import Trial
from stepdown.source.diagnostics import BuildError, Mistake
from stepdown.source.toml import Node


def complete(spec: Spec, reference: tuple[File, ...], nodes: Sequence[Node]) -> Spec:
    """A mistake in the instructor's own files is raised here, rather than costing every student the marks."""
    for test in spec.tests:
        _try_supplies(spec, test)
    if not reference:
        return spec
    builder = Builder(spec._replace(sources=()), Submission("reference", dict(reference)))
    builder.own_modules()
    tests = []
    for test, node in zip(spec.tests, nodes, strict=True):
        with node.checking():
            tests.append(_completed(builder, test, node) if test.runs else test)
    for node in nodes[:1]:
        node.report.raise_if_failed()
    return spec._replace(tests=tuple(tests))


def _try_supplies(spec: Spec, test: Test) -> None:
    try:
        if test.link:
            instructor_modules(test.link, spec)
    except BuildError as failure:
        if all(each.code != "include-missing" for each in failure.diagnostics):  # or the student supplies it
            raise
    for match in (
        each for output in test.outputs for each in output.matches if each.kind == "assembled-from"
    ):
        object_mistake(spec, match, "", b"")


def _completed(builder: Builder, test: Test, node: Node) -> Test:
    def failure(problem: str) -> Mistake:
        return node.mistake(f"the reference solution fails `{test.name}`: {problem}", at_key=True)

    try:
        test = _answered(test, run(builder, test._replace(max_system_calls=test.max_steps)))
    except BuildError as problem:
        raise failure(summary(problem.diagnostics[0])) from None
    except OutOfTime:
        raise failure("it takes too long") from None
    own = tuple(each for each in test.outputs if each.kind != "submitted")
    if problems := attempt(builder, test._replace(cost=None, outputs=own))[0].problems:
        raise failure(problems[0])
    return test


def _answered(test: Test, trial: Trial) -> Test:
    def output(each: Output) -> Output:
        text = output_of(trial, each) or b""
        return each._replace(
            matches=tuple(m._replace(text=text) if m.text is None else m for m in each.matches)
        )

    def wanted(each: Wanted) -> Wanted:
        return (
            Wanted(each.place, trial.observe(each.place, each.value) or each.value) if each.is_open else each
        )

    return test._replace(
        outputs=tuple(map(output, test.outputs)),
        expect=tuple(map(wanted, test.expect)),
        status=trial.stop.status & 0xFF if test.status == "reference" else test.status,
        picture=(picture_of(trial) or "reference") if test.picture == "reference" else test.picture,
    )

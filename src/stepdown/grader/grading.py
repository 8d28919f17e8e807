"""Grade one submission in this process."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from stepdown.debugger.errors import Refusal
from stepdown.engine.stops import Fault
from stepdown.grader.building import Builder
from stepdown.grader.comparing import shown
from stepdown.grader.deadline import OutOfTime
from stepdown.grader.judging import ending_problem, state_problems, summary
from stepdown.grader.matching import as_text, mismatch
from stepdown.grader.results import MAX_PROBLEM_LENGTH, PLACES, Grade, Verdict, clipped, rendered
from stepdown.grader.sources import matching
from stepdown.grader.spec import Match, Output, Spec, Test
from stepdown.grader.submissions import Submission
from stepdown.grader.trial import Trial
from stepdown.machines.settings import Settings
from stepdown.source.diagnostics import BuildError, Diagnostic, error
from stepdown.source.files import decode_source
from stepdown.source.text import encode_text

MAX_PROBLEMS = 10
LINES_BEFORE = 3  # of output, kept before the first that differs
EXPLAINED_TESTS = 3
EXPLAINED_STEPS = 200_000
NOT_THE_STUDENTS = ("no-native-tier",)  # notes on the computer that grades


def grade(
    spec: Spec, submission: Submission, *, explain: bool = True, on_test: Callable[[Test], None] | None = None
) -> Grade:
    """With `explain`, the first few tests that fail are run again under the checker."""
    builder, verdicts = Builder(spec, submission), list[Verdict]()
    end, explained = time.thread_time() + spec.total_seconds, 0
    for test in spec.tests:
        if on_test:
            on_test(test)
        if time.thread_time() > end:
            problem = f"not run: the tests before it took all {spec.total_seconds:g} seconds"
            verdicts.append(Verdict.failure(test, problem))
            continue
        verdict = attempt(builder, test)[0]
        has_failed_openly = verdict.has_run and not (verdict.passed or test.hidden)
        if explain and has_failed_openly and explained < EXPLAINED_TESTS:
            verdict, explained = _with_causes(verdict, builder, test), explained + 1
        verdicts.append(verdict)
    problem, log = _how_it_built(builder, verdicts)
    return Grade.of(submission._replace(notes=(*submission.notes, *builder.notes)), verdicts, problem, log)


def _how_it_built(builder: Builder, verdicts: list[Verdict]) -> tuple[str, str]:
    """The one problem that kept every test from running, if there is one; and the toolchain's messages."""
    try:
        modules = builder.own_modules() if any(test.runs for test in builder.spec.tests) else []
    except BuildError as failure:
        return _first_error(failure), rendered(failure.diagnostics)
    first = next((each for each in verdicts if not each.is_hidden), None)
    if first and first.is_refusal and all(each.problems == first.problems for each in verdicts):
        return first.problems[0], first.explanation  # it does not link
    return "", rendered(each for module in modules for each in module.diagnostics)


def attempt(builder: Builder, test: Test) -> tuple[Verdict, Trial | None]:
    """The trial is given too, if the program ran."""
    try:
        trial = run(builder, test) if test.runs else None
        return _Judgement(builder, test, trial).verdict(), trial
    except BuildError as failure:
        return Verdict.failure(test, _first_error(failure), rendered(failure.diagnostics)), None
    except OutOfTime:
        return Verdict.failure(test, f"the program has not ended after {test.max_seconds:g} seconds"), None


def run(builder: Builder, test: Test, *, checked: bool = False) -> Trial:
    """Raises `BuildError` if the test cannot be started, and `OutOfTime`."""
    stage = builder.stage(test)
    for name in sorted(test.forbid & stage.instructions.keys()) if test.forbid else ():
        raise BuildError(
            error("forbidden", f"`{name}` is not allowed in this assignment", stage.instructions[name])
        )
    try:
        return Trial(stage, test, builder.files, checked=checked).run()
    except Refusal as refusal:
        raise BuildError(refusal.diagnostic) from None
    except Fault as fault:
        raise BuildError(error(fault.code, f"the test cannot be set up: {fault.message}")) from None


def output_of(trial: Trial, output: Output) -> bytes | None:
    """None for a file that is not there."""
    process = trial.process
    if output.kind == "screen-text":
        screens = process.system.screens(process).values()
        return encode_text(next((each for each in screens if isinstance(each, str)), ""))
    if output.kind == "writes":
        written = trial.files.contents.get(output.name)
        return None if written is None else bytes(written)
    return bytes(process.host.stdout if output.kind == "stdout" else process.host.stderr)


def object_mistake(spec: Spec, match: Match, name: str, data: bytes) -> Diagnostic | None:
    """The first thing that is wrong with an object program, as `stepdown diff` sees it."""
    from stepdown.explain.diff import compare

    settings = spec.settings if match.machine == spec.settings.machine else Settings(match.machine)
    source = decode_source(match.source, match.text or b"")
    return compare([source], settings, name or "output", data, kind="object").mistake


def _first_error(failure: BuildError) -> str:
    first = min(failure.diagnostics, key=lambda each: each.severity != "error")
    return clipped(summary(first), MAX_PROBLEM_LENGTH)


def _with_causes(verdict: Verdict, builder: Builder, test: Test) -> Verdict:
    reports: list[Diagnostic] = []
    if not test.check:  # or they are in the verdict already
        with suppress(BuildError, OutOfTime):
            reports = run(
                builder, test._replace(max_steps=min(test.max_steps, EXPLAINED_STEPS)), checked=True
            ).reports
    return verdict._replace(explanation="\n\n".join(filter(None, [rendered(reports), verdict.explanation])))


class _Judgement:
    def __init__(self, builder: Builder, test: Test, trial: Trial | None) -> None:
        self._builder, self._test, self._trial = builder, test, trial
        self._verdict = Verdict(test.name, test.points, test.hidden, has_run=bool(trial))
        self._diagnostics: list[Diagnostic] = []

    def verdict(self) -> Verdict:
        test, trial = self._test, self._trial
        problems = [problem] if trial and (problem := ending_problem(trial)) else []
        state = list(state_problems(trial)) if trial and not problems else []
        problems += [*(each for output in test.outputs for each in self._output_problems(output)), *state]
        share = 0 if problems else 1.0
        if trial and not problems:
            share, problems = self._by_cost(trial)
        verdict = self._verdict._replace(
            score=round(share * test.points, PLACES), steps=trial.steps if trial else 0
        )
        if not problems:
            return verdict
        if trial:
            warnings = (each for each in trial.process.host.warnings if each.code not in NOT_THE_STUDENTS)
            self._diagnostics += filter(None, [*trial.reports, trial.stop.diagnostic, *warnings])
            if verdict.expected is None:
                verdict = verdict._replace(actual=clipped(as_text(trial.process.host.stdout)))
        return verdict._replace(
            problems=tuple(clipped(each, MAX_PROBLEM_LENGTH) for each in problems[:MAX_PROBLEMS]),
            given=_given(test),
            explanation=rendered(self._diagnostics),
        )

    def _output_problems(self, output: Output) -> Iterator[str]:
        if output.kind == "submitted":
            data = next((each.data for each in matching(self._builder.files, output.name)), None)
        else:
            data = output_of(self._trial, output) if self._trial else None
        if data is None:
            yield f"{output.title} was not {'handed in' if output.kind == 'submitted' else 'written'}"
            return
        for match in output.matches:
            if match.kind == "assembled-from":
                if mistake := object_mistake(self._builder.spec, match, output.name, data):
                    self._diagnostics.append(mistake)
                    yield summary(mistake)
                continue
            if output.kind == "submitted" and not _is_binary(match):
                data = encode_text(decode_source(output.name, data).text)  # however an editor saved it
            if found := mismatch(output.title, match, data, self._test):
                yield found.problem
                if found.line and self._verdict.expected is None:
                    first = max(1, found.line - LINES_BEFORE)
                    expected, actual = (_from_line(each, first) for each in (match.text or b"", data))
                    self._verdict = self._verdict._replace(expected=expected, actual=actual, first_line=first)

    def _by_cost(self, trial: Trial) -> tuple[float, list[str]]:
        if not (cost := self._test.cost):
            return 1, []
        count = trial.cycles if cost.measure == "cycles" else trial.steps
        if count <= cost.full:
            return 1, []
        unit = "cycles" if cost.measure == "cycles" else "instructions"
        share = max(0, (cost.zero - count) / (cost.zero - cost.full))
        return share, [f"it is right, but takes {count:,} {unit}; full marks need {cost.full:,} or fewer"]


def _is_binary(match: Match) -> bool:
    """Expected text has been tidied, so it holds neither of these."""
    return any(code in (match.text or b"") for code in b"\0\r")


def _from_line(data: bytes, number: int) -> str:
    pieces = as_text(data).split("\n", number - 1)
    return clipped(pieces[-1]) if len(pieces) == number else ""


def _given(test: Test) -> str:
    lines = [f"{name} = {shown(value)}" for name, value in test.data]
    lines += [f"{place.text} = {shown(value)}" for place, value in test.set]
    lines += [f"{test.call}({', '.join(map(shown, test.arguments))})"] * bool(test.call)
    lines += [f"arguments: {' '.join(test.args)}"] * bool(test.args)
    if test.fill is not None:
        junk = "random values" if test.fill == "random" else f"{test.fill:#x}"
        lines.append(f"{junk} in registers and memory that nothing has set")
    lines += [as_text(test.stdin)] * bool(test.stdin)
    return clipped("\n".join(lines))

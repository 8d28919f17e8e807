"""A grading spec, run on the program in the editor. Hidden tests stay hidden."""

from __future__ import annotations

from stepdown import BuildError, Submission, debug_test, grade, read_spec
from stepdown.debugger import Session
from stepdown.grader.reports import concealed
from stepdown.grader.results import Verdict
from stepdown.source.render import as_json
from stepdown.source.text import encode_text
from stepdown.toolchain.inputs import Binary
from stepdown.web.messages import Answer, refusal
from stepdown.web.sources import Sources


def run_tests(path: str, sources: Sources) -> Answer:
    try:
        graded = concealed(grade(read_spec(path), _submission(sources)))
    except BuildError as failure:
        return {"diagnostics": list(map(as_json, failure.diagnostics)), "score": "", "tests": []}
    tests = [_verdict(each, graded.log if graded.problem else "") for each in graded.tests]
    return {"diagnostics": [], "score": f"{graded.score:g} of {graded.points:g} points", "tests": tests}


def open_test(path: str, name: str, sources: Sources) -> Session:
    spec = read_spec(path)
    test = next((each for each in spec.tests if each.name == name and not each.hidden), None)
    if test is None:
        raise refusal(f"{path} has no open test called `{name}`")
    return debug_test(spec, _submission(sources), test, seconds=0)


def _submission(sources: Sources) -> Submission:
    files = {path: encode_text(text) for path, text in sources.texts.items()}
    binaries = {each.name: each.data for each in sources.inputs["linked"] if isinstance(each, Binary)}
    return Submission("you", files | binaries)


def _verdict(verdict: Verdict, log: str) -> Answer:
    details = {
        "problem": "\n".join(verdict.problems),
        "given": verdict.given,
        "expected": verdict.expected,
        "printed": verdict.actual if verdict.expected is not None else "",
        "why": verdict.explanation or log,
    }
    return {
        "name": verdict.name,
        "isPassed": verdict.passed,
        "canOpen": verdict.has_run and not verdict.is_hidden,
        "points": f"{verdict.score:g} of {verdict.points:g}",
        "details": [(title, text.rstrip("\n")) for title, text in details.items() if text],
    }

"""Run programs under the checker. A source marks the lines that it expects with GUILTY and HURT."""

from support import running

import stepdown
from stepdown.checker.checker import Checker

MAX_STEPS = 200_000


def check(program, machine=None, *, stdin=b"", engine="auto", max_steps=MAX_STEPS, **settings):
    """The checker's reports."""
    built = running.build(program, machine, **settings)
    checker = Checker(built)
    process = checker.instrument(built.program).start(stepdown.Host(stdin), engine=engine)
    checker.attach(process)
    checker.run(process, max_steps)
    return checker.reports


def marked(text, word):
    return [number for number, line in enumerate(text.split("\n"), 1) if word in line]


def assert_one_report(code, text, machine=None, **options):
    reports = check(text, machine, **options)
    assert [each.code for each in reports] == [code], "\n".join(map(stepdown.render, reports))
    assert [reports[0].span.line] == marked(text, "HURT")
    assert {label.span.line for label in reports[0].labels} >= set(marked(text, "GUILTY"))


def assert_no_report(program, machine=None, **options):
    reports = check(program, machine, **options)
    assert not reports, "\n".join(map(stepdown.render, reports))

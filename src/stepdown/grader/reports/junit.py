"""JUnit XML, with a suite for each student. CI shows it to students, so hidden tests are concealed."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from stepdown.grader.reports import Stream, concealed, spelt_out
from stepdown.grader.reports.text import Command, details
from stepdown.grader.results import Grade, number


def junit(command: Command) -> Stream:
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n'
    return Stream(head, lambda grade: _suite(concealed(grade), command), "</testsuites>\n")


def _suite(grade: Grade, command: Command) -> str:
    student, failed = spelt_out(grade.student), [each for each in grade.tests if not each.passed]
    errors = sum(not each.has_run for each in failed)
    counts = {"tests": len(grade.tests), "failures": len(failed) - errors, "errors": errors, "skipped": 0}
    suite = Element("testsuite", {"name": student} | {name: str(count) for name, count in counts.items()})
    for test in grade.tests:
        case = SubElement(suite, "testcase", name=spelt_out(test.name), classname=student)
        properties = SubElement(case, "properties")
        for name, value in ("score", test.score), ("points", test.points):
            SubElement(properties, "property", name=name, value=number(value))
        if not test.passed:
            problem = SubElement(
                case, "failure" if test.has_run else "error", message=spelt_out(test.problems[0])
            )
            problem.text = details(test, command(grade, test))
    indent(suite)
    return tostring(suite, "unicode") + "\n"

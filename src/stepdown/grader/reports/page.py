"""One student's results as a page that stands alone. It has no script, and loads nothing."""

from __future__ import annotations

import html
import re
from itertools import chain, count

from stepdown.grader.reports import concealed, spelt_out
from stepdown.grader.reports.text import Command, differences, marks
from stepdown.grader.results import Grade, Verdict

MAX_NAME_LENGTH = 60

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}: {student}</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }}
body {{ max-width: 58rem; margin: 2rem auto; padding: 0 1rem }}
h1, h2 {{ display: flex; justify-content: space-between; gap: 1rem; margin: 0 }}
h2 {{ font-size: 1.05rem }}
h3 {{ font-size: .85rem; margin: .8rem 0 .2rem; opacity: .75 }}
section {{ border-left: 4px solid #2a9d55; background: #8881; margin: .6rem 0; padding: .5rem 1rem }}
section.failed {{ border-color: #d33 }}
pre {{ background: #8882; font-size: .875rem; margin: 0; overflow-x: auto; padding: .5rem }}
li {{ overflow-wrap: anywhere }}
del, ins {{ text-decoration: none }}
del {{ background: #2a9d5544 }}
ins {{ background: #d334 }}
</style>
<h1><span>{student}</span><span>{marks}</span></h1>
<p>{title}</p>
{sections}
</html>
"""
_LINES = {" ": "  {}", "-": "<del>- {}</del>", "+": "<ins>+ {}</ins>"}


def page(title: str, grade: Grade, command: Command) -> str:
    grade = concealed(grade)
    sections = [_section(grade, each, command(grade, each)) for each in grade.tests]
    if grade.log:
        kind = "failed" * bool(grade.problem)
        sections.insert(0, f'<section class="{kind}">{_block("Building", _text(grade.log))}</section>')
    return _PAGE.format(
        title=_text(title), student=_text(grade.student), marks=marks(grade), sections="\n".join(sections)
    )


def page_name(grade: Grade, taken: set[str]) -> str:
    """A file name that is safe on any system, and that `taken` then holds in small letters."""
    name = re.sub(r"[^\w-]+", "_", " ".join(filter(None, [grade.student[:MAX_NAME_LENGTH], grade.id[:20]])))
    name = re.sub(r"(?i)^(?=-|$|(con|prn|aux|nul|com\d|lpt\d)$)", "_", name)
    numbered = (f"{name}_{number}" for number in count(2))
    name = next(each for each in chain([name], numbered) if each.casefold() not in taken)
    taken.add(name.casefold())
    return f"{name}.html"


def _section(grade: Grade, test: Verdict, command: str) -> str:
    outcome = "passed" if test.passed else "failed"
    parts = [f"<h2><span>{_text(test.name)}</span><span>{outcome}, {marks(test)}</span></h2>"]
    if not test.passed and test.problems != (grade.problem,):
        parts += ["<ul>", *(f"<li>{_text(each)}</li>" for each in test.problems), "</ul>"]
        parts.append(_block("Given", _text(test.given)))
        if test.expected is None:
            parts.append(_block("Output", _text(test.actual)))
        else:
            lines = "\n".join(_LINES[sign].format(_text(line)) for sign, line in differences(test))
            parts.append(_block(f"Output from line {test.first_line}: - expected, + yours", lines))
        parts.append(_block("Why", _text(test.explanation)))
        parts.append(_block("Open it in the debugger", _text(command) * test.has_run))
    return f'<section class="{outcome}">{"".join(parts)}</section>'


def _block(title: str, markup: str) -> str:
    return markup and f"<h3>{title}</h3><pre>\n{markup}</pre>"


def _text(text: str) -> str:
    return html.escape(spelt_out(text))

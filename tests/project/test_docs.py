"""The manual is true: its ```console blocks run as shown, and its links and generated pages are current.

A page's commands run in order in one copy of the repository. In the output, a line of `...` stands
for any lines. Plain `stepdown` commands run in this process, and the rest in a shell.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest
import reference
from support.running import ROOT, cli

from stepdown.cli.main import COMMANDS

ENDING_COMMANDS = [name for name in COMMANDS if name != "web"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def commands(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, output = entry.partition("\n")
            yield command, output


def carry_out(command, folder):
    if command.startswith("stepdown ") and not re.search(r"[|<>;&$*#]|--plugin", command):
        return cli(*shlex.split(command)[1:], cwd=folder, merge=True).out
    if not shutil.which("sh"):
        pytest.skip("needs a POSIX shell")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path},
        input=b"",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=120,
    )
    if done.returncode == 127:
        pytest.skip(f"needs a tool that is not installed: {command}")
    return done.stdout.decode()


def tidy(text):
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())


def matches(shown, output):
    lines = tidy(shown).splitlines()
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(f"{line}\n") for line in lines)
    return re.fullmatch(pattern, tidy(output))


@pytest.mark.parametrize("page", [each for each in PAGES if any(commands(each))], ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(page, tmp_path):
    for folder in ("examples", "benchmarks/workloads", "tests/cases"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    folder = tmp_path
    for command, shown in commands(page):
        if re.fullmatch(r"cd \S+", command):
            folder /= command.split()[1]
            continue
        output = carry_out(command, folder)
        assert matches(shown, output), f"$ {command}\n{output}\nbut the page shows:\n{shown}"


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


@pytest.mark.parametrize("name", ENDING_COMMANDS)
def test_each_command_is_shown_at_work(name):
    assert any(f"stepdown {name} " in command for page in PAGES for command, _ in commands(page))


@pytest.mark.parametrize("name", ENDING_COMMANDS)
def test_the_examples_in_the_help_are_well_formed(name, tmp_path):
    """Their files do not exist, but nothing else may be wrong with them."""
    examples = re.findall(rf"^  stepdown ({name}\b.*)", cli(name, "--help").out, re.MULTILINE)
    assert examples
    for example in examples:
        words = takewhile(lambda word: word not in ("<", ">", "|"), shlex.split(example, comments=True))
        assert "error[usage]" not in cli(*words, cwd=tmp_path).err, example


def test_the_instruction_references_are_current():
    stale = [path.name for path, text in reference.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_the_api_page_runs():
    page = ROOT / "docs" / "api.md"
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})

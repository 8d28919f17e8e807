"""The manual is true: its ```console blocks run as shown, and its links and generated pages are current.

A page's commands run in order in one copy of the repository. In the output, a line of `...` stands
for any lines. Plain `stepdown` commands run in this process, and the rest in a shell.

A ```sh block holds commands that serve, install, test or measure. Each is taken as far as a test can take it.
"""

import argparse
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from urllib.request import urlopen

import pytest
import reference
from support.browser import serving
from support.running import ROOT, cli

from stepdown.cli.main import COMMANDS
from stepdown.web.server import BUNDLE

ENDING_COMMANDS = [name for name in COMMANDS if name != "web"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    for block in blocks(page, "console"):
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
    for folder in ("examples", "benchmarks/workloads", "tests/cases", "src/stepdown/machines/lc3/os"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    folder = tmp_path
    for command, shown in commands(page):
        if re.fullmatch(r"cd \S+", command):
            folder /= command.split()[1]
            continue
        output = carry_out(command, folder)
        assert matches(shown, output), f"$ {command}\n{output}\nbut the page shows:\n{shown}"


@pytest.mark.parametrize(
    "line", [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
)
def test_a_command_without_shown_output_works(line, monkeypatch):
    match shlex.split(line.removeprefix(".venv/bin/"), comments=True):
        case ["stepdown", "web", *arguments]:
            if not (BUNDLE / "main.js").exists():
                pytest.skip("the workbench's page has not been bundled")
            with serving(*arguments, cwd=ROOT) as address, urlopen(address, timeout=30) as page:
                assert b"main.js" in page.read()
        case ["make", "run", file]:
            expected = (ROOT / file.removeprefix("FILE=")).with_suffix(".out").read_text("utf-8")
            assert make("--old-file=install", f"BIN={Path(sys.executable).parent}", "run", file) == expected
        case ["make", *targets]:
            assert make("--dry-run", *targets)
        case ["python", "-m", "pytest", folder]:
            assert any((ROOT / folder).glob("test_*.py"))
        case ["python", script, *arguments]:
            check_arguments(ROOT / script, arguments, monkeypatch)
        case _:
            pytest.fail("show this command in a `console` block, so that it is run")


def make(*arguments):
    if not shutil.which("make"):
        pytest.skip("needs make")
    return subprocess.check_output(["make", "--silent", "-C", ROOT, *arguments], text=True, timeout=120)


def check_arguments(script, arguments, monkeypatch):
    """The script is stopped as soon as it has parsed them."""
    compile(script.read_text("utf-8"), script, "exec")
    if arguments:
        parse = argparse.ArgumentParser.parse_args

        def parse_and_stop(parser):
            parse(parser, arguments)
            sys.exit(0)

        monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        monkeypatch.setattr("gc.set_threshold", lambda *_: None)
        with pytest.raises(SystemExit, match=r"^0$"):
            runpy.run_path(str(script), run_name="__main__")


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
    code = "\n".join(blocks(ROOT / "docs" / "api.md", "python"))
    assert code
    exec(code, {})

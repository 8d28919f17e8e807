"""Every example with a NAME.out is run, with NAME.in as its input.

A comment in its first lines may give the whole command, `stepdown run ...`, and an `exit status N`.
"""

import re
import shlex
import shutil

import pytest
from support.running import MAX_STEPS, ROOT, cli

SOURCES = sorted(path for path in (ROOT / "examples").rglob("*") if path.suffix in (".s", ".asm", ".c"))
HEADER_LINES = 10


def header(source):
    return "\n".join(source.read_text("utf-8").splitlines()[:HEADER_LINES])


@pytest.mark.parametrize(
    "source",
    [each for each in SOURCES if each.with_suffix(".out").exists()],
    ids=lambda path: path.relative_to(ROOT / "examples").as_posix(),
)
def test_an_example_prints_what_it_should(source, tmp_path):
    shutil.copytree(source.parent, tmp_path, dirs_exist_ok=True)
    command = re.search(r"stepdown run (.*?)\s*(`|\*/|$)", header(source), re.MULTILINE)
    status = re.search(r"exit status (\d+)", header(source))
    given = source.with_suffix(".in")
    arguments = shlex.split(command[1]) if command else [source.name]
    done = cli(
        "run",
        "--max-steps",
        20 * MAX_STEPS,
        *arguments,
        stdin=given.read_bytes() if given.exists() else b"",
        cwd=tmp_path,
    )
    assert done.stdout == source.with_suffix(".out").read_bytes(), done.err
    assert done.status == (int(status[1]) if status else 0), done.err


def test_no_example_goes_untried():
    """One without a NAME.out is part of another, or of a command in the manual or in a test."""
    users = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *(ROOT / "tests").rglob("test_*.py")]
    said = "\n".join(path.read_text("utf-8") for path in users)
    said += "\n".join(header(each) for each in SOURCES if each.with_suffix(".out").exists())
    assert [each for each in SOURCES if not each.with_suffix(".out").exists() and each.name not in said] == []

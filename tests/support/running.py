"""Build and run programs, and call the command line, all inside the test's own process."""

import contextlib
import io
import os
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

import stepdown
from stepdown.cli.main import dispatch

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
MAX_STEPS = 5_000_000


def build(program, machine=None, *, name=None, **settings):
    """`program` is source text, a `Path`, a `Source`, or a list of those. The rest are `Settings`."""
    name = name or ("test.s" if machine in (None, "mips") else "test.asm")
    parts = program if isinstance(program, list) else [program]
    files = [
        stepdown.Source(f"{index or ''}{name}", part) if isinstance(part, str) else part
        for index, part in enumerate(parts)
    ]
    return stepdown.build(files, stepdown.Settings(machine=machine, **settings))


def run(program, machine=None, *, stdin=b"", files=None, engine="auto", max_steps=MAX_STEPS, **settings):
    """A `Result`. `files` fills the guest's private file system: see `result.process.host.files.contents`."""
    host = stepdown.Host(
        stdin.encode() if isinstance(stdin, str) else stdin, files=stepdown.MemoryFiles(files)
    )
    return stepdown.run(build(program, machine, **settings), host=host, engine=engine, max_steps=max_steps)


def output(program, machine=None, **options):
    """What the program prints. It must end by itself."""
    result = run(program, machine, **options)
    assert result.stop.reason == "exited", "\n".join(map(stepdown.render, result.diagnostics))
    return result.stdout.decode(errors="surrogateescape")


def errors(program, machine=None, **settings):
    """The errors of a program that must not build."""
    with pytest.raises(stepdown.BuildError) as failure:
        build(program, machine, **settings)
    return [each for each in failure.value.diagnostics if each.severity == "error"]


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode(errors="replace")

    @property
    def err(self):
        return self.stderr.decode(errors="replace")


def cli(*arguments, stdin=b"", cwd=None, merge=False):
    """Carry out `stepdown ARGUMENTS`. With `merge`, standard error goes to standard output."""
    given, out = io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin), io.BytesIO()
    err = out if merge else io.BytesIO()
    streams = {
        name: io.TextIOWrapper(buffer, "utf-8", "backslashreplace", newline="\n", write_through=True)
        for name, buffer in {"stdin": given, "stdout": out, "stderr": err}.items()
    }
    with mock.patch.multiple(sys, **streams), contextlib.chdir(cwd or os.getcwd()):
        status = dispatch([str(each) for each in arguments])
    return Finished(status, out.getvalue(), b"" if merge else err.getvalue())

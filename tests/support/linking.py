"""A folder in which tests make files with stepdown's commands and with GNU's."""

import re
import shutil
import subprocess

import pytest
from support.running import cli

needs_gnu = pytest.mark.skipif(
    not all(map(shutil.which, ("mipsel-linux-gnu-gcc", "mipsel-linux-gnu-ld", "qemu-mipsel", "qemu-mips"))),
    reason="needs gcc and binutils for mipsel, and qemu-user",
)


class Workshop:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def write(self, **files):
        """`main_s="..."` makes `main.s`."""
        for key, text in files.items():
            (self / ".".join(key.rsplit("_", 1))).write_text(text)

    def attempt(self, command, **options):
        command = re.sub("^run ", "run --max-steps 1000000 ", command)
        return cli(*command.split(), cwd=self.folder, **options)

    def do(self, *commands):
        """What the last command prints. Each must succeed."""
        for command in commands:
            done = self.attempt(command)
            assert done.status == 0, f"{command}\n{done.err}"
        return done.out

    def refusal(self, command):
        done = self.attempt(command)
        assert done.status != 0
        assert "error[" in done.err and "internal" not in done.err
        return done.err

    def peer(self, command):
        return subprocess.run(command.split(), cwd=self.folder, capture_output=True, text=True, timeout=60)

    def gnu(self, *commands):
        """What the last of these binutils or gcc commands prints. Each must succeed, without a warning."""
        for command in commands:
            done = self.peer(f"mipsel-linux-gnu-{command}")
            assert (done.returncode, done.stderr) == (0, ""), command
        return done.stdout

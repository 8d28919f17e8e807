import subprocess
from pathlib import Path

import pytest
from support.backend import GCC, needs_gcc, needs_qemu
from support.c import on_every_target
from support.running import cli, output, run

from stepdown import Source

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.c"))
each_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)


@each_program
@on_every_target
@pytest.mark.parametrize("level", [0, 2])
def test_every_check_holds(program, machine, level):
    assert output(program, machine, optimise=level) == ""


@on_every_target
@pytest.mark.parametrize("ending", ["", "return;", "return 1;"])
def test_void_main_ends_with_status_0(machine, ending):
    result = run(Source("test.c", f"void main() {{ putchar('a'); {ending} }}"), machine)
    assert (result.stdout, result.status) == (b"a", 0)


@needs_gcc
@needs_qemu
@pytest.mark.parametrize(
    "name", ["expressions", "aggregates", "statements", "strings", "gnu", "calendar", "initializers"]
)
def test_gcc_agrees_with_the_checks(name, tmp_path):
    source = PROGRAMS[0].with_stem(name)
    subprocess.run([GCC, "-w", "-static", "-fgnu89-inline", source, "-o", tmp_path / "a"], check=True)
    assert subprocess.run(["qemu-mipsel", tmp_path / "a"], capture_output=True, check=True).stdout == b""


@needs_qemu
def test_an_executable_runs_on_linux(tmp_path):
    (tmp_path / "echo.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) { char *word = malloc(9);"
        'scanf("%s", word); printf("%s\\n%s", word, argv[1]); return 3; }'
    )
    assert cli("cc", "echo.c", "-o", "echo", cwd=tmp_path).status == 0
    result = subprocess.run(["qemu-mipsel", tmp_path / "echo", "two"], input=b"one", capture_output=True)
    assert (result.returncode, result.stdout) == (3, b"one\ntwo")

"""The recorded cases. The first line of each says where its expected result came from."""

import re
import shutil

import pytest
from support.running import CASES, MAX_STEPS, cli

FLAGS = {"delay_slots_on": ["--delay-slots"]}
STATUSES = {"exit_code": 42}


def cases(kind):
    paths = sorted(path for path in CASES.glob(f"*/{kind}/*") if path.suffix in (".s", ".asm"))
    return pytest.mark.parametrize("source", paths, ids=lambda path: f"{path.parts[-3]}/{path.stem}")


@cases("run")
@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_program_prints_what_its_peer_printed(source, engine, tmp_path):
    for path in [source, *source.parent.glob("*.inc")]:
        shutil.copy(path, tmp_path)
    given = source.with_suffix(".in")
    flags = ["--engine", engine, "--max-steps", 20 * MAX_STEPS, *FLAGS.get(source.stem, [])]
    done = cli("run", source.name, *flags, stdin=given.read_bytes() if given.exists() else b"", cwd=tmp_path)
    assert done.stdout == source.with_suffix(".out").read_bytes(), done.err
    assert done.status == STATUSES.get(source.stem, 0), done.err


@cases("assemble")
def test_a_source_assembles_to_the_recorded_object_code(source, tmp_path):
    done = cli("as", source, "-o", tmp_path / "out.obj")
    assert done.status == 0, done.err
    made, words = (tmp_path / "out.obj").read_bytes(), source.with_suffix(".hex")
    if words.exists():
        assert made == bytes.fromhex(words.read_text())
    else:
        wanted = source.with_suffix(".obj").read_bytes()
        assert [line.rstrip() for line in made.splitlines()] == [
            line.rstrip() for line in wanted.splitlines()
        ]


@cases("reject")
def test_a_mistake_is_reported_at_its_line(source):
    line = re.search(r"expect: line (\d+)", source.read_text("utf-8"))[1]
    done = cli("run", source, "-m", source.parts[-3], "--max-steps", 10_000)
    assert done.status == 65
    assert f"{source.name}:{line}:" in done.err

"""Give a target's readers one damaged file after another, all inside this process."""

import contextlib
import itertools
import json
import os
import re
import shlex
import shutil
import tomllib
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import mock

from support import random_code
from support.running import ROOT, cli

import stepdown
from fuzzing.damage import Damage, zipped
from fuzzing.findings import GAVE_UP, Finding
from fuzzing.serving import Served
from fuzzing.targets import HTTP, WORKBENCH, Target
from stepdown.grader.results import Grade
from stepdown.grader.spec import Spec
from stepdown.grader.submissions import Found
from stepdown.web.folder import Folder
from stepdown.web.workbench import RequestFailed, Workbench


class Attempt(NamedTuple):
    """`run` says in a word or two how the input was taken."""

    run: Callable[[], str]
    description: str
    data: bytes = b""
    may_loop: bool = False


def damaged_files(target: Target, rng: Random) -> Generator[Attempt, None, None]:
    """The working directory, which must be empty, becomes the scratch copy."""
    _lay_out(target)
    seeds = {
        each: {path: path.read_bytes() for path in sorted(Path().glob(each.seeds))} for each in target.readers
    }
    pages = "".join((ROOT / "docs" / page).read_text("utf-8") for page in target.manual)
    manual = "\n".join(re.findall(r"`([^`\n]+)`", pages)).encode()
    damage = Damage(rng, [manual, *(data for files in seeds.values() for data in files.values())])
    # A sleeping guest uses no CPU time, and a worker process would hide its tracebacks.
    with (
        mock.patch("time.sleep"),
        mock.patch("stepdown.cli.grade.grade_class", _grade_here),
        contextlib.closing(Served()) as served,
    ):
        askers = {WORKBENCH: _ask_workbench, HTTP: served.ask}
        for reader in itertools.cycle(target.readers):
            path, good = rng.choice(list(seeds[reader].items()))
            command, data = rng.choice(reader.commands), damage(good)
            run = partial(askers[command], data) if command in askers else partial(_type, command, path)
            path.write_bytes(data)
            yield Attempt(run, _filled(command, path), data, reader.may_loop)
            path.write_bytes(good)


def random_programs(rng: Random) -> Generator[Attempt, None, None]:
    def compare(kind: str, seed: int, policy: object) -> str:
        if difference := random_code.first_difference(kind, seed, policy):
            raise Finding(f"{kind} differs in {list(difference[1])}")
        return kind

    policies = [random_code.OPTIMISED] * 3 + [random_code.QUICK, random_code.BLOCKS]
    for kind in itertools.cycle([*random_code.KINDS, *[random_code.POINTERS] * 4]):
        arguments = kind, rng.randrange(1 << 32), rng.choice(policies)
        yield Attempt(partial(compare, *arguments), f"first_difference{arguments}")


def _lay_out(target: Target) -> None:
    for name, folder in {".": "examples", "cases": "tests/cases", "programs": "tests/c/programs"}.items():
        shutil.copytree(ROOT / folder, name, dirs_exist_ok=True)
    for name, seed in tomllib.loads(Path(__file__).with_name("seeds.toml").read_text("utf-8")).items():
        for number, each in enumerate(seed if isinstance(seed, list) else [seed]):
            path = Path(name.replace("*", str(number)))
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(_content(each))
    os.mkdir("made")
    for command in target.make:
        if (done := cli(*command.split())).status in (stepdown.Status.USAGE, stepdown.Status.BUILD_FAILED):
            raise RuntimeError(f"{command}\n{done.err}")


def _content(seed: object) -> bytes:
    if isinstance(seed, dict):
        return zipped({name: _content(each) for name, each in seed.items()})
    return str(seed).encode()


def _filled(command: str, path: Path) -> str:
    return command.format(file=path, stem=path.with_suffix(""), folder=path.parent)


def _type(command: str, path: Path) -> str:
    line, redirected, _ = _filled(command, path).partition(" < ")
    words = line.split()
    if words[-1].startswith("@"):
        text = os.fsdecode(path.read_bytes().replace(b"\0", b""))
        try:
            words[-1:] = shlex.split(text)
        except ValueError:
            words[-1:] = text.split()
    done = cli(*words, stdin=path.read_bytes() if redirected else b"5\n")
    if gave_up := GAVE_UP.search(done.err):
        raise Finding(done.err[gave_up.start() :][:200])
    refusal = re.search(r"^error\[([\w-]+)\]", done.err, re.MULTILINE)
    return refusal[1] if refusal else "accepted"


def _grade_here(spec: Spec, found: Iterable[Found], *, explain: bool, **_: object) -> Iterator[Grade]:
    return (stepdown.grade(spec, each.read(), explain=explain) for each in found)


def _ask_workbench(data: bytes) -> str:
    outcome, standing = "accepted", {"folder": os.getcwd()}
    with contextlib.closing(Workbench(Folder())) as workbench:
        for request in requests if isinstance(requests := json.loads(data), list) else []:
            match request:
                case [str(method), fields]:
                    if isinstance(fields, dict):
                        standing |= {name: fields[name] for name in ("view", "program") if name in fields}
                        fields = standing | fields
                    try:
                        json.dumps(workbench.answer(method, fields), allow_nan=False)
                    except RequestFailed as failure:
                        if GAVE_UP.search(str(failure)):
                            raise Finding(f"{method}: {failure}") from None
                        outcome = "refused"
    return outcome

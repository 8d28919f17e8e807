"""A grading spec once it has been read. It holds the instructor's files too, so it stands alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from stepdown import machines
from stepdown.engine.system import Event, Picture
from stepdown.grader.values import Place, Value
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.suggest import did_you_mean
from stepdown.tuples import NamedTuple

VERSION = 1

Ending = Literal["exit", "return", "stop", "input-ended", "fault", "step-limit", "limit"]


class File(NamedTuple):
    name: str
    data: bytes


class Match(NamedTuple):
    """One thing that some output must be. `text` is None until the reference solution has given it."""

    kind: Literal["equals", "contains", "lacks", "pattern", "similar", "assembled-from"]
    text: bytes | None
    least: float = 1.0  # how similar
    source: str = ""  # for an object program: the name of its source, and the machine that it is for
    machine: str = ""


class Output(NamedTuple):
    """A stream, a screen, a file that the program writes, or one that was handed in."""

    kind: Literal["stdout", "stderr", "screen-text", "writes", "submitted"]
    name: str
    matches: tuple[Match, ...]

    @property
    def title(self) -> str:
        titles = {"stdout": "the output", "stderr": "the error output", "screen-text": "the screen"}
        return titles.get(self.kind, f"the file {self.name}")


class Wanted(NamedTuple):
    """What a place must hold. With `is_open`, `value` is only the shape of what the reference leaves."""

    place: Place
    value: Value
    is_open: bool = False


class Called(NamedTuple):
    """A call that must be made: to a label, or to a trap by its number."""

    callee: str | int
    arguments: tuple[Value, ...] = ()
    state: tuple[Wanted, ...] = ()


class Cost(NamedTuple):
    """Marks fall in a straight line, from all at a count of `full` to none at `zero`."""

    measure: str
    full: int
    zero: int


class Test(NamedTuple):
    """Its fields are the keys of docs/grading-spec.md, which explains them."""

    name: str
    points: float = 1
    hidden: bool = False
    # Building
    runs: bool = True  # not so if it only looks at files that were handed in
    link: tuple[File, ...] = ()
    forbid: frozenset[str] = frozenset()
    # Setting up
    stdin: bytes = b""
    args: tuple[str, ...] = ()
    files: tuple[File, ...] = ()
    device_delay: int = 0
    seed: int = 0
    fill: int | Literal["random"] | None = None
    after: str = ""
    data: tuple[tuple[str, Value], ...] = ()
    set: tuple[tuple[Place, Value], ...] = ()
    call: str = ""
    arguments: tuple[Value, ...] = ()
    handler: tuple[Event, int] | None = None
    # Stopping
    stop_at: str = ""
    stop_visit: int = 1
    stop_after: int | None = None
    max_steps: int = 10_000_000
    max_system_calls: int | None = None
    max_seconds: float = 10
    max_memory: int = 64 << 20
    max_output: int = 1 << 20
    # Judging
    ends: tuple[str, ...] = ()
    status: int | Literal["reference"] | None = None
    outputs: tuple[Output, ...] = ()
    ignore: frozenset[str] = frozenset()
    tolerance: float = 0
    expect: tuple[Wanted, ...] = ()
    pixels: tuple[tuple[int, int, int], ...] = ()
    picture: Picture | Literal["reference"] | None = None
    calls: tuple[Called, ...] = ()
    call_counts: tuple[tuple[str | int, int, int | None], ...] = ()
    keeps_convention: bool = False
    preserves: tuple[Place, ...] = ()
    no_stray_writes: bool = False
    no_warnings: bool = False
    reads_all_input: bool = False
    check: bool = False
    cost: Cost | None = None

    @property
    def is_routine(self) -> bool:
        return bool(self.call or self.handler)

    def callees(self) -> Iterator[str | int]:
        yield from (each.callee for each in self.calls)
        yield from (each[0] for each in self.call_counts)


class Spec(NamedTuple):
    """`paths` are the files that it was read from, its own first."""

    title: str
    settings: Settings
    tests: tuple[Test, ...] = ()
    sources: tuple[str, ...] = ()
    includes: tuple[File, ...] = ()
    build_seconds: float = 10
    total_seconds: float = 240
    paths: tuple[str, ...] = ()

    @property
    def machine(self) -> Machine:
        assert self.settings.machine
        return machines.get(self.settings.machine)

    def test(self, name: str) -> Test:
        """By its name, or by its number, counting from 1."""
        known = {str(number): each for number, each in enumerate(self.tests, 1)}
        known |= {each.name: each for each in self.tests}
        if name not in known:
            help = did_you_mean(name, known) or "give its name or its number"
            raise BuildError(error("no-such-test", f"there is no test called `{name}`", help=help))
        return known[name]

"""Run a program to its end, and sum up how it ended in one status and a list of diagnostics."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

from stepdown.engine.describe import where
from stepdown.engine.host import Host
from stepdown.engine.memory import DEFAULT_LIMIT
from stepdown.engine.process import Process
from stepdown.engine.program import Engine
from stepdown.engine.stops import Stop
from stepdown.engine.system import System
from stepdown.machines.settings import Settings
from stepdown.source.diagnostics import Diagnostic
from stepdown.toolchain.build import DEFAULTS, Build, build
from stepdown.toolchain.inputs import Given
from stepdown.tuples import NamedTuple


class Status(IntEnum):
    """Exit statuses other than the guest's own. They follow sysexits.h, `timeout` and the shell."""

    USAGE = 2
    BUILD_FAILED = 65
    INPUT_ENDED = 66
    CHECK_FAILED = 67
    FAULT = 70
    IO_ERROR = 74
    LIMIT = 75
    STEP_LIMIT = 124
    INTERRUPTED = 130
    BROKEN_PIPE = 141


_STATUSES = {
    "fault": Status.FAULT,
    "limit": Status.LIMIT,
    "input-ended": Status.INPUT_ENDED,
    "budget": Status.STEP_LIMIT,
}


class Result(NamedTuple):
    """How a run ended. The process is as the run left it, so its registers and memory can be read."""

    process: Process[System]
    stop: Stop

    @property
    def status(self) -> int:
        """The guest's own exit status, or the `Status` for whatever stopped it."""
        if self.stop.reason == "exited":
            return self.stop.status
        return _STATUSES.get(self.stop.reason, Status.INTERRUPTED)

    @property
    def steps(self) -> int:
        return self.process.steps

    @property
    def stdout(self) -> bytes:
        return bytes(self.process.host.stdout)

    @property
    def stderr(self) -> bytes:
        return bytes(self.process.host.stderr)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The run's warnings, then the error that ended it, if one did."""
        return [*self.process.host.warnings, *filter(None, [self.stop.diagnostic])]


def run(
    program: Build | Given | Sequence[Given],
    settings: Settings = DEFAULTS,
    *,
    stdin: bytes | str = b"",
    host: Host | None = None,
    max_steps: int | None = None,
    engine: Engine = "auto",
    memory_limit: int = DEFAULT_LIMIT,
) -> Result:
    """Run a `Build`, or build files with `settings` and run them. Only building raises.

    Unless given a `host`, the guest reads `stdin`, its output is kept, and its files are in memory.
    """
    built = program if isinstance(program, Build) else build(program, settings)
    host = host or Host(stdin.encode() if isinstance(stdin, str) else stdin)
    process = built.program.start(host, engine=engine, memory_limit=memory_limit)
    try:
        return conclude(process, process.run(max_steps))
    finally:
        host.close_all()


def conclude(process: Process[System], stop: Stop) -> Result:
    """The result of a run that will not be resumed. If it was cut short, it says where it had got to."""
    if stop.reason == "budget":
        message = f"the program has not ended after {process.steps:,} instruction{'s' * (process.steps != 1)}"
        diagnostic = where(process, "error", "step-limit", message, "it was stopped here")
        help = "look for a loop that never ends, or allow more steps"
        stop = stop._replace(diagnostic=diagnostic._replace(help=help))
    elif stop.reason == "interrupted":
        diagnostic = where(process, "note", "interrupted", "the program was interrupted", "it was here")
        stop = stop._replace(diagnostic=diagnostic)
    return Result(process, stop)

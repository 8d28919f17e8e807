"""Connects a guest to this process's own streams, files, clock and Ctrl-C."""

from __future__ import annotations

import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from stepdown import Build, DiskFiles, Host, Result
from stepdown.cli import report
from stepdown.engine.host import FILE_LIMIT
from stepdown.engine.process import Process
from stepdown.engine.stops import Pause, Stop
from stepdown.engine.system import System
from stepdown.engine.terminal import keyboard
from stepdown.engine.tiering import NEVER
from stepdown.toolchain.running import conclude

PACED_SLICES_PER_SECOND = 60


@contextmanager
def console(
    built: Build,
    *,
    granted: Iterable[str] = (),
    output_limit: int | None = None,
    file_limit: int = FILE_LIMIT,
    seed: int | None = None,
) -> Iterator[Host]:
    """A host on the standard streams and the working directory. The terminal is put back afterwards."""
    keys, settings = keyboard(sys.stdin), built.settings
    host = Host(
        keys,
        partial(report.relay, sys.stdout),
        partial(report.relay, sys.stderr),
        files=DiskFiles(".", [*granted, *settings.devices.values()], [*built.files, *settings.read_from]),
        output_limit=output_limit,
        file_limit=file_limit,
        real_clock=True,
        seed=seed,
        on_warning=report.diagnostic,
    )
    try:
        yield host
    finally:
        keys.close()
        host.close_all()


def drive(
    process: Process[System],
    max_steps: int | None = None,
    speed: int | None = None,
    run: Callable[[int | None], Stop] | None = None,
) -> Result:
    """Run to the end or to Ctrl-C: at `speed` instructions a second, or else by `run` or `Process.run`."""
    with interruptible(process):
        stop = (
            _paced(process, NEVER if max_steps is None else max_steps, speed)
            if speed
            else (run or process.run)(max_steps)
        )
    return conclude(process, stop)


@contextmanager
def interruptible(process: Process[System]) -> Iterator[None]:
    """Ctrl-C stops the process between two instructions. A second one stops whatever is in the way."""

    def interrupt(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if process.host.is_waiting:
            raise Pause("interrupted")
        process.interrupt()

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _paced(process: Process[System], max_steps: int, speed: int) -> Stop:
    """Each slice has its own deadline, so that time spent waiting for a key is not made up in a rush."""
    steps, end = max(1, speed // PACED_SLICES_PER_SECOND), process.steps + max_steps
    while True:
        due = time.monotonic() + steps / speed
        stop = process.run(min(steps, end - process.steps))
        if stop.reason != "budget" or process.steps >= end:
            return stop
        try:
            with process.host.waiting():
                time.sleep(max(0.0, due - time.monotonic()))
        except Pause as pause:
            return Stop(pause.reason)

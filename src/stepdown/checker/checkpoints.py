"""Keeps enough of a plain run's past for a post-mortem. Every `run` imports this, so it is small."""

from __future__ import annotations

from time import process_time
from typing import TYPE_CHECKING

from stepdown.engine.tiering import NEVER

if TYPE_CHECKING:
    from stepdown.checker.shadow import Run
    from stepdown.engine.stops import Stop

INTERVAL = 1.0  # seconds of processor time
MAX_BYTES = 32 << 20  # a program that has written more is not made to pay for copies
THRIFT = 100  # between checkpoints, run at least this many times as long as the last one took


class Checkpoints:
    """`snapshots` are the last two, as the newer may be too late to show the cause."""

    def __init__(self, process: Run) -> None:
        self.process = process
        self.snapshots = [process.snapshot()]
        self._due = process_time() + INTERVAL

    def run(self, steps: int | None = None) -> Stop:
        """Like `Process.run`. The host forgets what it told the process before the older snapshot."""
        process = self.process
        end = NEVER if steps is None else process.steps + steps
        while (
            stop := process.run(end - process.steps, INTERVAL / 4)
        ).reason == "budget" and process.steps < end:
            if (started := process_time()) >= self._due and process.memory.bytes_written <= MAX_BYTES:
                self.snapshots = [self.snapshots[-1], process.snapshot()]
                process.host.forget_before(self.snapshots[0].host)
                self._due = started + max(INTERVAL, THRIFT * (process_time() - started))
        return stop

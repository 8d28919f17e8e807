"""The guest's surroundings when a page is its terminal. Nothing here may block."""

from __future__ import annotations

import time
from collections.abc import Callable

from stepdown import Host
from stepdown.debugger import Session
from stepdown.debugger.keyboard import Typed
from stepdown.tuples import NamedTuple


class Tail(NamedTuple):
    """How much of the console's end is shown."""

    bytes: int
    lines: int


WHILE_RUNNING = Tail(12 << 10, 200)
AT_REST = Tail(256 << 10, 5000)


class Echo(NamedTuple):
    """Typed text, and how much had been printed and read before it."""

    printed: int
    read: int
    data: bytes


class Keyboard(Typed):
    """As on a terminal, lines are echoed and single keys are not."""

    def __init__(self) -> None:
        super().__init__(None, lambda: None)
        self.host = Host()
        self.wants_keys = False
        self.is_polled = False  # the guest last found nothing here, and went on running
        self.echoes: list[Echo] = []

    def read(self, *, keys: bool, wait: bool) -> bytes | None:
        self.wants_keys, self.is_polled = keys, not (wait or self.waiting or self.has_ended)
        line, newline, rest = self.waiting.partition(b"\n")
        if keys or not self.waiting:
            return super().read(keys=keys, wait=wait)
        self.waiting = rest
        self.echoes.append(Echo(self.host.printed, len(self.host.input), bytes(line + newline)))
        return self.echoes[-1].data


class RestingHost(Host):
    """A sleep ends the present slice of the run, and says when the next may begin."""

    wakes_at = 0.0
    end_slice: Callable[[], None] = staticmethod(lambda: None)

    def sleep(self, seconds: float) -> None:
        def rest() -> None:
            self.wakes_at = time.monotonic() + seconds
            self.end_slice()

        self.recorded(rest)


def transcript(session: Session, echoes: list[Echo], tail: Tail) -> list[tuple[str, str]]:
    """The console as it stood at the present step: runs of output and of input."""
    host = session.process.host
    output = session.output(max(0, host.printed - tail.bytes))
    output = b"\n".join(output.rsplit(b"\n", tail.lines)[-tail.lines :])
    start = host.printed - len(output)
    pieces, done = [("note", b"(earlier output is not shown)\n")] * (start > 0), 0
    for echo in echoes[-tail.lines :]:
        if echo.read < host.position and start <= echo.printed <= host.printed:
            pieces += [("output", output[done : echo.printed - start]), ("input", echo.data)]
            done = max(done, echo.printed - start)
    pieces.append(("output", output[done:]))
    return [(stream, data.decode(errors="replace")) for stream, data in pieces if data]

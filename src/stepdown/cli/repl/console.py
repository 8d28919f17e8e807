"""Standard output and Ctrl-C, which a debugger shares with its guest."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stepdown.debugger import Event, Session
from stepdown.engine.stops import Pause

SECONDS_BETWEEN_SHOWINGS = 0.05


class Console:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.shown = 0  # bytes of the guest's output
        self._is_mid_line = False
        session.on_output = self._catch_up

    def _catch_up(self) -> None:
        if fresh := self.session.output(self.shown):
            self.shown += len(fresh)
            sys.stdout.flush()
            sys.stdout.buffer.write(fresh)
            sys.stdout.buffer.flush()
            self._is_mid_line = not fresh.endswith(b"\n")

    def end_line(self) -> None:
        print(end="\n" * self._is_mid_line, flush=True)
        self._is_mid_line = False

    def say(self, text: str) -> None:
        self.end_line()
        print(text, flush=True)

    def write(self, text: str) -> None:
        """Part of a line, or several."""
        print(text, end="", flush=True)
        self._is_mid_line = not text.endswith("\n") if text else self._is_mid_line

    def drive(self, start: Callable[[], Event]) -> Event:
        """See a movement through. Output that a move backwards undoes is shown again when it is redone."""
        session = self.session
        session.seconds = SECONDS_BETWEEN_SHOWINGS
        try:
            with self.interruptible():
                event = start()
                while event.reason == "running":
                    self._catch_up()
                    event = session.resume()
        finally:
            session.seconds = None
        self._catch_up()
        self.shown = session.process.host.printed
        return event

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        def interrupt(number: int, frame: object) -> None:
            self.session.interrupt()
            if self.session.process.host.is_waiting:
                raise Pause("interrupted")

        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)

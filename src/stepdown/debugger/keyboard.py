"""The guest's input: what the front end has typed, and then what its own keyboard gives, if it has one."""

from __future__ import annotations

from collections.abc import Callable

from stepdown.engine.host import Keyboard
from stepdown.engine.stops import Pause


class Typed:
    """With nothing `behind` it, a guest that wants more pauses rather than blocks."""

    def __init__(self, behind: Keyboard | None, before_waiting: Callable[[], object]) -> None:
        self.behind = behind
        self.is_interactive = behind is None or behind.is_interactive
        self.waiting = bytearray()
        self.has_ended = False
        self._before_waiting = before_waiting

    def read(self, *, keys: bool, wait: bool) -> bytes | None:
        if self.waiting or self.has_ended:
            data, self.waiting = bytes(self.waiting), bytearray()
            return data
        if self.behind:
            self._before_waiting()
            return self.behind.read(keys=keys, wait=wait)
        if wait:
            raise Pause("waiting")
        return None

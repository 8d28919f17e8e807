"""Input for a guest that must never block: it pauses instead, and goes on once something has been typed."""

from __future__ import annotations

from stepdown.engine.stops import Pause


class Typed:
    is_interactive = True

    def __init__(self) -> None:
        self.waiting = bytearray()
        self.has_ended = False

    def read(self, *, keys: bool, wait: bool) -> bytes | None:
        if self.waiting or self.has_ended:
            data, self.waiting = bytes(self.waiting), bytearray()
            return data
        if wait:
            raise Pause("waiting")
        return None

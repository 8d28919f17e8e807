"""At the prompts of `spim` and `lc3sim`, a script's commands and the program's input are one stream."""

from __future__ import annotations

from stepdown.engine.host import Host
from stepdown.engine.terminal import Pipe


class SharedInput:
    """`data` has arrived, and no one has read it yet."""

    def __init__(self, data: bytes = b"", more: Pipe | None = None) -> None:
        self.data = bytearray(data)
        self.more = more

    def line(self) -> str | None:
        while b"\n" not in self.data and self.more and (piece := self.more.read(keys=False, wait=True)):
            self.data += piece
        end = self.data.find(b"\n") + 1 or len(self.data)
        line = self.data[:end].decode(errors="surrogateescape")
        del self.data[:end]
        return line.strip() if line else None

    def lend(self, host: Host) -> None:
        host.input += self.data

    def take_back(self, host: Host) -> None:
        """What the program has not read may be commands."""
        self.data = host.input[host.position :]
        del host.input[host.position :]

"""The real keyboard: a pipe, a file, or a person at a terminal.

A terminal normally edits a line and hands it over at Enter, which suits `read_int`. A machine that
reads single keys needs each at once, and echoes them itself. So the terminal follows whichever kind
of read came last, and `close` puts it back as it was found. Ctrl-C works in both modes.
"""

from __future__ import annotations

import os
import sys
from io import BufferedIOBase
from typing import TextIO

PIECE = 1 << 16


class Pipe:
    """Input that no one is typing. Nothing is read until the guest asks."""

    is_interactive = False

    def __init__(self, stream: BufferedIOBase | None) -> None:
        self._stream = stream

    def read(self, *, keys: bool, wait: bool) -> bytes | None:
        return self._stream.read1(PIECE) if self._stream else b""

    def close(self) -> None:
        """There is nothing to put back."""


if sys.platform == "win32":

    class Terminal(Pipe):
        """Windows has no mode to change: `msvcrt` reads keys past the console's line editor."""

        is_interactive = True

        def read(self, *, keys: bool, wait: bool) -> bytes | None:
            import msvcrt
            import time

            if not keys:
                return (super().read(keys=keys, wait=wait) or b"").replace(b"\r\n", b"\n")
            while not msvcrt.kbhit():  # a blocking read would swallow Ctrl-C
                if not wait:
                    return None
                time.sleep(0.01)
            key = msvcrt.getwch()
            return b"" if key == "\x1a" else key.replace("\r", "\n").encode(errors="replace")

else:

    class Terminal(Pipe):
        is_interactive = True

        def __init__(self, stream: BufferedIOBase) -> None:
            super().__init__(stream)
            self._descriptor = stream.fileno()
            self._found: list[int | list[bytes | int]] | None = None  # the line mode, while in key mode

        def read(self, *, keys: bool, wait: bool) -> bytes | None:
            import select

            if not keys:
                self.close()
            elif self._found is None:
                self._take_keys()
            if not select.select([self._descriptor], [], [], None if wait else 0)[0]:
                return None
            data = os.read(self._descriptor, 1 if keys else PIECE)
            return b"" if keys and data == b"\x04" else data  # Ctrl-D, which only the line editor knows

        def close(self) -> None:
            if self._found is not None:
                import signal
                import termios

                for number in (signal.SIGTERM, signal.SIGQUIT, signal.SIGTSTP):
                    signal.signal(number, signal.SIG_DFL)
                termios.tcsetattr(self._descriptor, termios.TCSANOW, self._found)
                self._found = None

        def _take_keys(self) -> None:
            import signal
            import termios
            import tty

            self._found = termios.tcgetattr(self._descriptor)
            for number in (signal.SIGTERM, signal.SIGQUIT, signal.SIGTSTP):
                signal.signal(number, self._yield_to)
            tty.setcbreak(self._descriptor, termios.TCSANOW)

        def _yield_to(self, number: int, frame: object) -> None:
            """Be killed or suspended with the terminal put back, and take it again on `fg`."""
            self.close()
            os.kill(os.getpid(), number)
            self._take_keys()


def keyboard(stream: TextIO | None) -> Pipe:
    """The keyboard behind standard input. Whoever asks for it closes it."""
    buffer = stream.buffer if stream else None
    if not isinstance(buffer, BufferedIOBase):
        return Pipe(None)
    return Terminal(buffer) if buffer.isatty() else Pipe(buffer)

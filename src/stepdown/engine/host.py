"""Everything outside the machine: console, files, clock and randomness.

A process is deterministic given what its host told it. The host keeps those answers, so after a
rewind it gives the same ones again without touching the world: nothing is printed, written or
waited for twice.
"""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol, TypeVar, cast

from stepdown.engine.files import File, Files, MemoryFiles, Opening
from stepdown.engine.stops import LimitReached, Pause
from stepdown.isa.effects import NO_INPUT
from stepdown.source.diagnostics import Diagnostic, warning
from stepdown.tuples import NamedTuple

T = TypeVar("T")
Sink = Callable[[bytes], object]

UNLIMITED = 1 << 62
CAPTURE_LIMIT = 64 << 20
FILE_LIMIT = 256 << 20
MAX_OPEN_FILES = 256
MAX_FILES_CREATED = 10_000
MAX_INPUT_BYTES = 1 << 30  # all of it is kept, for replays
MAX_LINE_BYTES = 16 << 20
MAX_PENDING = 1 << 16
MAX_WARNINGS = 20


class Keyboard(Protocol):
    """Where console input comes from. It may raise `Pause` instead of waiting."""

    is_interactive: bool

    def read(self, *, keys: bool, wait: bool) -> bytes | None:
        """Some bytes; none at the end of input; None if told not to wait and there is nothing yet.

        With `keys` a terminal delivers each key at once and does not echo it.
        """


class Mark(NamedTuple):
    """How far a host has got."""

    input: int
    output: int
    answers: int


class Host:
    """Without sinks, output is kept in `stdout` and `stderr`. On a virtual clock only sleep takes time."""

    def __init__(
        self,
        stdin: bytes | Keyboard = b"",
        stdout: Sink | None = None,
        stderr: Sink | None = None,
        *,
        files: Files | None = None,
        output_limit: int | None = None,
        file_limit: int = FILE_LIMIT,
        real_clock: bool = False,
        seed: int | None = None,
        on_warning: Callable[[Diagnostic], object] | None = None,
    ) -> None:
        self.input = bytearray(stdin if isinstance(stdin, bytes) else b"")
        self.position = 0
        self.stdout, self.stderr = bytearray(), bytearray()
        self.printed = 0  # bytes on both streams, up to the present step
        self.output_limit = (UNLIMITED if stdout else CAPTURE_LIMIT) if output_limit is None else output_limit
        self.files = files or MemoryFiles()
        self.warnings: dict[Diagnostic, None] = {}
        self.is_waiting = False  # for input or in a sleep, so that Ctrl-C has to break in
        self.is_interrupted = False
        self._keyboard = None if isinstance(stdin, bytes) else stdin
        self.is_interactive = bool(self._keyboard and self._keyboard.is_interactive)
        self._write, self._write_error = stdout or self.stdout.extend, stderr or self.stderr.extend
        self._pending = bytearray()
        self._shown = 0
        self._file_limit = self._file_room = file_limit
        self._open: dict[int, File] = {}
        self._openings: dict[int, tuple[str, Opening]] = {}
        self._created: set[str] = set()
        self._real_clock = real_clock
        self._slept = 0.0
        self._seed = seed
        self._on_warning = on_warning
        self._answers: list[object] = []
        self._undo: list[tuple[int, Callable[[], object]]] = []  # for each answer that moved a file
        self._forgotten = self._asked = 0

    # Recording

    def recorded(self, ask: Callable[[], T]) -> T:
        """What `ask` gave, or the `OSError` it raised, when the run first came this way."""
        if not self.is_replaying:
            try:
                self._answers.append(ask())
            except OSError as failure:
                self._answers.append(failure.with_traceback(None))
        answer = self._answers[self._asked - self._forgotten]
        self._asked += 1
        if isinstance(answer, OSError):
            raise OSError(answer.errno or errno.EBADF, answer.strerror)
        return cast(T, answer)

    @property
    def is_replaying(self) -> bool:
        return self._asked < self._forgotten + len(self._answers)

    def mark(self) -> Mark:
        return Mark(self.position, self.printed, self._asked)

    def rewind(self, mark: Mark) -> None:
        self.flush()
        self.position, self.printed, self._asked = mark

    def forget_before(self, mark: Mark) -> None:
        """Free the answers that no snapshot still in use needs."""
        del self._answers[: mark.answers - self._forgotten]
        self._undo = [each for each in self._undo if each[0] >= mark.answers]
        self._forgotten = mark.answers

    def diverge(self) -> None:
        """The past was changed, so what was recorded beyond this point no longer applies.

        Files are reopened and put back at their old offsets. What was written to them stays.
        """
        while self._undo and self._undo[-1][0] >= self._asked:
            with suppress(OSError, KeyError):
                self._undo.pop()[1]()
        del self._answers[self._asked - self._forgotten :]
        self._shown = self.printed

    # Console output

    def write(self, data: bytes, *, error: bool = False) -> None:
        room = self.output_limit - self.printed
        fresh = data[max(0, self._shown - self.printed) : room]
        self._shown += len(fresh)
        if error:
            self.flush()
            self._write_error(fresh)
        else:
            self._pending += fresh
            if len(self._pending) > MAX_PENDING:
                self.flush()
        if len(data) > room:
            message = f"the program has printed all that it may: {_bytes(self.output_limit)}"
            raise LimitReached("output-limit", message, "is it printing in an endless loop?")
        self.printed += len(data)

    def offer(self, data: bytes) -> bool:
        """Write, unless that would pass the limit."""
        fits = self.printed + len(data) <= self.output_limit
        if fits:
            self.write(data)
        return fits

    def flush(self) -> None:
        if self._pending:
            data = bytes(self._pending)
            self._pending.clear()
            self._write(data)

    def warn(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings[diagnostic] = None
            if self._on_warning:
                self.flush()
                self._on_warning(diagnostic)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Ctrl-C breaks into a wait, and one that came just before prevents it."""
        self.flush()
        self.is_waiting = True
        try:
            if self.is_interrupted:
                raise Pause("interrupted")
            yield
        finally:
            self.is_waiting = False

    # Console input. What has arrived stays in `input`, so a read gives the same on every visit.

    def next_byte(self, ahead: int = 0) -> int:
        place = self.position + ahead
        return self.input[place] if place < len(self.input) else NO_INPUT

    def read_byte(self, *, keys: bool = False) -> int | None:
        """Wait for a byte; None at the end of input."""
        if not self.has_input(keys=keys):
            return None
        self.position += 1
        return self.input[self.position - 1]

    def has_input(self, *, keys: bool = False) -> bool:
        """Wait until there is a byte to read or the input has ended, and say which."""
        return self.position < len(self.input) or self._receive(keys=keys, wait=True)

    def key_ready(self, *, keys: bool = True) -> bool:
        """Whether a key is waiting. Piped input is never late, so a run does not depend on its timing."""
        if not self.is_interactive:
            return self.has_input(keys=keys)
        return self.recorded(lambda: self.position < len(self.input) or self._receive(keys=keys, wait=False))

    @property
    def input_has_ended(self) -> bool:
        """Whether a guest that polls should give up. A person may always type more."""
        return not self.is_interactive and not self.has_input()

    def read_line(self, most: int = MAX_LINE_BYTES) -> bytes:
        """Up to `most` bytes, stopping after a newline. Empty at the end of input."""
        start = searched = self.position
        while (end := self.input.find(b"\n", searched, start + most) + 1) == 0:
            searched = len(self.input)
            if searched >= start + most or not self._receive(keys=False, wait=True):
                end = min(searched, start + most)
                break
        self.position = end
        return bytes(self.input[start:end])

    def read_input(self, most: int) -> bytes:
        """As `read` on a descriptor: a line from a person; from a pipe, a line and all else that has come."""
        if self.is_interactive:
            return self.read_line(most)
        start = self.position
        self.read_line(most)
        self.position = start + self.recorded(lambda: min(most, len(self.input) - start))
        return bytes(self.input[start : self.position])

    def _receive(self, *, keys: bool, wait: bool) -> bool:
        if self._keyboard is None:
            return False
        with self.waiting():
            data = self._keyboard.read(keys=keys, wait=wait)
        if data == b"":
            self._keyboard = None
        if data and len(self.input) >= MAX_INPUT_BYTES:
            raise LimitReached(
                "input-limit", f"the program has read all that it may: {_bytes(MAX_INPUT_BYTES)}"
            )
        self.input += data or b""
        return bool(data)

    # Files. Handles start at 3, after the console's. Failures are `OSError`s.

    def open(self, name: str, how: Opening) -> int:
        def really() -> int:
            is_one_too_many = (
                how.create and name not in self._created and len(self._created) >= MAX_FILES_CREATED
            )
            if len(self._open) >= MAX_OPEN_FILES or is_one_too_many:
                limits = f"a program may have {MAX_OPEN_FILES} files open, and create {MAX_FILES_CREATED:,}"
                self.warn(warning("too-many-files", limits, help="does it close each file?"))
                raise OSError(errno.EMFILE, "too many files")
            handle = next(number for number in range(3, MAX_OPEN_FILES + 3) if number not in self._open)
            try:
                self._open[handle] = self.files.open(name, how)
            except PermissionError as refusal:
                self.warn(warning("file-refused", f"the program may not open `{name}`: {refusal.strerror}"))
                raise
            self._created.update([name] * how.create)
            self._openings[handle] = name, how._replace(truncate=False, exclusive=False)
            self._undo.append((self._asked, lambda: self._open.pop(handle).close()))
            return handle

        return self.recorded(really)

    def read_file(self, handle: int, most: int) -> bytes:
        return self.recorded(lambda: self._file(handle).read(min(most, self._file_limit)))

    def write_file(self, handle: int, data: bytes) -> int:
        def really() -> int:
            file = self._file(handle)
            self._spend_file_room(len(data))
            return file.write(data)

        return self.recorded(really)

    def seek(self, handle: int, offset: int, whence: int) -> int:
        def really() -> int:
            file = self._file(handle)
            if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
                raise OSError(errno.EINVAL, "no such origin")
            here, end = file.seek(0, os.SEEK_CUR), file.seek(0, os.SEEK_END)
            file.seek(here, os.SEEK_SET)
            self._spend_file_room(max(0, (0, here, end)[whence] + offset - end))  # a gap takes room too
            return file.seek(offset, whence)

        return self.recorded(really)

    def close(self, handle: int) -> None:
        def really() -> None:
            self._file(handle).close()
            del self._open[handle]
            opening = self._openings[handle]
            self._undo.append((self._asked, lambda: self._reopen(handle, *opening)))

        self.recorded(really)

    def remove(self, name: str) -> None:
        self.recorded(lambda: self.files.remove(name))

    def close_all(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _file(self, handle: int) -> File:
        """The file, about to be moved."""
        if handle not in self._open:
            raise OSError(errno.EBADF, "no such open file")
        with suppress(OSError):  # a granted pipe has no offset
            offset = self._open[handle].seek(0, os.SEEK_CUR)
            self._undo.append((self._asked, lambda: self._open[handle].seek(offset, os.SEEK_SET)))
        return self._open[handle]

    def _reopen(self, handle: int, name: str, how: Opening) -> None:
        self._open[handle], self._openings[handle] = self.files.open(name, how), (name, how)

    def _spend_file_room(self, size: int) -> None:
        if size > self._file_room:
            raise LimitReached(
                "file-limit", f"the program has written all that it may: {_bytes(self._file_limit)}"
            )
        self._file_room -= size

    # Time and chance

    def now(self) -> float:
        """Seconds since 1970."""
        return self.recorded(time.time if self._real_clock else lambda: self._slept)

    def sleep(self, seconds: float) -> None:
        def really() -> None:
            self._slept += seconds
            if self._real_clock:
                with self.waiting():
                    time.sleep(seconds)

        self.recorded(really)

    def entropy(self) -> int:
        """64 random bits, for seeding a guest's generator. They follow from `seed`, if there is one."""
        if self._seed is None:
            return self.recorded(lambda: int.from_bytes(os.urandom(8)))
        import random

        return self.recorded(lambda: random.Random(f"{self._seed}/{self._asked}").getrandbits(64))


def _bytes(count: int) -> str:
    return f"{count:,} byte{'s' * (count != 1)}"

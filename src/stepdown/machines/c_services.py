"""What the C library asks of a machine that has no operating system: files, the time, and a way to stop.

`libc/small/system.c` makes the requests. Each is a number and its arguments, in words on the stack,
and the answer is a word: the negative of an `errno` value, if it failed.
"""

from __future__ import annotations

import errno
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from stepdown.engine.stops import Fault
from stepdown.engine.system import System
from stepdown.machines.guest_files import error_number, name_at, opening

if TYPE_CHECKING:
    from stepdown.engine.process import Process

S = TypeVar("S", bound=System)

BINARY = 0x4000  # as in `libc/primitives.h`; a file opened with this flag has it in its descriptor too
STDOUT, STDERR = 1, 2


def stack_overflow() -> Fault:
    help = "does a recursion never end, or is a local array too large?"
    return Fault("stack-overflow", "the stack is full", help)


def array_too_large() -> Fault:
    message = "there is no room for this variable-length array"
    return Fault("stack-overflow", message, "is its length huge, or negative?")


def serve(process: Process[S], stack_pointer: int) -> int:
    try:
        return _Request(process, stack_pointer).answer()
    except OSError as failure:
        return -error_number(failure)


class _Request(Generic[S]):
    """Where a `char` is wider than a byte, a text file has its low byte and a binary file has all of it."""

    def __init__(self, process: Process[S], address: int) -> None:
        self.process, self.host = process, process.host
        self.address = address
        self.word_bits, self.char_bytes = process.architecture.word_bits, process.architecture.unit_bytes

    def answer(self) -> int:
        actions: list[Callable[[], int | None]] = [
            self.open,
            lambda: self.host.close(self.file()[0]),
            self.read,
            self.write,
            self.seek,
            lambda: self.host.remove(self.name()),
            lambda: self.store_long(self.word(), int(self.host.now())),
            lambda: self.store_long(self.word(), self.process.steps),  # each instruction takes a microsecond
        ]
        number = self.word()
        return (actions[number]() or 0) if number < len(actions) else -errno.EINVAL

    def word(self) -> int:
        word = self.process.load(self.address, self.word_bits)
        self.address += self.process.units(self.word_bits)
        return word

    def name(self) -> str:
        return name_at(self.process, self.word())

    def file(self) -> tuple[int, int]:
        """The host's handle, and how many bytes of the file make a `char`."""
        descriptor = self.word()
        return descriptor & ~BINARY, self.char_bytes if descriptor & BINARY else 1

    def store_long(self, address: int, number: int) -> None:
        bits = 2 * self.word_bits
        self.process.write(address, (number % (1 << bits)).to_bytes(bits // 8, self.process.byte_order))

    def open(self) -> int:
        name, flags = self.name(), self.word()
        return self.host.open(name, opening(flags)) | flags & BINARY

    def read(self) -> int:
        (handle, width), address = self.file(), self.word()
        data = self.host.read_file(handle, self.word() * width)
        chars = [data[at : at + width].ljust(self.char_bytes, b"\0") for at in range(0, len(data), width)]
        self.process.write(address, b"".join(chars))
        return len(chars)

    def write(self) -> int:
        (handle, width), address, size = self.file(), self.word(), self.word()
        data = self.process.read(address, size)[:: self.char_bytes // width]
        if handle not in (STDOUT, STDERR):
            return self.host.write_file(handle, data) // width
        self.host.write(data, error=handle == STDERR)
        return size

    def seek(self) -> None:
        (handle, width), address, whence = self.file(), self.word(), self.word()
        if handle <= STDERR:
            raise OSError(errno.ESPIPE, "the console has no position")
        data = self.process.read(address, self.process.units(2 * self.word_bits))
        offset = int.from_bytes(data, self.process.byte_order, signed=True)
        self.store_long(address, self.host.seek(handle, offset * width, whence) // width)

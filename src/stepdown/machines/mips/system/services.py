"""System calls 1 to 17, which SPIM and MARS share, and the way to all the others.

Printing a number, string or character is part of `syscall`'s own meaning, so that it stays in fast
code. So is reading a character that has already arrived.
"""

from __future__ import annotations

import errno
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.describe import place_of
from stepdown.engine.host import MAX_LINE_BYTES
from stepdown.engine.stops import Exit, Fault, InputEnded
from stepdown.isa.cpu import Cpu
from stepdown.isa.operations import float_bits
from stepdown.isa.values import Register
from stepdown.machines.guest_files import name_at, opening
from stepdown.machines.mips.registers import A0, A1, A2, F0, F12, HEAP_END, HEAP_LIMIT, V0, upper_half
from stepdown.machines.shortcuts import Meaning, perform
from stepdown.source.diagnostics import note
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

MARS_CALLS, LINUX_CALLS, LOADER_CALLS = range(30, 60), range(4000, 5000), range(9000, 9008)
NEWLINE = 10

DOUBLE_ARGUMENT, DOUBLE_RESULT = (F12, upper_half(F12)), (F0, upper_half(F0))

INTEGER = rb"[-+]?\d{1,100}"
REAL = rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:infinity|inf|nan))"


class Service(NamedTuple):
    """`reads` and `writes` are its registers, apart from the number in `$v0`."""

    name: str
    action: Callable[[MipsProcess], None]
    reads: tuple[Register, ...] = ()
    writes: tuple[Register, ...] = ()
    meaning: Meaning | None = None  # the same as `action`, for fast code


def register_service(
    name: str, meaning: Meaning, reads: tuple[Register, ...], writes: tuple[Register, ...]
) -> Service:
    """One that needs only registers."""
    return Service(name, partial(perform, meaning), reads, writes, meaning)


@lru_cache(maxsize=256)
def find(number: int) -> Service:
    """The service with this number. For a number that has none, one that faults."""
    found = SERVICES.get(number)
    if found is None and number in MARS_CALLS:
        from stepdown.machines.mips.system import mars

        found = mars.SERVICES.get(number)
    elif number in LINUX_CALLS:
        from stepdown.machines.mips.system import linux

        found = linux.find(number)
    elif number in LOADER_CALLS:
        from stepdown.machines.mips.dynamic import serve

        found = Service("the dynamic loader", partial(serve, number=number))
    return found or Service("unknown", _unknown)


def _unknown(process: MipsProcess) -> NoReturn:
    number = process.signed(V0)
    if number == 0:
        help = "put the service's number in $v0 first, as in `li $v0, 10`"
    else:
        help = "set $v0 just before each `syscall`: reading a number or calling a procedure changes it"
    raise Fault("unknown-syscall", f"there is no system call {number}", help)


def refusal(message: str, help: str = "") -> Fault:
    """A service cannot do what it was asked."""
    return Fault("bad-syscall", message, help)


def _mention_dialect(process: MipsProcess, consequence: str) -> None:
    """Say once that a guess at the dialect has changed a result."""
    image, host = process.system.image, process.host
    if image.dialect_evidence and all(each.code != "dialect" for each in host.warnings):
        message = f"this program was taken to be for {str(image.dialect).upper()}, so {consequence}"
        remark = note("dialect", message, place_of(process, process.pc), help="choose with `--dialect`")
        host.warn(remark.also(*image.dialect_evidence))


# Floating point


def float_argument(process: MipsProcess, width: int) -> int:
    low, high = (process[each] for each in DOUBLE_ARGUMENT)
    return low if width == 32 else high << 32 | low


def set_float_result(process: MipsProcess, width: int, number: float) -> None:
    bits = float_bits(number, width)
    for half, register in enumerate(DOUBLE_RESULT[: width // 32]):
        process[register] = bits >> 32 * half


def _print_float(width: int, process: MipsProcess) -> None:
    from stepdown.machines.mips.system.float_text import as_c, as_java

    is_c = process.system.manners.prints_floats_as_c
    if is_c:
        _mention_dialect(process, "floating-point numbers are printed in SPIM's way")
    process.host.write((as_c if is_c else as_java)(float_argument(process, width), width).encode())


# Console input


def without_line_end(line: bytes) -> bytes:
    return line.removesuffix(b"\n").removesuffix(b"\r")


def _read_number(process: MipsProcess, pattern: bytes, kind: str) -> bytes:
    """The number that the next line starts with."""
    system, line = process.system, process.host.read_line()
    if not line and not system.manners.reads_zero_at_end:
        raise InputEnded
    if not line:
        _mention_dialect(process, "reading a number after the end of input gives 0")
        return b"0"
    text = line.removeprefix(b"\xef\xbb\xbf").strip()
    found = re.match(pattern, text)
    number = found[0] if found else b"0"
    if number != text:
        _reject_input(process, text, f"is not {kind}", number)
    return number


def _reject_input(process: MipsProcess, text: bytes, complaint: str, taken_as: bytes) -> None:
    """MARS's exception is raised only where someone is counting on it."""
    system, message = process.system, f"the input {text[:40].decode(errors='replace')!r} {complaint}"
    is_expected = system.handler is not None or system.manners.insists
    help = "each number that the program reads takes a line of its own"
    if system.manners.refuses_junk and is_expected:
        raise refusal(message, help)
    process.warn("bad-input", f"{message}; it was read as {taken_as.decode()}", help)


def _read_int(process: MipsProcess) -> None:
    text = _read_number(process, INTEGER, "an integer")
    number = int(text)
    wrapped = (number + (1 << 31)) % (1 << 32) - (1 << 31)
    if wrapped != number:
        _reject_input(process, text, "does not fit in 32 signed bits", b"%d" % wrapped)
    process[V0] = number


def _read_float(width: int, process: MipsProcess) -> None:
    set_float_result(process, width, float(_read_number(process, REAL, "a number")))


def _read_whole_line(process: MipsProcess, most: int) -> bytes:
    """The start of the next line, which ends in a newline even if the input did not."""
    line = process.host.read_line()
    if not line:
        raise InputEnded
    text = without_line_end(line)
    if len(text) > most:
        _mention_dialect(process, "the rest of this line of input is dropped")
    return (text + b"\n")[:most]


def _read_string(process: MipsProcess) -> None:
    host, size = process.host, process.signed(A1)
    room = max(0, min(size - 1, MAX_LINE_BYTES))
    if size <= 0:
        process.warn(
            "no-room", f"read_string was given room for {size} bytes", "put the buffer's size in $a1"
        )
    if process.system.manners.reads_whole_lines:
        text = _read_whole_line(process, room)
    else:
        text = host.read_line(room)
        if text.endswith(b"\r") and host.next_byte() == NEWLINE:
            text += host.read_line(1)
        text = text.replace(b"\r\n", b"\n")
    if size > 0:
        process.write(process[A0], text + b"\0")


def _read_char(process: MipsProcess) -> None:
    host = process.host
    if process.system.manners.reads_whole_lines:
        process[V0] = _read_whole_line(process, 1)[0]
        return
    byte = host.read_byte(keys=True)
    if byte is not None and host.is_interactive:
        host.write(bytes([byte]), error=True)  # a terminal does not echo single keys
    process[V0] = NEWLINE if byte is None else byte


# Memory and exit


def _sbrk(cpu: Cpu) -> None:
    size = cpu[A0]
    end = cpu[HEAP_END] + (size + 3 & ~3)
    cpu.escape(_refuse_sbrk, when=size.lt(0) | cpu[HEAP_LIMIT].ltu(end))
    cpu[V0], cpu[HEAP_END] = cpu[HEAP_END], end


def _refuse_sbrk(process: MipsProcess) -> NoReturn:
    size, used = process.signed(A0), process[HEAP_END] - process.system.heap_start
    if size < 0:
        raise refusal(f"sbrk cannot allocate {size} bytes", "the heap only grows")
    message = f"the heap has no room for {size:,} more bytes after the {used:,} in use"
    raise refusal(message, "$a0 should hold a number of bytes; is it an address, or is this an endless loop?")


def _exit(process: MipsProcess) -> NoReturn:
    raise Exit


def exit_with_status(process: MipsProcess) -> NoReturn:
    raise Exit(process[A0] & 0xFF)


# Files. These give a result or raise `OSError`, and Linux's calls share them.


def _open(process: MipsProcess, address: int, flags: int) -> int:
    """Flags other than MARS's are those of the system that SPIM ran on: Linux on a PC, or Windows."""
    name = name_at(process, address)
    flags = {1: 0x241, 9: 0x441}.get(flags, flags)
    if name.endswith("\n"):
        help = "read_string keeps the newline; store a zero byte over it"
        process.warn("file-name", f"the file name {name[:80]!r} ends with a newline", help)
    return process.host.open(name, opening(flags, create=0x140, exclusive=0x80, append=0x408))


def read_into(process: MipsProcess, handle: int, address: int, size: int) -> int:
    if size >> 31:
        raise OSError(errno.EINVAL, "negative size")
    data = process.host.read_file(handle, size) if handle else process.host.read_input(size)
    process.write(address, data)
    return len(data)


def write_from(process: MipsProcess, handle: int, address: int, size: int) -> int:
    if size >> 31:
        raise OSError(errno.EINVAL, "negative size")
    data = process.read(address, min(size, MAX_LINE_BYTES))
    if handle not in (1, 2):
        return process.host.write_file(handle, data)
    process.host.write(data, error=handle == 2)
    return len(data)


def close(process: MipsProcess, handle: int) -> int:
    if handle > 2:
        process.host.close(handle)
    return 0


def _file_call(name: str, call: Callable[..., int], *arguments: Register) -> Service:
    def action(process: MipsProcess) -> None:
        try:
            process[V0] = call(process, *[process[each] for each in arguments])
        except OSError:
            process[V0] = -1

    return Service(name, action, arguments, (V0,))


def _in_meaning(process: MipsProcess) -> NoReturn:
    raise AssertionError("`syscall` does this itself")


SERVICES = {
    1: Service("print_int", _in_meaning, (A0,)),
    2: Service("print_float", partial(_print_float, 32), (F12,)),
    3: Service("print_double", partial(_print_float, 64), DOUBLE_ARGUMENT),
    4: Service("print_string", _in_meaning, (A0,)),
    5: Service("read_int", _read_int, (), (V0,)),
    6: Service("read_float", partial(_read_float, 32), (), (F0,)),
    7: Service("read_double", partial(_read_float, 64), (), DOUBLE_RESULT),
    8: Service("read_string", _read_string, (A0, A1)),
    9: register_service("sbrk", _sbrk, (A0,), (V0,)),
    10: Service("exit", _exit),
    11: Service("print_char", _in_meaning, (A0,)),
    12: Service("read_char", _read_char, (), (V0,)),
    13: _file_call("open", _open, A0, A1),
    14: _file_call("read", read_into, A0, A1, A2),
    15: _file_call("write", write_from, A0, A1, A2),
    16: _file_call("close", close, A0),
    17: Service("exit2", exit_with_status, (A0,)),
}

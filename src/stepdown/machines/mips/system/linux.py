"""Linux's o32 system calls: as many as a single-threaded program on the GNU C library needs.

Arguments are in `$a0` to `$a3` and then on the stack. The result goes in `$v0`, with `$a3` clear; on
failure `$a3` is 1 and `$v0` is the error's number. Most calls here return their result or raise `OSError`.
Those that need only registers are written as meanings, which fast code can run.
"""

from __future__ import annotations

import errno
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.stops import Exit
from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Value, select
from stepdown.machines.guest_files import error_number, name_at, opening
from stepdown.machines.mips.layout import PAGE, align_up
from stepdown.machines.mips.registers import (
    A0,
    A1,
    A2,
    A3,
    HEAP_END,
    HEAP_LIMIT,
    HEAP_START,
    SP,
    STALE_END,
    THREAD_POINTER,
    V0,
)
from stepdown.machines.mips.system.services import (
    Service,
    close,
    exit_with_status,
    read_into,
    register_service,
    write_from,
)
from stepdown.machines.shortcuts import Meaning, perform

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

ARGUMENTS = (A0, A1, A2, A3)
PROCESS_ID = 1000
MAX_VECTORS, MAX_MAPPINGS = 1024, 65530  # Linux's own limits

_ENOSYS = 89  # MIPS has its own number for this
_PROT_EXEC, _MAP_FIXED, _MAP_ANONYMOUS, _MREMAP_MAYMOVE = 4, 0x10, 0x800, 1
_TCGETS, _TERMIOS_BYTES = 0x540D, 40
_STATX_BYTES, _STATX_BASIC, _CHARACTER_DEVICE = 256, 0x7FF, 0o020620
_SIGABRT = 6


def _fail(number: int) -> NoReturn:
    raise OSError(number, "")


def _answer(cpu: Cpu, result: Value | int, *, failed: bool = False) -> None:
    cpu[V0], cpu[A3] = result, int(failed)


def _put(process: MipsProcess, address: int, size: int, *numbers: int) -> None:
    """Store consecutive fields of `size` bytes."""
    process.write(address, b"".join(each.to_bytes(size, process.byte_order) for each in numbers))


def _get(process: MipsProcess, address: int, size: int) -> int:
    return int.from_bytes(process.read(address, size), process.byte_order, signed=True)


# Files


def _open(process: MipsProcess, name: int, flags: int) -> int:
    path = name_at(process, name)
    if path == "/etc/localtime":  # the C library asks at each use of local time, and makes do with UTC
        _fail(errno.ENOENT)
    return process.host.open(path, opening(flags))


def _unlink(process: MipsProcess, name: int) -> int:
    process.host.remove(name_at(process, name))
    return 0


def _seek(process: MipsProcess, handle: int, offset: int, whence: int, width: int = 32) -> int:
    if handle <= 2:
        _fail(errno.ESPIPE)
    return process.host.seek(handle, offset - (offset >> (width - 1) << width), whence)


def _long_seek(process: MipsProcess, handle: int, high: int, low: int, result: int) -> int:
    whence = process.load(process[SP] + 16, 32)
    _put(process, result, 8, _seek(process, handle, high << 32 | low, whence, 64))
    return 0


def _vectors(process: MipsProcess, address: int, count: int) -> list[tuple[int, int]]:
    if count > MAX_VECTORS:
        _fail(errno.EINVAL)
    places = range(address, address + 8 * count, 8)
    return [(process.load(place, 32), process.load(place + 4, 32)) for place in places]


def _read_vector(process: MipsProcess, handle: int, address: int, count: int) -> int:
    """A short read is allowed, and filling one buffer never waits for input half way."""
    first = next((vector for vector in _vectors(process, address, count) if vector[1]), (0, 0))
    return read_into(process, handle, *first)


def _write_vector(process: MipsProcess, handle: int, address: int, count: int) -> int:
    return sum(write_from(process, handle, *vector) for vector in _vectors(process, address, count))


def _is_terminal(process: MipsProcess, handle: int) -> bool:
    return handle <= 2 and process.host.is_interactive


def _ioctl(process: MipsProcess, handle: int, request: int, address: int) -> int:
    if request != _TCGETS or not _is_terminal(process, handle):
        _fail(errno.ENOTTY)
    process.write(address, bytes(_TERMIOS_BYTES))
    return 0


def _statx(process: MipsProcess, handle: int) -> int:
    """Only a terminal is described, which is what makes the C library flush each line."""
    if not _is_terminal(process, handle):
        _fail(_ENOSYS)
    address = process.load(process[SP] + 16, 32)
    process.write(address, bytes(_STATX_BYTES))
    _put(process, address, 4, _STATX_BASIC)
    _put(process, address + 28, 2, _CHARACTER_DEVICE)
    return 0


# Memory. The heap's whole range is always there, so these calls only keep accounts, and erase
# what is given back, since it must be zero when it is given out again.


def _brk(cpu: Cpu) -> None:
    """`free` may give back a page at a time, so erasing waits until the heap grows again."""
    old, stale = cpu[HEAP_END], cpu[STALE_END]
    new = select(cpu[A0].geu(cpu[HEAP_START]) & cpu[HEAP_LIMIT].geu(cpu[A0]), cpu[A0], old)
    cpu.escape(_regrow_heap, when=old.ltu(new) & old.ltu(stale))
    cpu[HEAP_END], cpu[STALE_END] = new, select(new.ltu(old) & stale.ltu(old), old, stale)
    _answer(cpu, new)


def _regrow_heap(process: MipsProcess) -> None:
    _erase_stale_heap(process)
    perform(_brk, process)


def _erase_stale_heap(process: MipsProcess) -> None:
    process.memory.erase(process[HEAP_END], process[STALE_END])
    process[STALE_END] = 0


def _take_block(process: MipsProcess, size: int) -> int:
    mappings = process.system.mappings
    start = mappings.take(size, process[HEAP_END]) if len(mappings.blocks) < MAX_MAPPINGS else None
    if start is None:
        _fail(errno.ENOMEM)
    process[HEAP_LIMIT] = mappings.floor
    if start < process[STALE_END]:
        _erase_stale_heap(process)
    return start


def _mmap(process: MipsProcess, _: int, length: int, protection: int, flags: int) -> int:
    if not length or flags & (_MAP_FIXED | _MAP_ANONYMOUS) != _MAP_ANONYMOUS:
        _fail(errno.EINVAL)
    start = _take_block(process, align_up(length, PAGE))
    _mprotect(process, start, length, protection)
    return start


def _munmap(process: MipsProcess, start: int, length: int) -> int:
    """Part of a block stays reserved, which no program can tell."""
    end, mappings = start + align_up(length, PAGE), process.system.mappings
    if mappings.blocks.get(start) == end:
        mappings.give_back(start)
        process[HEAP_LIMIT] = mappings.floor
        process.memory.erase(start, end)
    return 0


def _mremap(process: MipsProcess, start: int, length: int, new_length: int, flags: int) -> int:
    """Only a whole block, and it always moves."""
    old, new = align_up(length, PAGE), align_up(new_length, PAGE)
    if process.system.mappings.blocks.get(start) != start + old or not new or flags != _MREMAP_MAYMOVE:
        _fail(errno.EINVAL)
    moved = _take_block(process, new)
    for low, high in process.memory.written_within(start, start + min(old, new)):
        process.memory.poke(low - start + moved, process.memory.peek(low, high - low))
    _munmap(process, start, old)
    return moved


def _mprotect(process: MipsProcess, start: int, length: int, protection: int) -> int:
    """No permission is ever taken away."""
    return _allow_code(process, start, length) if protection & _PROT_EXEC else 0


def _allow_code(process: MipsProcess, start: int, length: int) -> int:
    """For code that a program writes, such as gcc's trampolines. Regions stay whole, and so stay few."""
    traits = process.code.decode(process.pc, process.memory)[1]  # it runs as the code that wrote it does
    for region in process.memory.overlapping(start, start + length):
        if region.permissions == "rw" and not region.is_device:
            process.memory.map(region._replace(permissions="rwx", traits=traits))
    return 0


# Time and chance


def _time(process: MipsProcess, address: int) -> int:
    seconds = int(process.host.now())
    if address:
        _put(process, address, 4, seconds)
    return seconds


def _clock(process: MipsProcess, address: int, size: int, parts_per_second: int = 10**9) -> int:
    if address:
        _put(process, address, size, *divmod(int(process.host.now() * parts_per_second), parts_per_second))
    return 0


def _sleep(process: MipsProcess, address: int, size: int) -> int:
    seconds, nanoseconds = _get(process, address, size), _get(process, address + size, size)
    if not (0 <= seconds < 1 << 31 and 0 <= nanoseconds < 10**9):
        _fail(errno.EINVAL)
    process.host.sleep(seconds + nanoseconds / 1e9)
    return 0


def _getrandom(process: MipsProcess, address: int, size: int) -> int:
    size = min(size, 256)
    process.write(address, b"".join(process.host.entropy().to_bytes(8) for _ in range(0, size, 8))[:size])
    return size


# The process


def _set_thread_area(process: MipsProcess, address: int) -> int:
    process[THREAD_POINTER] = address
    return 0


def _kill(process: MipsProcess, target: int, signal: int) -> int:
    """Signal handlers are never run, so a signal ends the program with the status that a shell gives."""
    if target not in (0, PROCESS_ID):
        _fail(errno.ESRCH)
    if signal:
        message = "the program aborted" if signal == _SIGABRT else f"the program sent itself signal {signal}"
        raise Exit(128 + signal & 0xFF, message)
    return 0


def _succeed(cpu: Cpu) -> None:
    _answer(cpu, 0)


def _identify(cpu: Cpu) -> None:
    _answer(cpu, PROCESS_ID)


def _decline(cpu: Cpu) -> None:
    """For calls that the C library tries, and can do without."""
    _answer(cpu, _ENOSYS, failed=True)


def _unsupported(process: MipsProcess) -> NoReturn:
    process.warn("unknown-syscall", f"Linux system call {process[V0]} is not supported; it fails with ENOSYS")
    _fail(_ENOSYS)


# By number: the name, how many argument registers it uses, and what it does.
_CALLS: dict[int, tuple[str, int, Callable[..., int]]] = {
    4003: ("read", 3, read_into),
    4004: ("write", 3, write_from),
    4005: ("open", 2, _open),
    4006: ("close", 1, close),
    4008: ("creat", 1, partial(_open, flags=0x301)),
    4010: ("unlink", 1, _unlink),
    4013: ("time", 1, _time),
    4019: ("lseek", 3, _seek),
    4037: ("kill", 2, _kill),
    4054: ("ioctl", 3, _ioctl),
    4078: ("gettimeofday", 1, partial(_clock, size=4, parts_per_second=10**6)),
    4090: ("mmap", 4, _mmap),
    4091: ("munmap", 2, _munmap),
    4125: ("mprotect", 3, _mprotect),
    4140: ("_llseek", 4, _long_seek),
    4145: ("readv", 3, _read_vector),
    4146: ("writev", 3, _write_vector),
    4147: ("cacheflush", 2, _allow_code),
    4166: ("nanosleep", 1, partial(_sleep, size=4)),
    4167: ("mremap", 4, _mremap),
    4210: ("mmap2", 4, _mmap),
    4263: ("clock_gettime", 2, lambda process, clock, address: _clock(process, address, 4)),
    4265: ("clock_nanosleep", 3, lambda process, clock, flags, address: _sleep(process, address, 4)),
    4266: ("tgkill", 3, lambda process, group, thread, signal: _kill(process, group, signal)),
    4283: ("set_thread_area", 1, _set_thread_area),
    4288: ("openat", 3, lambda process, folder, name, flags: _open(process, name, flags)),
    4294: ("unlinkat", 2, lambda process, folder, name: _unlink(process, name)),
    4353: ("getrandom", 2, _getrandom),
    4366: ("statx", 1, _statx),
    4403: ("clock_gettime64", 2, lambda process, clock, address: _clock(process, address, 8)),
    4407: ("clock_nanosleep_time64", 3, lambda process, clock, flags, address: _sleep(process, address, 8)),
}
# The same, for those that need only registers.
_MEANINGS: dict[int, tuple[str, int, Meaning]] = {
    4020: ("getpid", 0, _identify),
    4041: ("dup", 0, _decline),
    4045: ("brk", 1, _brk),
    4076: ("getrlimit", 0, _decline),
    4085: ("readlink", 0, _decline),
    4116: ("sysinfo", 0, _decline),
    4194: ("rt_sigaction", 0, _succeed),
    4195: ("rt_sigprocmask", 0, _succeed),
    4215: ("fstat64", 0, _decline),
    4218: ("madvise", 0, _decline),
    4220: ("fcntl64", 0, _decline),
    4222: ("gettid", 0, _identify),
    4238: ("futex", 0, _succeed),
    4252: ("set_tid_address", 0, _identify),
    4293: ("fstatat64", 0, _decline),
    4298: ("readlinkat", 0, _decline),
    4309: ("set_robust_list", 0, _decline),
    4338: ("prlimit64", 0, _decline),
    4367: ("rseq", 0, _decline),
}


def _perform(call: Callable[..., int], count: int, process: MipsProcess) -> None:
    try:
        process[V0], process[A3] = call(process, *[process[each] for each in ARGUMENTS[:count]]), 0
    except OSError as failure:
        process[V0], process[A3] = _ENOSYS if failure.errno == _ENOSYS else error_number(failure), 1


def _service(name: str, count: int, call: Callable[..., int]) -> Service:
    return Service(name, partial(_perform, call, count), ARGUMENTS[:count], (V0, A3))


SERVICES = {
    4001: Service("exit", exit_with_status, (A0,)),
    4246: Service("exit_group", exit_with_status, (A0,)),
    **{number: _service(*row) for number, row in _CALLS.items()},
    **{
        number: register_service(name, meaning, ARGUMENTS[:count], (V0, A3))
        for number, (name, count, meaning) in _MEANINGS.items()
    },
}


def find(number: int) -> Service:
    return SERVICES.get(number) or _service("unsupported", 0, _unsupported)

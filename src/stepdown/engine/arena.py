"""Host address space for one process: reserved whole, and paid for only where it is touched.

Every address that a guest can compute has a place in the reservation, so even code that got a
check wrong could not reach the host's memory. Native code holds one pointer, to guest address 0,
and finds everything else at a fixed distance below it:

    | page flags | side words | console output | control words and registers | guest memory ...
                                                                             ^ base
"""

from __future__ import annotations

import mmap
import sys
from contextlib import suppress
from typing import Final, Protocol, cast, overload

from stepdown.isa.architecture import Architecture
from stepdown.isa.effects import SIDE_INDEX_BITS
from stepdown.tuples import NamedTuple

SLACK = 4096  # an access at the last address may run over the end
MAX_ALIGN = 8  # native code looks up unaligned addresses beyond the real flags
FLAGS_SKEW = 2048 + 64  # or a flag and the byte that it guards would compete for one place in the cache
HUGE_PAGE = 2 << 20
CONTROL_BYTES = 8192
OUTPUT_BYTES = 1 << 18

_NUMBER_CODES: Final = ("B", "H", "I")

COMMITS_BY_ITSELF = sys.platform != "win32"


class Plan(NamedTuple):
    """Where each part starts, in bytes from the base."""

    flags: int
    side: int
    output: int
    control: int
    memory_bytes: int

    @staticmethod
    def of(architecture: Architecture) -> Plan:
        pages = 1 << (architecture.address_bits - architecture.page_bits)
        flags = max(pages * (MAX_ALIGN if architecture.page_bits else 1), SLACK) + SLACK
        output = -CONTROL_BYTES - OUTPUT_BYTES
        side = output - (8 << SIDE_INDEX_BITS)
        return Plan(
            side - flags - FLAGS_SKEW,
            side,
            output,
            -CONTROL_BYTES,
            (architecture.unit_bytes << architecture.address_bits) + SLACK,
        )


class Cells(Protocol):
    """Memory as an array of numbers in the host's byte order. Slices are used only on single bytes."""

    @overload
    def __getitem__(self, index: int, /) -> int: ...
    @overload
    def __getitem__(self, index: slice, /) -> bytes | memoryview: ...
    @overload
    def __setitem__(self, index: int, value: int, /) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: bytes, /) -> None: ...


class Arena:
    """`whole` is None where the system refuses the reservation, as under `ulimit -v`."""

    def __init__(self, architecture: Architecture) -> None:
        self.plan = plan = Plan.of(architecture)
        self.base = -plan.flags + plan.flags % HUGE_PAGE
        self.whole: memoryview | None
        self.bytes: Cells
        self.halves: Cells
        self.words: Cells
        self.side: Cells
        self.side_bytes: Cells
        try:
            self.whole = _reserve(self.base + plan.memory_bytes + -plan.memory_bytes % HUGE_PAGE)
        except OSError:
            self.whole = None
            self.flags = memoryview(bytearray(plan.side - plan.flags))
            side_pages: dict[int, bytearray] = {}
            self.side, self.side_bytes = SparseCells(side_pages, 8), SparseCells(side_pages, 1)
            pages: dict[int, bytearray] = {}
            self.bytes, self.halves, self.words = (SparseCells(pages, size) for size in (1, 2, 4))
        else:
            self.commit(plan.flags, 0)
            self.flags = self.whole[self.base + plan.flags : self.base + plan.side]
            side = self.whole[self.base + plan.side : self.base + plan.output]
            self.side, self.side_bytes = cast(Cells, side.cast("Q")), cast(Cells, side)
            memory = self.whole[self.base :]
            self.bytes, self.halves, self.words = (cast(Cells, memory.cast(code)) for code in _NUMBER_CODES)

    def prefer_huge_page(self, start: int) -> None:
        """A hint that spares a program with a large heap most of its page faults and TLB misses."""
        if self.whole and isinstance(self.whole.obj, mmap.mmap) and hasattr(mmap, "MADV_HUGEPAGE"):
            with suppress(OSError):
                self.whole.obj.madvise(mmap.MADV_HUGEPAGE, self.base + start, HUGE_PAGE)

    def commit(self, start: int, end: int) -> None:
        """Make these bytes, counted from the base, safe to touch."""
        if not COMMITS_BY_ITSELF and self.whole is not None:
            _commit(self.whole[self.base + start : self.base + end])


if sys.platform == "win32":
    import ctypes
    import weakref

    _MEM_COMMIT, _MEM_RESERVE, _MEM_RELEASE, _PAGE_READWRITE = 0x1000, 0x2000, 0x8000, 4
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.VirtualAlloc.restype = ctypes.c_void_p
    _kernel.VirtualAlloc.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_ulong, ctypes.c_ulong
    _kernel.VirtualFree.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_ulong

    def _reserve(size: int) -> memoryview:
        address = _kernel.VirtualAlloc(None, size, _MEM_RESERVE, _PAGE_READWRITE)
        if not address:
            raise ctypes.WinError(ctypes.get_last_error())
        block = (ctypes.c_ubyte * size).from_address(address)
        weakref.finalize(block, _kernel.VirtualFree, address, 0, _MEM_RELEASE)
        return memoryview(block).cast("B")

    def _commit(part: memoryview) -> None:
        address = ctypes.addressof(ctypes.c_ubyte.from_buffer(part))
        if not _kernel.VirtualAlloc(address, len(part), _MEM_COMMIT, _PAGE_READWRITE):
            raise MemoryError

else:
    _MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000 if sys.platform == "linux" else 0)

    def _reserve(size: int) -> memoryview:
        return memoryview(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _MAP_NORESERVE))

    def _commit(part: memoryview) -> None:
        """The kernel commits a page when it is first touched."""


class SparseCells:
    """The same array, kept as a dictionary of the pages that were written."""

    _PAGE = 4096

    def __init__(self, pages: dict[int, bytearray], size: int) -> None:
        self._pages = pages
        self._size = size

    @overload
    def __getitem__(self, index: int, /) -> int: ...
    @overload
    def __getitem__(self, index: slice, /) -> bytes: ...
    def __getitem__(self, index: int | slice, /) -> int | bytes:
        if isinstance(index, int):
            return int.from_bytes(self[index * self._size : (index + 1) * self._size], sys.byteorder)
        first, offset = divmod(index.start, self._PAGE)
        end = offset + index.stop - index.start
        if end <= self._PAGE and first in self._pages:
            return bytes(self._pages[first][offset:end])
        pages = range(first, (index.stop - 1) // self._PAGE + 1)
        return b"".join(self._pages.get(page) or bytes(self._PAGE) for page in pages)[offset:end]

    @overload
    def __setitem__(self, index: int, value: int, /) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: bytes, /) -> None: ...
    def __setitem__(self, index: int | slice, value: int | bytes, /) -> None:
        start = index * self._size if isinstance(index, int) else index.start
        rest = memoryview(value.to_bytes(self._size, sys.byteorder) if isinstance(value, int) else value)
        while rest:
            page, offset = divmod(start, self._PAGE)
            part, rest = rest[: self._PAGE - offset], rest[self._PAGE - offset :]
            if page not in self._pages:
                self._pages[page] = bytearray(self._PAGE)
            self._pages[page][offset : offset + len(part)] = part
            start += len(part)

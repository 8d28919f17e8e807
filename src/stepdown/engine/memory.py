"""Guest memory: permissions, first touch, dirty chunks, writes to translated code, and the limit.

Fast code asks one question before an access: is the bit set in this page's byte of `flags`? Flags
start clear, and a set bit is a promise that nothing needs doing. So the first touch of a chunk,
the first write since a snapshot found it unchanged, a device, a fault and a store into translated
code all arrive by the same slow path, `admit`. Chunks are the unit of all this book-keeping.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from stepdown.engine.arena import COMMITS_BY_ITSELF, HUGE_PAGE, Arena
from stepdown.engine.stops import Access, Fault, LimitReached
from stepdown.isa.architecture import Architecture
from stepdown.objects.space import AddressSpace, Region
from stepdown.tuples import NamedTuple

READ, WRITE = 1, 2
WRITE_BEYOND = 4  # this page and the next may both be written; only where there are pages
DEFAULT_LIMIT = 1 << 30
PIECE_CHUNKS = 8  # how many are copied or erased at once

_PERMISSION = {"load": "r", "store": "w", "fetch": "x"}
_VERB = {"load": "load from", "store": "store to", "fetch": "run the instruction at"}


class MemorySnapshot(NamedTuple):
    """`chunks` holds every chunk written since loading. Snapshots share the ones that did not change."""

    chunks: dict[int, bytes]
    regions: list[Region]


class Memory:
    def __init__(self, architecture: Architecture, space: AddressSpace, limit: int = DEFAULT_LIMIT) -> None:
        self.architecture = architecture
        self.limit = limit
        self.arena = Arena(architecture)
        self.flags = self.arena.flags
        self.regions: list[Region] = []  # disjoint and ascending; replaced, never changed
        self.overwritten_code: set[int] = set()
        self.on_first_touch: Callable[[int], None] | None = None
        self.on_poke: Callable[[int, int], None] | None = None  # hears the address and size beforehand
        self._unit = architecture.unit_bytes
        self._page_bits = page_bits = architecture.page_bits
        self._on_demand = space.pages_on_demand
        self._chunk_bits = 12 if not page_bits else page_bits if self._on_demand else page_bits + 4
        self._huge_chunks = HUGE_PAGE // (self._unit << self._chunk_bits)
        self._contents = space.contents
        self._touched: set[int] = set()
        self._dirty: set[int] = set()
        self._saved: dict[int, bytes] = {}
        self._written = 0
        self._code_pages: set[int] = set()
        self.window = (0, 0)
        self.map(*space.regions)
        if not self._on_demand:
            for address, data in space.contents:
                self._touch(address, len(data) // self._unit)

    # The map

    def map(self, *regions: Region) -> None:
        """Lay regions over what is there. One without permissions makes a hole."""
        self._set_regions(_overlay(self.regions, regions))
        for region in regions:
            self._withdraw(region.start, region.end)
            self._notice_overwrite(region.start, region.end)

    def region_at(self, address: int) -> Region | None:
        index = bisect_right(self._starts, address)
        return self.regions[index - 1] if index and address < self.regions[index - 1].end else None

    def _set_regions(self, regions: list[Region]) -> None:
        """Also find the window: the longest run of addresses that can be read with no questions asked."""
        self.regions, self._starts = regions, [region.start for region in regions]
        self._fetched_from: Region | None = None
        if COMMITS_BY_ITSELF and not self._on_demand:
            runs = _runs(regions, "r")
            self.window = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))

    def overlapping(self, start: int, end: int) -> list[Region]:
        first = max(0, bisect_right(self._starts, start) - 1)
        return [
            region
            for region in self.regions[first : bisect_right(self._starts, end - 1)]
            if region.end > start
        ]

    # Guest accesses

    def admit(self, access: Access, address: int, size: int, align: int = 1) -> Region:
        """Raise the fault that this access meets; else get ready for it and say where it starts."""
        if address % align:
            where = self.architecture.hex(address)
            message = f"cannot {_VERB[access]} {where}: the address is not a multiple of {align}"
            raise Fault("unaligned", message, access=access, address=address)
        first = region = self._permitted(access, address)
        while region.end < address + size:
            region = self._permitted(access, region.end)
        if not first.is_device or access == "fetch":
            self._prepare(address, size, writing=access == "store")
        return first

    def fetch(self, address: int, most: int) -> tuple[bytes, Region]:
        """Up to `most` units that start with an instruction, and the region that it is in."""
        region, align = self._fetched_from, self.architecture.instruction_align
        end, unit = address + most, self._unit
        if (
            region
            and region.start <= address
            and end <= region.end
            and not address % align
            and self.is_fast(READ, address, most)
        ):
            return bytes(self.arena.bytes[address * unit : end * unit]), region
        self._fetched_from = region = self.admit("fetch", address, 1, align)
        return self.peek(address, most), region

    def is_fast(self, bit: int, address: int, size: int) -> bool:
        if bits := self._page_bits:
            first, last = address >> bits, (address + size - 1) >> bits
            if first == last:
                return self.flags[first] & bit != 0
            return last - first == 1 and self.flags[first] & self.flags[last] & bit != 0
        return min(self.flags[address : address + size]) >= bit  # what may be written may be read

    def _permitted(self, access: Access, address: int) -> Region:
        region = self.region_at(address)
        if region and _PERMISSION[access] in region.permissions:
            return region
        what = f"cannot {_VERB[access]} {self.architecture.hex(address)}"
        if region is None:
            raise Fault("bad-address", f"{what}: there is no memory there", access=access, address=address)
        lack = {"load": "cannot be read", "store": "is read-only", "fetch": "holds no code"}[access]
        raise Fault(
            "protected", f"{what}: that memory ({region.name}) {lack}", access=access, address=address
        )

    # Raw access, for loaders, debuggers and devices. It ignores permissions and keeps the books.

    def peek(self, address: int, size: int) -> bytes:
        size = min(size, (1 << self.architecture.address_bits) - address)
        self._touch(address, size)
        return bytes(self.arena.bytes[address * self._unit : (address + size) * self._unit])

    def poke(self, address: int, data: bytes) -> None:
        size = len(data) // self._unit
        needs_books = not (size and self.is_fast(WRITE, address, size))
        if needs_books:
            self._prepare(address, size, writing=True)
        if self.on_poke:
            self.on_poke(address, size)
        if needs_books:
            self._notice_overwrite(address, address + size)
        self.arena.bytes[address * self._unit : (address + size) * self._unit] = data

    def written_within(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The stretches of this range that may have been written, none longer than `PIECE_CHUNKS`."""
        bits, low = self._chunk_bits, start
        for chunk in self._chunks(start, max(0, end - start)):
            is_written = chunk in self._dirty or chunk in self._saved
            if not is_written or chunk % PIECE_CHUNKS == 0:
                if low < chunk << bits:
                    yield low, chunk << bits
                low = max(start, (chunk + (not is_written)) << bits)
        if low < end:
            yield low, end

    def erase(self, start: int, end: int) -> None:
        """Put back zeros where there were zeros at first. What was never written stays uncommitted."""
        for low, high in self.written_within(start, end):
            self.poke(low, bytes((high - low) * self._unit))

    # Translated code

    def guard_code(self, address: int, size: int) -> None:
        """Send stores to these pages down the slow path, which adds their addresses to `overwritten_code`."""
        first, last = address >> self._page_bits, (address + size - 1) >> self._page_bits
        if first != last or first not in self._code_pages:
            for page in range(first, last + 1):
                self._code_pages.add(page)
                self.flags[page] &= READ
            self._link_pages(first, last + 1)

    def _notice_overwrite(self, start: int, end: int) -> None:
        """A page that has been overwritten whole holds no translated code any more."""
        bits, freed = self._page_bits, set()
        for page in self._code_pages_in(range(start >> bits, ((end - 1) >> bits) + 1)):
            written = range(max(start, page << bits), min(end, (page + 1) << bits))
            self.overwritten_code.update(written)
            if len(written) == 1 << bits:
                self._code_pages.remove(page)
                freed.add(page << bits >> self._chunk_bits)
        for chunk in freed:
            self._publish(chunk)

    def _code_pages_in(self, pages: range) -> list[int]:
        if len(pages) < len(self._code_pages):
            return [*self._code_pages.intersection(pages)]
        return [page for page in self._code_pages if page in pages]

    # Chunks

    def _chunks(self, address: int, size: int) -> range:
        return (
            range(address >> self._chunk_bits, ((address + size - 1) >> self._chunk_bits) + 1)
            if size
            else range(0)
        )

    def _bytes_of(self, chunk: int) -> slice:
        return slice((chunk << self._chunk_bits) * self._unit, ((chunk + 1) << self._chunk_bits) * self._unit)

    def _touch(self, address: int, size: int) -> None:
        for chunk in self._chunks(address, size):
            if chunk not in self._touched:
                part = self._bytes_of(chunk)
                self.arena.commit(part.start, part.stop)
                if self._fills_on(chunk, self._touched):
                    self.arena.prefer_huge_page(part.start)
                self._touched.add(chunk)
                self._copy_contents(part)
                self._publish(chunk)
                if self.on_first_touch:
                    self.on_first_touch(chunk << self._chunk_bits)

    def _fills_on(self, chunk: int, used: set[int]) -> bool:
        """Whether this chunk starts a huge page, and all of the one before is used."""
        return chunk % self._huge_chunks == 0 and used.issuperset(range(chunk - self._huge_chunks, chunk))

    def _copy_contents(self, part: slice) -> None:
        for address, data in self._contents:
            origin = address * self._unit
            start, end = max(origin, part.start), min(origin + len(data), part.stop)
            if start < end:
                self.arena.bytes[start:end] = data[start - origin : end - origin]

    def _prepare(self, address: int, size: int, *, writing: bool) -> None:
        """A program that is filling memory is given a huge page at a time, to spare it the trips."""
        for chunk in self._chunks(address, size):
            if writing and chunk not in self._dirty:
                room = self.limit - self.bytes_written
                if chunk not in self._saved and room < self._unit << self._chunk_bits:
                    message = f"the program has used up its {self.limit / (1 << 20):g} MiB of memory"
                    raise LimitReached("memory-limit", message, access="store", address=address)
                is_filling = room >= HUGE_PAGE and not self._on_demand and self._fills_on(chunk, self._dirty)
                for each in range(chunk, chunk + (self._huge_chunks if is_filling else 1)):
                    self._make_dirty(each)
            elif chunk not in self._touched:
                self._touch(chunk << self._chunk_bits, 1)

    def _make_dirty(self, chunk: int) -> None:
        self._written += chunk not in self._saved and chunk not in self._dirty
        self._dirty.add(chunk)
        if chunk in self._touched:
            self._publish(chunk)
        else:
            self._touch(chunk << self._chunk_bits, 1)

    def _withdraw(self, start: int, end: int) -> None:
        affected = self._chunks(start, end - start)
        for chunk in self._touched:
            if chunk in affected:
                self._publish(chunk)

    def _publish(self, chunk: int) -> None:
        """Work out the flags of a chunk's pages."""
        bits, start, end = self._page_bits, chunk << self._chunk_bits, (chunk + 1) << self._chunk_bits
        flags, regions = bytearray((end - start) >> bits), self.overlapping(start, end)
        kinds = [("r", READ), ("rw", READ | WRITE)] if chunk in self._dirty else [("r", READ)]
        for permissions, flag in kinds if chunk in self._touched else ():
            for low, high in _runs(regions, permissions):
                first, last = -(-(max(low, start) - start) >> bits), (min(high, end) - start) >> bits
                flags[first:last] = bytes([flag]) * (last - first)
        for page in self._code_pages_in(range(start >> bits, end >> bits)):
            flags[page - (start >> bits)] &= READ
        self.flags[start >> bits : end >> bits] = flags
        self._link_pages(start >> bits, end >> bits)

    def _link_pages(self, first: int, end: int) -> None:
        """Bring `WRITE_BEYOND` up to date after a change to these pages, all at once in one long number."""
        if self._page_bits:
            first = max(0, first - 1)
            flags = int.from_bytes(self.flags[first : end + 1], "little")
            ones = int.from_bytes(b"\1" * (end - first), "little")
            both = flags & flags >> 8 & ones * WRITE
            flags = flags & ~(ones * WRITE_BEYOND) | both * (WRITE_BEYOND // WRITE)
            self.flags[first : end + 1] = flags.to_bytes(end + 1 - first, "little")

    # Snapshots

    @property
    def bytes_written(self) -> int:
        """What counts toward the limit, and what a first snapshot would copy."""
        return self._written * (self._unit << self._chunk_bits)

    def snapshot(self) -> MemorySnapshot:
        """A chunk that has changed stays dirty, as it is likely to change again."""
        if self._dirty:
            self._saved, unchanged = dict(self._saved), set()
            for chunk in self._dirty:
                now = bytes(self.arena.bytes[self._bytes_of(chunk)])
                if self._saved.get(chunk) == now:
                    unchanged.add(chunk)
                else:
                    self._saved[chunk] = now
            self._clean(unchanged)
        return MemorySnapshot(self._saved, self.regions)

    def restore(self, snapshot: MemorySnapshot) -> None:
        """The caller must check its translations afresh."""
        changed = {
            c
            for c in self._saved.keys() | snapshot.chunks.keys()
            if self._saved.get(c) is not snapshot.chunks.get(c)
        }
        changed |= self._dirty
        self._clean(set(self._dirty))
        for chunk in changed:
            part = self._bytes_of(chunk)
            self._touch(chunk << self._chunk_bits, 1)
            self.arena.bytes[part] = snapshot.chunks.get(chunk) or bytes(part.stop - part.start)
            if chunk not in snapshot.chunks:
                self._copy_contents(part)
        self._saved, self._written = snapshot.chunks, len(snapshot.chunks)
        if snapshot.regions is not self.regions:
            self._set_regions(snapshot.regions)
            self._withdraw(0, 1 << self.architecture.address_bits)

    def _clean(self, chunks: set[int]) -> None:
        self._dirty -= chunks
        for chunk in chunks:
            self._publish(chunk)


def _overlay(regions: list[Region], above: Iterable[Region]) -> list[Region]:
    regions = list(regions)
    for top in above:
        if top.start < top.end:
            first = bisect_right(regions, top.start, key=lambda region: region.end)
            last = bisect_right(regions, top.end - 1, key=lambda region: region.start)
            under = regions[first:last]
            left = [each._replace(end=top.start) for each in under[:1] if each.start < top.start]
            right = [each._replace(start=top.end) for each in under[-1:] if each.end > top.end]
            regions[first:last] = [*left, *([top] if top.permissions else []), *right]
    return regions


def _runs(regions: list[Region], permissions: str) -> Iterator[tuple[int, int]]:
    """The unbroken stretches of ordinary memory that have these permissions."""
    start = end = 0
    for region in regions:
        if not region.is_device and all(letter in region.permissions for letter in permissions):
            if region.start != end:
                if start < end:
                    yield start, end
                start = region.start
            end = region.end
    if start < end:
        yield start, end

"""Compare what a file puts at each address with what belongs there, however the file cuts it up."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from stepdown.explain.diff.case import Case, counted, units
from stepdown.explain.diff.fields import check_item, wrong_address
from stepdown.explain.items import Item
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

PAGE = 256
NEAR = 16  # units: how far code is looked for on each side of where it should be
IN_A_ROW = 3  # instructions that must be found there
MAX_PROBES = 50  # misplaced instructions to look for

_NOT_ZERO = re.compile(rb"[^\0]")


class Run(NamedTuple):
    """Bytes in the machine's order, and the line of the file that holds them."""

    address: int
    data: bytes
    span: Span | None


_EMPTY_PAGE: list[Run | None] = [None] * PAGE


class Contents:
    """A later run lies on top of an earlier one."""

    def __init__(self, runs: Iterable[Run], unit_bytes: int) -> None:
        self.runs, self.unit = list(runs), unit_bytes
        self._pages: dict[int, list[Run | None]] = {}
        for run in self.runs:
            start, end = run.address, run.address + len(run.data) // unit_bytes
            for number in range(start // PAGE, -(-end // PAGE)):
                low, high = max(start - number * PAGE, 0), min(end - number * PAGE, PAGE)
                if number not in self._pages:
                    self._pages[number] = [None] * PAGE
                self._pages[number][low:high] = [run] * (high - low)

    def run_at(self, address: int) -> Run | None:
        page = self._pages.get(address // PAGE)
        return page[address % PAGE] if page else None

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, Run | None]]:
        """Those addresses, cut into stretches that each lie in one run or in none."""
        while start < end:
            page = self._pages.get(start // PAGE, _EMPTY_PAGE)
            for run, same in groupby(page[start % PAGE : start % PAGE + end - start]):
                first, start = start, start + len(list(same))
                yield first, start, run

    def read(self, address: int, size: int) -> bytes:
        """It is short if any of it is missing."""
        return b"".join(
            run.data[(start - run.address) * self.unit : (end - run.address) * self.unit]
            for start, end, run in self.pieces(address, address + size)
            if run
        )

    def span_at(self, address: int, size: int) -> Span | None:
        """The very digits, if the line spells its run out in order; else the line."""
        run = self.run_at(address)
        if run is None or run.span is None:
            return None
        digits = list(re.finditer("[0-9A-Fa-f]", run.span.text))
        first = "".join(each[0] for each in digits).lower().rfind(run.data.hex())
        if first < 0:
            return run.span
        start = 2 * self.unit * (address - run.address)
        own = digits[first : first + 2 * len(run.data)][start : start + 2 * self.unit * size]
        return Span(run.span.source, run.span.start + own[0].start(), run.span.start + own[-1].end())


def check_contents(case: Case, items: Sequence[Item], contents: Contents) -> int:
    """The number of items that were there to compare."""
    _check_for_drift(case, items, contents)
    compared = 0
    for item in items:
        found = contents.read(item.address, item.size) if item.data else b""
        if len(found) < len(item.data):
            where = next(start for start, _, run in contents.pieces(item.address, item.end) if not run)
            message = f"line {item.span.line}: {case.name} has nothing at {case.architecture.hex(where)}"
            case.incomplete(message, item.span, f"this makes {units(case, item.size)}")
        elif found:
            span = contents.span_at(item.address, item.size) if found != item.data else None
            check_item(case, item, found, span)
            compared += 1
    return compared


def check_nothing_else(case: Case, items: Sequence[Item], contents: Contents) -> None:
    """Zeros are let pass, since reserved space and padding may be written out."""
    ours = Contents((Run(each.address, each.data, None) for each in items), contents.unit)
    unit = contents.unit
    for first, data, _ in contents.runs:
        for start, end, own in ours.pieces(first, first + len(data) // unit):
            if not own and (byte := _NOT_ZERO.search(data, (start - first) * unit, (end - first) * unit)):
                address = first + byte.start() // unit
                value, where = case.reference.hex(contents.read(address, 1)), case.architecture.hex(address)
                message = f"{case.name} puts {value} at {where}, where the program has no code or data"
                extra = error("extra-code", message, contents.span_at(address, 1))
                owner = next((each.span for each in items if each.address <= address < each.end), None)
                raise Mistake(extra.also(owner, "this only reserves that space"))


def summary(compared: int) -> str:
    return counted(compared, "instruction or constant", "instructions and constants")


def _check_for_drift(case: Case, items: Sequence[Item], contents: Contents) -> None:
    """One wrong size in pass 1 spoils earlier lines too, which refer past it. So look for that first."""
    order = case.reference.image.byte_order
    code = [(index, item) for index, item in enumerate(items) if item.content == "instruction"]

    def is_at(item: Item, shift: int) -> bool:
        """Whether it is there, but for its number or address."""
        found = contents.read(item.address + shift, item.size)
        if found == item.data or len(found) < len(item.data):
            return found == item.data
        ours, theirs = case.reference.decode(item), case.architecture.decode(found, item.address, order)
        if not (ours and theirs):
            return False
        return ours.instruction.mnemonic == theirs.instruction.mnemonic and all(
            theirs.numbers.get(name) == number
            for name, number in ours.numbers.items()
            if not ours.instruction.fields[name].mask & ours.instruction.immediate_bits
        )

    last_right, probes = -1, 0
    for position, (index, item) in enumerate(code):
        if is_at(item, 0):
            last_right = index
            continue
        row = [each for _, each in code[position : position + IN_A_ROW]]
        probes += 1
        if len(row) < 2 or probes > MAX_PROBES:
            return
        if all(is_at(each, 0) for each in row[1:]):
            continue
        step = case.architecture.instruction_align
        shifts = {
            *range(-NEAR, NEAR + 1, step),
            *(run.address - item.address for run in contents.runs[:1000]),
        }
        for shift in sorted(shifts - {0}, key=abs):
            if all(is_at(each, shift) for each in row):
                found, before = item.address + shift, items[max(last_right, 0) : index]
                span = contents.span_at(found, item.size)
                raise wrong_address(case, "address", item.span, item.address, found, before, span)

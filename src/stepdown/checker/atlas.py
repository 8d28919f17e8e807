"""What is at an address: whose code it is, which line and procedure, and which variable its line names.

The checker holds each kind of code to its own standard:

    written    the user's assembly language, which gets every check
    compiled   the user's C, whose calls are right by construction
    library    ours; a mistake that surfaces there is reported at the user's call
    foreign    without source, or from another compiler; it is followed but never blamed
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal

from stepdown.objects.debug import DebugInfo, Procedure, Variable
from stepdown.objects.image import Image, Located
from stepdown.objects.model import ObjectFile, Placement
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

Origin = Literal["written", "compiled", "library", "foreign"]


class Extent(NamedTuple):
    """A variable. A local's `start` is relative to its frame's base. `is_exact` unless a label's guess."""

    name: str
    start: int
    size: int
    span: Span | None = None
    is_exact: bool = True


class Line(NamedTuple):
    source: Source
    number: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.number}"

    @property
    def text(self) -> str:
        return self.source.lines[self.number - 1]


class Routine(NamedTuple):
    """A compiled procedure as it was loaded. `body` is the first address after its prologue."""

    procedure: Procedure
    info: DebugInfo
    module: ObjectFile
    start: int
    body: int
    end: int

    def variables_at(self, line: int | None) -> Iterator[Variable]:
        """The parameters and the locals that are in scope, outermost first."""
        for variable in self.procedure.variables:
            first, last = variable.lines
            if variable.is_parameter or line is None or first <= line <= last:
                yield variable


class Atlas:
    """It covers the `images` that are loaded now. Libraries come and go as a program runs."""

    def __init__(self, images: tuple[Image, ...], word_units: int) -> None:
        self.images = images
        self._word_units = word_units
        self._maps: dict[Image, ImageMap] = {}

    def maps(self) -> Iterator[ImageMap]:
        for image in self.images:
            if image not in self._maps:
                self._maps[image] = ImageMap(image, self._word_units)
            yield self._maps[image]

    def map_at(self, address: int) -> ImageMap | None:
        return next((each for each in self.maps() if each.image.section_at(address)), None)

    def origin(self, address: int) -> Origin:
        found = self.map_at(address)
        return found.origin(address) if found else "foreign"

    def has_code(self, *origins: Origin) -> bool:
        return any(origin in origins for each in self.maps() for origin in each.origins.values())

    def is_users(self, address: int) -> bool:
        return self.origin(address) in ("written", "compiled")

    def placement(self, address: int) -> Placement | None:
        found = self.map_at(address)
        return found.image.placement_at(address) if found else None

    def span(self, address: int) -> Span | None:
        """What the user wrote for this address: C if there is any, else assembly."""
        found = self.map_at(address)
        return found.span(address) if found else None

    def routine(self, address: int) -> Routine | None:
        found = self.map_at(address)
        return found.routine(address) if found else None

    def label(self, address: int) -> Located | None:
        """The nearest at or before the address."""
        found = self.map_at(address)
        return found.image.label_before(address) if found else None

    def procedure_name(self, address: int, entry: int) -> str:
        """That of the code at `address`, which was called at `entry`; or nothing."""
        if routine := self.routine(address):
            return routine.procedure.name
        label = self.label(entry)
        return label.symbol.name if label and label.address == entry else ""


class ImageMap:
    """One image's part of the atlas. Each index is made when first wanted."""

    def __init__(self, image: Image, word_units: int) -> None:
        self.image = image
        self._word_units = word_units
        self._mentions: dict[ObjectFile, dict[Source, list[tuple[int, str]]]] = {}

    @cached_property
    def origins(self) -> dict[ObjectFile, Origin]:
        return {module: _origin(module) for module in self.image.modules}

    def origin(self, address: int) -> Origin:
        placed = self.image.section_at(address)
        return self.origins.get(placed.module, "foreign") if placed else "foreign"

    def span(self, address: int) -> Span | None:
        placement, placed = self.image.placement_at(address), self.image.section_at(address)
        if placement is None or placed is None or placed.module.is_member:
            return None
        return placement.span.origin if placement.span.source.origins else placement.span

    def located(self, module: ObjectFile, name: str) -> Located | None:
        """What a name stands for in a module, which may have imported it."""
        symbol = module.symbols.get(name)
        if symbol and symbol.is_defined and symbol.section in self.image.section_addresses:
            return Located(self.image.address_of(symbol), symbol, module)
        found = self.image.find(name) if symbol else None
        return found if found and found.symbol.binding != "local" else None

    @cached_property
    def routines(self) -> list[Routine]:
        """By address."""
        found = {
            located.address: (procedure, module.debug, module)
            for module in self.image.modules
            if module.debug
            for procedure in module.debug.procedures
            if (located := self.located(module, procedure.symbol)) and located.module is module
        }
        routines = []
        for start, following in pairwise([*sorted(found), 1 << 32]):
            if placed := self.image.section_at(start):
                end = min(following, placed.end)
                routines.append(Routine(*found[start], start, self._body(found[start][0], start, end), end))
        return routines

    def _body(self, procedure: Procedure, start: int, end: int) -> int:
        """The compiler attributes a prologue to the procedure's name."""
        address = start
        while address < end and (placement := self.image.placement_at(address)):
            origin = placement.span.origin
            if origin is None or origin.text != procedure.name:
                return address
            address += placement.size
        return start

    def routine(self, address: int) -> Routine | None:
        index = bisect_right(self.routines, address, key=lambda routine: routine.start)
        return self.routines[index - 1] if index and address < self.routines[index - 1].end else None

    @cached_property
    def variables(self) -> dict[int, Extent]:
        """C's static variables and the arrays of assembly language, by address."""
        found = {each.start: each for each in self._arrays()}
        for module in self.image.modules:
            for variable in module.debug.variables if module.debug else ():
                located = self.located(module, variable.symbol or "")
                if located and located.module is module and located.symbol.size:
                    address, symbol, _ = located
                    span = symbol.span and symbol.span.origin
                    found[address] = Extent(variable.name, address, symbol.size, span)
        return found

    @cached_property
    def _labels(self) -> list[Located]:
        labels = (each for each in self.image.symbols() if each.symbol.is_label)
        return sorted(labels, key=lambda each: each.address)

    def data_size(self, address: int) -> int:
        """How far the data from here reaches before a label, an instruction or the section's end."""
        index = bisect_right(self._labels, address, key=lambda each: each.address)
        end, placed = address, self.image.section_at(address)
        limit = min(
            [placed.end if placed else end, *(each.address for each in self._labels[index : index + 1])]
        )
        while (
            end < limit and (placement := self.image.placement_at(end)) and placement.content != "instruction"
        ):
            end = min(limit, placement.offset + placement.size)
        return end - address

    def _arrays(self) -> Iterator[Extent]:
        """A single word is no array, as it may start a record."""
        for address, labels in groupby(self._labels, lambda each: each.address):
            (_, symbol, module), *others = labels
            is_own = self.origins.get(module) == "written" and not others
            if is_own and (size := self.data_size(address)) > self._word_units:
                yield Extent(symbol.name, address, size, symbol.span, is_exact=False)

    def _named_in(self, module: ObjectFile, span: Span) -> set[str]:
        if module not in self._mentions:
            self._mentions[module] = _mentions(module)
        mentions = self._mentions[module].get(span.source, [])
        first, last = (bisect_left(mentions, (offset,)) for offset in (span.start, span.end))
        return {key for _, key in mentions[first:last]}

    def label_named(self, placement: Placement) -> Located | None:
        """The label that a statement names, if it names just one."""
        placed = self.image.section_at(placement.offset)
        if placed is None:
            return None
        module, keys = placed.module, self._named_in(placed.module, placement.span)
        labels = [symbol for key in keys if (symbol := module.symbols.get(key)) and symbol.is_label]
        return self.located(module, labels[0].name) if len(labels) == 1 else None

    def variable_named(self, placement: Placement) -> Extent | None:
        label = self.label_named(placement)
        return self.variables.get(label.address) if label else None

    def local_named(self, placement: Placement) -> Extent | None:
        """The compiler ends each line that addresses a variable in the frame with that variable's name."""
        routine, span = self.routine(placement.offset), placement.span
        if routine is None or self._named_in(routine.module, span):
            return None
        comment = span.source.lines[span.line - 1][span.column - 1 + len(span.text) :].split()
        named = [each for each in routine.procedure.variables if [each.name] == comment[1:]]
        if len(named) != 1 or named[0].offset is None:
            return None
        size = routine.info.types[named[0].type].size
        return Extent(named[0].name, named[0].offset, size) if size else None


def _origin(module: ObjectFile) -> Origin:
    """Only compilers bother to say how long their procedures are."""
    if module.debug:
        return "library" if module.is_member else "compiled"
    has_sizes = any(
        each.size and each.section and each.section.kind == "code" for each in module.symbols.values()
    )
    has_source = any(section.placements for section in module.sections)
    return "written" if has_source and not (module.is_member or has_sizes) else "foreign"


def _mentions(module: ObjectFile) -> dict[Source, list[tuple[int, str]]]:
    """Where each source uses a symbol, in order."""
    found: dict[Source, list[tuple[int, str]]] = {}
    for key, span in sorted(module.references, key=lambda each: each.span.start):
        found.setdefault(span.source, []).append((span.start, key))
    return found

"""What is at an address: whose code it is, which procedure, and which variable its line names.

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
from typing import Literal, NamedTuple

from stepdown.checker.shadow import Run
from stepdown.engine.stops import Fault
from stepdown.isa.effects import Effects
from stepdown.isa.table import Decoded
from stepdown.objects.debug import Procedure
from stepdown.objects.image import Image, Located
from stepdown.objects.model import ObjectFile, Placement
from stepdown.source.text import Source, Span

Origin = Literal["written", "compiled", "library", "foreign"]


class Extent(NamedTuple):
    """A variable. A local's `start` is relative to its frame's base. `is_exact` unless a label's guess."""

    name: str
    start: int
    size: int
    span: Span | None = None
    is_exact: bool = True


class Routine(NamedTuple):
    start: int
    procedure: Procedure
    module: ObjectFile


def plain_effects(process: Run, address: int) -> tuple[Decoded, Effects] | None:
    """The instruction that is there now, and what it does without any instrumentation."""
    try:
        decoded, traits = process.code.decode(address, process.memory)
    except Fault:
        return None
    cpu = process.architecture.cpu(decoded, traits, process.byte_order)
    decoded.perform(cpu)
    return decoded, cpu.effects()


def goes_on(process: Run, address: int) -> bool:
    """Whether the instruction there can be followed by the next. A delay slot goes where its jump does."""

    def leaves(at: int, *delays: str) -> bool:
        found = plain_effects(process, at)
        jump = found[1].jump if found else None
        return bool(jump and jump.when.known and jump.kind != "call" and jump.delay in delays)

    return not (leaves(address, "none") or leaves(address - process.architecture.instruction_align, "slot"))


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
        placed, placement = found and found.image.section_at(address), self.placement(address)
        if placement is None or not placed or placed.module.is_member:
            return None
        return placement.span.origin if placement.span.source.origins else placement.span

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

    @cached_property
    def routines(self) -> list[Routine]:
        found = [
            Routine(address, procedure, module)
            for module in self.image.modules
            if module.debug
            for procedure in module.debug.procedures
            if (address := self._address(module, procedure.symbol)) is not None
        ]
        return sorted(found, key=lambda routine: routine.start)

    def routine(self, address: int) -> Routine | None:
        index = bisect_right(self.routines, address, key=lambda routine: routine.start)
        routine = self.routines[index - 1] if index else None
        is_inside = routine and self.image.section_at(routine.start) == self.image.section_at(address)
        return routine if is_inside else None

    @cached_property
    def variables(self) -> dict[int, Extent]:
        """C's static variables and the arrays of assembly language, by address."""
        found = {each.start: each for each in self._arrays()}
        for module in self.image.modules:
            for variable in module.debug.variables if module.debug else ():
                symbol = module.symbols.get(variable.symbol or "")
                address = self._address(module, variable.symbol or "")
                if symbol and symbol.size and address is not None:
                    span = symbol.span and symbol.span.origin
                    found[address] = Extent(variable.name, address, symbol.size, span)
        return found

    def _arrays(self) -> Iterator[Extent]:
        """A label's data reaches to the next label. A single word is no array, as it may start a record."""
        image = self.image
        labels = sorted((each for each in image.symbols() if each.symbol.is_label), key=lambda each: each[0])
        starts = [each.address for each in labels]
        for address, symbol, module in labels:
            first, last = bisect_left(starts, address), bisect_right(starts, address)
            placed = image.section_at(address)
            if self.origins.get(module) != "written" or last - first > 1 or placed is None:
                continue
            end, limit = address, min([placed.end, *starts[last : last + 1]])
            while (
                end < limit and (placement := image.placement_at(end)) and placement.content != "instruction"
            ):
                end = min(limit, placement.offset + placement.size)
            if end - address > self._word_units:
                yield Extent(symbol.name, address, end - address, symbol.span, is_exact=False)

    def _named_in(self, module: ObjectFile, span: Span) -> set[str]:
        if module not in self._mentions:
            self._mentions[module] = _mentions(module)
        mentions = self._mentions[module].get(span.source, [])
        first, last = (bisect_left(mentions, (offset,)) for offset in (span.start, span.end))
        return {key for _, key in mentions[first:last]}

    def variable_named(self, placement: Placement) -> Extent | None:
        """The static variable that a statement names, if that is the only label in it."""
        placed = self.image.section_at(placement.offset)
        if placed is None:
            return None
        module, keys = placed.module, self._named_in(placed.module, placement.span)
        labels = [
            module.symbols[key] for key in keys if key in module.symbols and module.symbols[key].is_label
        ]
        if len(labels) != 1:
            return None
        address, elsewhere = self._address(module, labels[0].name), self.image.find(labels[0].name)
        if address is None and elsewhere and elsewhere.symbol.binding != "local":
            address = elsewhere.address
        return None if address is None else self.variables.get(address)

    def local_named(self, placement: Placement) -> Extent | None:
        """The compiler ends each line that addresses a variable in the frame with that variable's name."""
        routine, span = self.routine(placement.offset), placement.span
        if routine is None or routine.module.debug is None or self._named_in(routine.module, span):
            return None
        comment = span.source.lines[span.line - 1][span.column - 1 + len(span.text) :].split()
        named = [each for each in routine.procedure.variables if [each.name] == comment[1:]]
        if len(named) != 1 or named[0].offset is None:
            return None
        size = routine.module.debug.types[named[0].type].size
        return Extent(named[0].name, named[0].offset, size) if size else None

    def _address(self, module: ObjectFile, name: str) -> int | None:
        symbol = module.symbols.get(name)
        is_here = symbol and symbol.is_defined and symbol.section in self.image.section_addresses
        return self.image.address_of(symbol) if symbol and is_here else None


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

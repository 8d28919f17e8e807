"""A linked program: every section has an address and every reference is patched."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from stepdown.isa.cpu import ByteOrder
from stepdown.objects.model import FileKind, ObjectFile, Placement, Relocation, Section, Symbol
from stepdown.source.diagnostics import Diagnostic
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.objects.dynamic import Dynamic

_PRECEDENCE = ("global", "weak", "local")


class Placed(NamedTuple):
    """Where a module's section went, and its bytes after patching."""

    module: ObjectFile
    section: Section
    address: int
    data: bytes

    @property
    def end(self) -> int:
        return self.address + self.section.size

    @property
    def name(self) -> str:
        """Such as `.text of main.s`. A control section is named after its module, so it says that once."""
        section, module = self.section.name, self.module.name
        return section if section == module else f"{section} of {module}"


class Patch(NamedTuple):
    """One relocation as it was applied. `place` and `target` are its formula's P and S."""

    module: ObjectFile
    relocation: Relocation
    place: int
    target: int
    before: bytes
    after: bytes


class Pulled(NamedTuple):
    """Why a library's member is in the program: `wanted_by` uses `symbol`."""

    member: ObjectFile
    symbol: str
    wanted_by: str


class Located(NamedTuple):
    address: int
    symbol: Symbol
    module: ObjectFile


class Image:
    """`modules` are in command-line order and `sections` in address order."""

    def __init__(self, modules: list[ObjectFile], sections: list[Placed]) -> None:
        self.modules = modules
        self.sections = sorted(sections, key=lambda placed: (placed.address, placed.end))
        self.machine = modules[0].machine
        self.byte_order: ByteOrder = modules[0].byte_order
        speakers = sorted(
            (module for module in modules if module.dialect),
            key=lambda module: module.is_member or module.debug is not None,
        )
        self.dialect = speakers[0].dialect if speakers else None
        self.dialect_evidence = speakers[0].dialect_evidence if speakers else None
        self.traits = frozenset[str]().union(*(module.traits for module in modules))
        self.entry = 0
        self.kind: FileKind = "executable"
        self.options: dict[str, str] = {}  # those of the machine's that it must also run with
        self.is_movable = False  # every relocation is left to the loader as well
        self.dynamic: Dynamic | None = None
        self.patches: list[Patch] = []
        self.exports: dict[str, Symbol] = {}  # by `name`, or `name@version` if not the default version
        self.pulled: list[Pulled] = []
        self.dropped: list[tuple[ObjectFile, Section]] = []  # library code that nothing uses
        self.relocations: dict[Section, list[Relocation]] = {}  # those that are left to the loader
        self.diagnostics: list[Diagnostic] = []

    @property
    def name(self) -> str:
        return (self.dynamic and self.dynamic.soname) or self.modules[0].name

    @cached_property
    def section_addresses(self) -> dict[Section, int]:
        return {placed.section: placed.address for placed in self.sections}

    def address_of(self, symbol: Symbol) -> int:
        """For a symbol that one of the modules defines."""
        return symbol.value + (self.section_addresses[symbol.section] if symbol.section else 0)

    def word_text(self, data: bytes) -> str:
        """Bytes as one hexadecimal number, whatever the byte order."""
        return (data if self.byte_order == "big" else data[::-1]).hex()

    def symbols(self) -> Iterator[Located]:
        for module in self.modules:
            for symbol in filter(self._has_address, module.symbols.values()):
                yield Located(self.address_of(symbol), symbol, module)

    def find(self, name: str) -> Located | None:
        """The global of that name, or else the first module's local."""
        found = [
            Located(self.address_of(symbol), symbol, module)
            for symbol, module in self._by_name.get(name, ())
            if self._has_address(symbol)
        ]
        return min(found, key=lambda each: _PRECEDENCE.index(each.symbol.binding), default=None)

    def label_before(self, address: int) -> Located | None:
        """The nearest label at or below `address` in the same section."""
        index = bisect_right(self._labels, address, key=lambda label: label.address)
        label, placed = self._labels[index - 1] if index else None, self.section_at(address)
        return label if label and placed and label.address >= placed.address else None

    def section_at(self, address: int) -> Placed | None:
        index = bisect_right(self.sections, address, key=lambda placed: placed.address)
        return self.sections[index - 1] if index and address < self.sections[index - 1].end else None

    def placement_at(self, address: int) -> Placement | None:
        """The source behind `address`, with its offset made into an address."""
        index = bisect_right(self.placements, address, key=lambda placement: placement.offset)
        found = self.placements[index - 1] if index else None
        return found if found and address < found.offset + found.size else None

    @cached_property
    def placements(self) -> list[Placement]:
        """Every placement that takes room, by address."""
        moved = [
            Placement(placed.address + offset, size, span, content)
            for placed in self.sections
            for offset, size, span, content in placed.section.placements
            if size
        ]
        return sorted(moved, key=lambda placement: placement.offset)

    def _has_address(self, symbol: Symbol) -> bool:
        is_placed = symbol.section is None or symbol.section in self.section_addresses
        return symbol.is_defined and symbol.binding != "common" and is_placed

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[Symbol, ObjectFile]]]:
        named: dict[str, list[tuple[Symbol, ObjectFile]]] = {}
        for module in self.modules:
            for symbol in module.symbols.values():
                named.setdefault(symbol.name, []).append((symbol, module))
        return named

    @cached_property
    def _labels(self) -> list[Located]:
        """Of those at one address the best comes last: inside its section, global, and defined first."""

        def rank(label: Located) -> tuple[int, bool, bool]:
            symbol = label.symbol
            is_inside = symbol.section is not None and symbol.value < symbol.section.size
            return label.address, is_inside, symbol.binding != "local"

        labels = (each for each in self.symbols() if each.symbol.is_landmark)
        return sorted(labels, key=rank, reverse=True)[::-1]

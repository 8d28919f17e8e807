"""The one object model: sections, symbols and relocations, for every machine and file format.

Sizes and offsets count address units; only `Section.data` is in bytes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from stepdown.isa.cpu import ByteOrder
from stepdown.objects.debug import DebugInfo
from stepdown.source.diagnostics import Diagnostic
from stepdown.source.text import Source, Span

SectionKind = Literal["code", "data", "constants", "zeros"]
Binding = Literal["local", "global", "weak", "common"]
Content = Literal["instruction", "data", "space"]


class Placement(NamedTuple):
    """What one piece of source put where. A pseudo-instruction has one for each instruction it became."""

    offset: int
    size: int
    span: Span
    content: Content


class Section:
    """A run of code or data that the linker moves as a whole, unless it has a fixed `address`.

    `data` may stop short of `size`; the rest is zero. `traits` are what its instructions assume,
    such as delay slots. They stay with the code through linking and loading.
    """

    def __init__(
        self,
        name: str,
        kind: SectionKind,
        address: int | None = None,
        align: int = 1,
        traits: frozenset[str] = frozenset(),
    ) -> None:
        self.name = name
        self.kind = kind
        self.address = address
        self.align = align
        self.traits = traits
        self.size = 0
        self.data = bytearray()
        self.relocations: list[Relocation] = []
        self.placements: list[Placement] = []  # in source order

    def __repr__(self) -> str:
        return f"Section({self.name!r})"


class Symbol:
    """`value` is an offset in `section`, or a plain number if there is none.

    A common symbol is a request for `size` zeroed units, aligned to `value`.
    """

    __slots__ = ("binding", "is_defined", "is_label", "name", "section", "size", "span", "value")

    def __init__(
        self,
        name: str,
        section: Section | None = None,
        value: int = 0,
        binding: Binding = "local",
        span: Span | None = None,
        *,
        is_defined: bool = True,
        is_label: bool = True,
        size: int = 0,
    ) -> None:
        self.name = name
        self.section = section
        self.value = value
        self.binding = binding
        self.span = span
        self.is_defined = is_defined
        self.is_label = is_label  # it names a place, not a constant
        self.size = size

    def __repr__(self) -> str:
        return f"Symbol({self.name!r})"


class RelocationType(NamedTuple):
    """How to patch one kind of field: the low `bits` bits of the `size` units at the place.

    `compute(S, A, P)` takes the symbol's address, the addend and the place, as ABIs name them;
    `formula` says the same for people. The result must lie in `range`, if there is one. An `adds`
    relocation adds its result to what the field holds; the others replace it.
    """

    name: str
    size: int
    bits: int
    formula: str
    compute: Callable[[int, int, int], int]
    range: tuple[int, int] | None = None
    adds: bool = False


class Relocation(NamedTuple):
    """A `target` that is a section stands for its first address, and None for address zero."""

    offset: int
    type: RelocationType
    target: Symbol | Section | None
    addend: int = 0
    span: Span | None = None


class Reference(NamedTuple):
    """One use of a symbol in the source, for the cross-reference. `key` is as in `ObjectFile.symbols`."""

    key: str
    span: Span


class ObjectFile:
    """One module. `entry` is where it asks to start. `traits` hold for any program that it is part of."""

    def __init__(self, name: str, machine: str, byte_order: ByteOrder, dialect: str | None = None) -> None:
        self.name = name
        self.machine = machine
        self.byte_order = byte_order
        self.dialect = dialect
        self.traits: frozenset[str] = frozenset()
        self.sections: list[Section] = []
        self.symbols: dict[str, Symbol] = {}
        self.entry: Symbol | None = None
        self.source: Source | None = None
        self.references: list[Reference] = []
        self.debug: DebugInfo | None = None
        self.diagnostics: list[Diagnostic] = []  # warnings and notes from making it

    def __repr__(self) -> str:
        return f"ObjectFile({self.name!r})"

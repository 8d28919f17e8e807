"""The one object model: sections, symbols and relocations, for every machine and file format.

Sizes and offsets count address units; only `Section.data` is in bytes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from stepdown.isa.cpu import ByteOrder
from stepdown.source.diagnostics import Diagnostic, Label
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.objects.debug import DebugInfo
    from stepdown.objects.dynamic import Dynamic

SectionKind = Literal["code", "data", "constants", "zeros"]
Binding = Literal["local", "global", "weak", "common"]
Content = Literal["instruction", "data", "space"]
FileKind = Literal["relocatable", "executable", "shared"]

Permissions = Literal["r", "rw", "rx", "rwx"]  # on a machine that has any

PERMISSIONS: dict[SectionKind, Permissions] = {"code": "rx", "data": "rw", "constants": "r", "zeros": "rw"}


class Placement(NamedTuple):
    """What one piece of source put where. A pseudo-instruction has one for each instruction it became."""

    offset: int
    size: int
    span: Span
    content: Content


Choice = tuple[object, ...]
"""Why an assembler encoded an instruction as it did: a record of its own, which its `Guide` puts in words."""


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
        self.permissions = PERMISSIONS[kind]
        self.size = 0
        self.data = bytearray()
        self.relocations: list[Relocation] = []
        self.placements: list[Placement] = []  # in source order
        self.choices: dict[int, Choice] = {}  # by the offset of an instruction

    def __repr__(self) -> str:
        return f"Section({self.name!r})"

    @property
    def first_span(self) -> Span | None:
        return self.placements[0].span if self.placements else None

    @property
    def last_span(self) -> Span | None:
        return self.placements[-1].span if self.placements else None


class Symbol:
    """`value` is an offset in `section`, or a plain number if there is none.

    A common symbol is a request for `size` zeroed units, aligned to `value`. `version` is the
    version of a shared library's interface that the symbol belongs to, or that it asks for.
    """

    __slots__ = ("binding", "is_defined", "is_label", "name", "section", "size", "span", "value", "version")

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
        version: str = "",
    ) -> None:
        self.name = name
        self.section = section
        self.value = value
        self.binding = binding
        self.span = span
        self.is_defined = is_defined
        self.is_label = is_label  # it names a place, not a constant
        self.size = size
        self.version = version

    def __repr__(self) -> str:
        return f"Symbol({self.name!r})"

    @property
    def is_landmark(self) -> bool:
        """Whether to describe addresses by it. Compilers and assemblers start their own labels with `.L`."""
        return self.is_label and not self.name.startswith(".L")

    def copy(self) -> Symbol:
        twin = Symbol(self.name, self.section, self.value, self.binding, self.span, size=self.size)
        twin.is_defined, twin.is_label, twin.version = self.is_defined, self.is_label, self.version
        return twin


class RelocationType(NamedTuple):
    """How to patch one kind of field: the low `bits` bits of the `size` units at the place.

    `compute(S, A, P)` takes the symbol's address, the addend and the place, as ABIs name them;
    `formula` says the same for people. The result must lie in `range`, if there is one. An `adds`
    relocation adds its result to what the field holds; the others replace it.

    `explain(S, A, P)` words a range error in the machine's terms, and `refuse(S, A, P)` gives any
    other reason why the field cannot be patched. Each gives "" if it has nothing to say.
    """

    name: str
    size: int
    bits: int
    formula: str
    compute: Callable[[int, int, int], int]
    range: tuple[int, int] | None = None
    adds: bool = False
    is_relative: bool = False  # to the place
    explain: Callable[[int, int, int], str] | None = None
    refuse: Callable[[int, int, int], str] | None = None
    tolerated_in: tuple[str, ...] = ()  # dialects whose own tools only warn of that, and truncate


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
    """One module. `entry` is where it asks to start. `traits` hold for any program that it is part of.

    A linked file is a list of modules too. Their sections have addresses, the first has the file's
    `entry` and `dynamic`, and a relocation to an undefined symbol is left for the dynamic loader.
    """

    def __init__(self, name: str, machine: str, byte_order: ByteOrder, dialect: str | None = None) -> None:
        self.name = name
        self.machine = machine
        self.byte_order = byte_order
        self.dialect = dialect
        self.dialect_evidence: Label | None = None  # why it was inferred, unless the user gave it
        self.kind: FileKind = "relocatable"
        self.is_member = False  # the linker took it from a library, or made it
        self.dynamic: Dynamic | None = None
        self.options: dict[str, str] = {}  # the machine's options that it was linked for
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

    def copy(self) -> ObjectFile:
        """A twin whose fields can be set afresh. Its lists, sections and symbols are shared."""
        twin = ObjectFile.__new__(ObjectFile)
        vars(twin).update(vars(self))
        return twin

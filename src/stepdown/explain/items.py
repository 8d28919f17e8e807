"""What the stages made of each statement, gathered in one place for `explain` and `diff` to read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from stepdown.isa.table import Decoded
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image, Placed
from stepdown.objects.model import Choice, Content
from stepdown.source.diagnostics import BuildError, Diagnostic
from stepdown.source.files import Includer, includer
from stepdown.source.text import Span
from stepdown.toolchain.build import Build, build, translate
from stepdown.toolchain.inputs import Given, choose_machine, read_input
from stepdown.tuples import NamedTuple


class Item(NamedTuple):
    """An instruction, constant or reserved space, either as it was assembled or as it is loaded."""

    placed: Placed
    offset: int
    size: int
    span: Span
    content: Content
    address: int
    data: bytes  # empty for reserved space

    @property
    def choice(self) -> Choice | None:
        return self.placed.section.choices.get(self.offset)

    @property
    def end(self) -> int:
        return self.address + self.size


class Reference:
    """The true result of some sources. If they do not link, it has `problems` and is not `built`."""

    def __init__(
        self,
        machine: Machine,
        settings: Settings,
        image: Image,
        built: Build | None,
        problems: Sequence[Diagnostic] = (),
    ) -> None:
        self.machine = machine
        self.architecture = machine.architecture
        self.guide = machine.guide()
        self.settings = settings
        self.image = image
        self.built = built
        self.problems = problems

    @staticmethod
    def of(built: Build) -> Reference:
        return Reference(built.machine, built.settings, built.image, built)

    @cached_property
    def sections(self) -> list[Placed]:
        """The user's own, module by module: no library and no start-up code."""
        placed = {each.section: each for each in self.image.sections}
        modules = (each for each in self.image.modules if not each.is_member)
        return [placed[section] for module in modules for section in module.sections if section in placed]

    def items(self, placed: Placed, *, is_loaded: bool) -> Iterator[Item]:
        """In source order."""
        section, unit = placed.section, self.architecture.unit_bytes
        start, data = (placed.address, placed.data) if is_loaded else (section.address or 0, section.data)
        for offset, size, span, content in section.placements:
            length = 0 if content == "space" else size * unit
            own = bytes(data[offset * unit : offset * unit + length]).ljust(length, b"\0")
            if size:
                yield Item(placed, offset, size, span, content, start + offset, own)

    def all_items(self, *, is_loaded: bool) -> list[Item]:
        return [item for placed in self.sections for item in self.items(placed, is_loaded=is_loaded)]

    def decode(self, item: Item) -> Decoded | None:
        if item.content != "instruction":
            return None
        return self.architecture.decode(item.data, item.address, self.image.byte_order)

    def traits(self, placed: Placed) -> frozenset[str]:
        return (self.built.program.space if self.built else self.image).traits | placed.section.traits

    def hex(self, data: bytes) -> str:
        """A word or an instruction as one number, and anything longer a unit at a time."""
        unit, word = self.architecture.unit_bytes, self.architecture.word_bits // 8
        step = len(data) if len(data) == word else unit
        return "".join(self.image.word_text(data[at : at + step]) for at in range(0, len(data), step)).upper()

    def loaded(self) -> Build:
        """Raises `BuildError` if the sources are not a whole program."""
        if self.built is None:
            raise BuildError(*self.problems)
        return self.built


def reference(files: Sequence[Given], settings: Settings, include: Includer | None = None) -> Reference:
    """Raises `BuildError` only if the files do not compile or assemble."""
    inputs = [read_input(each) for each in files]
    try:
        return Reference.of(build(inputs, settings, include))
    except BuildError as failure:
        machine = choose_machine(inputs, settings)
        modules = translate(inputs, machine, settings, include or includer())
        if not modules:
            raise
        sections = [
            Placed(module, section, section.address or 0, bytes(section.data))
            for module in modules
            for section in module.sections
        ]
        return Reference(machine, settings, Image(modules, sections), None, failure.diagnostics)

"""The LC-3, as the shared stages see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from stepdown.engine.system import System
from stepdown.isa.table import Decoded
from stepdown.linker.link import Layout
from stepdown.machines.lc3 import addresses, editions, layout, loading, relocations
from stepdown.machines.lc3.convention import CONVENTION
from stepdown.machines.lc3.instructions import ARCHITECTURE
from stepdown.machines.lc3.system import traps
from stepdown.machines.lc3.system.state import Lc3System
from stepdown.machines.machine import Machine, built_in_service
from stepdown.machines.settings import Option, Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, RelocationType
from stepdown.objects.space import AddressSpace
from stepdown.source.diagnostics import Report
from stepdown.source.files import Includer
from stepdown.source.text import Source

if TYPE_CHECKING:
    from stepdown.compiler.backend.target import Target
    from stepdown.machines.guide import Guide
    from stepdown.machines.lc3.system.devices import Run

OBJECT_FORMAT = Option(
    "object-format",
    "auto",
    "the kind of .obj to write; auto is classic for one block named .obj",
    ("auto", "classic", "lc3tools"),
)


class Lc3(Machine):
    name = ARCHITECTURE.name
    title = "LC-3"
    architecture = ARCHITECTURE
    convention = CONVENTION
    dialects = tuple(editions.DIALECTS)
    options = (editions.PENNSIM_OPTION, editions.VIDEO_OPTION, editions.TIMER_OPTION, OBJECT_FORMAT)
    object_suffix = ".obj"

    def assemble(self, sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
        from stepdown.machines.lc3.syntax.assemble import assemble

        report = Report()
        modules = [assemble(source, settings, report) for source in sources]
        report.raise_if_failed()
        diagnostics = report.diagnostics
        for module in modules:
            module.diagnostics = [
                each for each in diagnostics if each.span and each.span.source is module.source
            ]
        return modules

    def guide(self) -> Guide:
        from stepdown.machines.lc3.guide import Lc3Guide

        return Lc3Guide(self.architecture)

    def layout(self, settings: Settings) -> Layout:
        return layout.layout(settings)

    def relocation_types(self) -> Sequence[RelocationType]:
        return list(relocations.BY_WIDTH.values())

    def load(self, image: Image, settings: Settings) -> AddressSpace:
        return loading.load(image, settings)

    def system(self, space: AddressSpace, settings: Settings) -> System:
        return Lc3System(space.traits & editions.VARIANTS, settings)

    def mnemonics(self) -> list[str]:
        from stepdown.machines.lc3.syntax.encoder import mnemonics

        return list(mnemonics(pennsim=True))

    def trap_number(self, decoded: Decoded) -> int | None:
        return decoded.word & 0xFF if decoded.instruction.group == "trap" else None

    def compiler_target(self, settings: Settings) -> Target:
        from stepdown.machines.lc3.codegen import Lc3Target

        return Lc3Target(settings.position_independent)

    def add_service(self, number: int, action: Callable[[Run], None]) -> None:
        if number in (addresses.OUT, addresses.PUTS):
            raise built_in_service(f"TRAP x{number:02X}")
        traps.SERVICES[number] = traps.Service(action)

    def read_objects(self, name: str, data: bytes, settings: Settings) -> list[ObjectFile]:
        from stepdown.machines.lc3.formats.reading import read_module

        return [read_module(name, data)]

    def write_objects(self, modules: Sequence[ObjectFile], path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.linker.link import link

        sections = [section for module in modules for section in module.sections]
        if any(section.address is None or section.relocations for section in sections):
            return super().write_objects(modules, path, settings)
        return self.write_linked(link(list(modules), ARCHITECTURE, self.layout(Settings())), path, settings)

    def write_linked(self, image: Image, path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.lc3.formats.writing import write_image

        return write_image(image, path, OBJECT_FORMAT.text(settings))


MACHINES = (Lc3(),)

"""ELF32 for the o32 ABI, in both byte orders: objects, executables and shared objects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepdown.isa.architecture import Architecture
from stepdown.linker.link import Layout
from stepdown.machines.machine import Machine
from stepdown.machines.mips.layout import MEMORY, layout
from stepdown.machines.mips.loading import load
from stepdown.machines.mips.relocations import TYPES
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, RelocationType
from stepdown.objects.space import AddressSpace

if TYPE_CHECKING:
    from stepdown.compiler.backend.target import Target
    from stepdown.objects.tables import Table


class ElfMachine(Machine):
    """The half of the MIPS machine that makes, links and loads its files."""

    architecture: Architecture
    link_options = (MEMORY,)
    object_suffix = ".o"
    embeds_annotations = True

    def layout(self, settings: Settings) -> Layout:
        return layout(settings)

    def load(self, image: Image, settings: Settings) -> AddressSpace:
        return load(image, self.architecture, settings)

    def relocation_types(self) -> Sequence[RelocationType]:
        return TYPES

    def read_objects(self, name: str, data: bytes, settings: Settings) -> list[ObjectFile]:
        from stepdown.machines.mips.formats.reader import read_elf

        return read_elf(name, data)

    def write_objects(self, modules: Sequence[ObjectFile], path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.mips.formats.relocatable import write_relocatable

        (module,) = modules
        return {path: write_relocatable(module, path)}

    def write_linked(self, image: Image, path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.mips.formats.linked import write_linked

        return {path: write_linked(image, path)}

    def describe_file(self, name: str, data: bytes, settings: Settings) -> list[Table]:
        from stepdown.machines.mips.formats.describe import describe_elf

        return describe_elf(name, data)

    def compiler_target(self, settings: Settings) -> Target:
        from stepdown.machines.mips.codegen import MipsTarget

        return MipsTarget(pic=settings.position_independent)

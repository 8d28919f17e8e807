"""The index of this folder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepdown.engine.system import System
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.linker.link import Layout
from stepdown.machines.machine import Machine, built_in_service
from stepdown.machines.mips import dialects, layout, loading, relocations
from stepdown.machines.mips.convention import O32
from stepdown.machines.mips.instructions import ARCHITECTURE
from stepdown.machines.mips.instructions.control import PRINT_CHAR, PRINT_INT, PRINT_STRING, syscall
from stepdown.machines.mips.registers import HEAP_END, V0
from stepdown.machines.mips.system import options, services
from stepdown.machines.mips.system.state import Action, MipsProcess, MipsSystem
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, RelocationType
from stepdown.objects.space import AddressSpace
from stepdown.source.files import Includer
from stepdown.source.text import Source

if TYPE_CHECKING:
    from stepdown.compiler.backend.target import Target
    from stepdown.machines.guide import Guide
    from stepdown.objects.tables import Table

_OPTIONS = (*dialects.OPTIONS, *layout.OPTIONS, *options.OPTIONS)


class Mips(Machine):
    name = "mips"
    title = "MIPS32"
    architecture = ARCHITECTURE
    convention = O32
    convention_is_universal = True
    dialects = ("spim", "mars", "gnu")
    c_dialects = ("gnu",)
    options = _OPTIONS
    link_options = (layout.MEMORY,)
    object_suffix = ".o"
    embeds_annotations = True

    def __init__(self) -> None:
        self._added_services: dict[int, Action] = {}

    def assemble(self, sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
        from stepdown.machines.mips.syntax.program import assemble

        return assemble(sources, settings, include)

    def layout(self, settings: Settings) -> Layout:
        return layout.layout(settings)

    def load(self, image: Image, settings: Settings) -> AddressSpace:
        return loading.load(image, self.architecture, settings)

    def relocation_types(self) -> Sequence[RelocationType]:
        return relocations.TYPES

    def read_objects(self, name: str, data: bytes, settings: Settings) -> list[ObjectFile]:
        from stepdown.machines.mips.formats.reader import read_elf

        return read_elf(name, data)

    def write_objects(self, modules: Sequence[ObjectFile], path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.mips.formats.relocatable import write_relocatable

        (module,) = modules
        return {path: write_relocatable(module, path)}

    def write_linked(self, image: Image, path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.mips.formats.linked import write_linked

        return {path: write_linked(image, path, has_writable_code=layout.SELF_MODIFYING.flag(settings))}

    def describe_file(self, name: str, data: bytes, settings: Settings) -> list[Table]:
        from stepdown.machines.mips.formats.describe import describe_elf

        return describe_elf(name, data)

    def compiler_target(self, settings: Settings) -> Target:
        from stepdown.machines.mips.codegen import MipsTarget

        return MipsTarget(pic=settings.position_independent)

    def guide(self) -> Guide:
        from stepdown.machines.mips.guide import MipsGuide

        return MipsGuide(self.architecture)

    def system(self, space: AddressSpace, settings: Settings) -> System:
        return MipsSystem(space, settings, self._added_services)

    def mnemonics(self) -> list[str]:
        from stepdown.machines.mips.syntax.instructions import pseudo_names

        return [*super().mnemonics(), *pseudo_names()]

    def trap_number(self, decoded: Decoded) -> Register | None:
        return V0 if decoded.instruction.mnemonic == "syscall" else None

    def service_registers(self, process: MipsProcess) -> tuple[Sequence[Register], Sequence[Register]]:
        decoded = process.instruction_at(process.pc)
        if decoded is None or decoded.instruction.meaning is not syscall:
            return (), ()
        service = services.find(process[V0])
        return (V0, *service.reads), service.writes

    def is_unclaimed(self, process: MipsProcess, address: int) -> bool:
        region = process.memory.region_at(address)
        is_spare = region is not None and region.name in (loading.HEAP, loading.FREE_MEMORY)
        is_free = address >= process.system.heap_top or process.system.mappings.is_free(address)
        is_loaded = any(image.section_at(address) for image in process.images)
        return is_spare and address >= process[HEAP_END] and is_free and not is_loaded

    def add_service(self, number: int, action: Action) -> None:
        if number in (PRINT_INT, PRINT_STRING, PRINT_CHAR):
            raise built_in_service(f"system call {number}")
        self._added_services[number] = action


MACHINES = (Mips(),)

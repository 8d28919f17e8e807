"""The two machines. Plain SIC is SIC/XE with less memory, fewer registers and some of its instructions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from stepdown.engine.system import System
from stepdown.isa.architecture import Architecture, View
from stepdown.isa.table import Decoded
from stepdown.linker.link import Layout
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Option, Settings
from stepdown.machines.sic import convention, floats, options, registers, relocations
from stepdown.machines.sic.instructions import SIC, XE
from stepdown.machines.sic.layout import layout
from stepdown.machines.sic.traits import BOOK_FLOATS
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, RelocationType
from stepdown.objects.space import AddressSpace
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import Includer
from stepdown.source.text import Source

if TYPE_CHECKING:
    from stepdown.compiler.backend.target import Target
    from stepdown.engine.process import Process
    from stepdown.machines.guide import Guide
    from stepdown.machines.sic.system.computer import Computer
    from stepdown.machines.sic.system.services import Service
    from stepdown.objects.tables import Table


class Sic(Machine):
    name = "sic"
    title = "SIC"
    memory_size = registers.SIC_MEMORY
    architecture = Architecture(
        name,
        word_bits=24,
        address_bits=24,
        unit_bytes=1,
        byte_order="big",
        page_bits=0,
        instruction_align=1,
        registers=registers.SIC_REGISTERS,
        instructions=SIC,
        hex_form="{:06X}",
        views=(
            View("SW", 24, registers.status_word, registers.set_status_word),
            View("CC", 2, registers.condition, registers.set_condition, registers.CONDITIONS),
        ),
    )
    convention = convention.LINK_ONLY
    reserved_space_is_zero = False
    dialects: tuple[str, ...] = ("book",)
    options: tuple[Option, ...] = options.SIC_OPTIONS

    def __init__(self) -> None:
        self.services: dict[int, Service] = {}
        self.ports: dict[int, Callable[[], System]] = {}

    def assemble(self, sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
        from stepdown.machines.sic.syntax.assemble import assemble

        return assemble(sources, self.architecture, settings)

    def report(self, kind: str, modules: Sequence[ObjectFile], settings: Settings) -> str | None:
        from stepdown.machines.sic.syntax.listing import report

        return report(kind, modules)

    def guide(self) -> Guide:
        from stepdown.machines.sic.guide import SicGuide

        return SicGuide(self.architecture)

    def layout(self, settings: Settings) -> Layout:
        return layout(settings)

    def load(self, image: Image, settings: Settings) -> AddressSpace:
        from stepdown.machines.sic.loading import load

        return load(image, self.architecture, self.memory_size, settings)

    def system(self, space: AddressSpace, settings: Settings) -> Computer:
        from stepdown.machines.sic.loading import follows_the_book
        from stepdown.machines.sic.system.computer import Computer

        keeps_files = not follows_the_book(space.image)
        ports = {number: make() for number, make in self.ports.items()}
        return Computer(settings, self.memory_size, self.services, ports, keeps_files=keeps_files)

    def add_port(self, number: int, make: Callable[[], System]) -> None:
        if not 0 <= number <= 0xFF:
            raise BuildError(error("no-such-device", f"{self.title}'s devices are numbered 00 to FF"))
        self.ports[number] = make

    def read_objects(self, name: str, data: bytes, settings: Settings) -> list[ObjectFile]:
        from stepdown.machines.sic.formats.reader import read

        return read(name, data)

    def write_objects(self, modules: Sequence[ObjectFile], path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.sic.formats.writer import write

        return {path: write(modules, options.RECORDS.text(settings))}

    def write_linked(self, image: Image, path: str, settings: Settings) -> dict[str, bytes]:
        from stepdown.machines.sic.formats.writer import write_linked

        return {path: write_linked(image, options.RECORDS.text(settings))}

    def relocation_types(self) -> Sequence[RelocationType]:
        return relocations.all_types()

    def describe_file(self, name: str, data: bytes, settings: Settings) -> list[Table]:
        from stepdown.machines.sic.formats.describe import describe

        return describe(self.read_objects(name, data, settings))

    def compiler_target(self, settings: Settings) -> Target:
        message = "C cannot be compiled for plain SIC, which has no register for a stack pointer"
        raise BuildError(error("no-compiler", message, help="use `-m sicxe`"))


class SicXe(Sic):
    name = "sicxe"
    title = "SIC/XE"
    memory_size = registers.XE_MEMORY
    architecture = Sic.architecture._replace(name=name, registers=registers.XE_REGISTERS, instructions=XE)
    compiled_convention = convention.SOFTWARE_STACK
    dialects = ("book", "sictools")
    options = options.XE_OPTIONS

    def float_value(self, bits: int, width: int, traits: frozenset[str]) -> float:
        return floats.decode(bits, book=BOOK_FLOATS in traits)

    def float_bits(self, value: float, width: int, traits: frozenset[str]) -> int:
        return floats.encode(value, book=BOOK_FLOATS in traits) or 0

    def trap_number(self, decoded: Decoded) -> int | None:
        return decoded.numbers["n"] if decoded.instruction.mnemonic == "SVC" else None

    def compiler_target(self, settings: Settings) -> Target:
        from stepdown.machines.sic.codegen import SicTarget

        if options.FLOATS.text(settings) == "ieee":
            message = "compiled C and its library use the book's floats"
            raise BuildError(error("mixed-floats", message, help="leave out `floats=ieee`"))
        return SicTarget(settings.position_independent)

    def add_service(self, number: int, action: Callable[[Process[Any]], None]) -> None:
        self.services[number] = action


MACHINES = (Sic(), SicXe())

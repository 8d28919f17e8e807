"""What a machine declares. The shared stages and the tools know a machine only through this.

A subclass is a thin index of its folder. It imports each part inside the method that needs it, so
that a run pays only for the stages it uses.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from stepdown.engine.system import System
from stepdown.isa.architecture import Architecture, Convention
from stepdown.isa.operations import as_float, float_bits
from stepdown.isa.values import Register
from stepdown.linker.link import Layout
from stepdown.machines.settings import Option, Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, RelocationType
from stepdown.objects.space import AddressSpace, Region
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import Includer
from stepdown.source.text import Source

if TYPE_CHECKING:
    from stepdown.compiler.backend.target import Target
    from stepdown.engine.process import Process
    from stepdown.isa.table import Decoded
    from stepdown.machines.guide import Guide
    from stepdown.objects.tables import Table


def built_in_service(name: str) -> BuildError:
    """For `add_service`, where the instruction does the work itself and would never ask the plug-in."""
    return BuildError(error("built-in-service", f"{name} is built in, so a plug-in cannot replace it"))


class Machine(ABC):
    name: str
    title: str
    architecture: Architecture
    convention: Convention
    compiled_convention: Convention | None = None  # for programs with C in them, if that differs
    convention_is_universal = False  # hand-written code is held to it too, without a course saying so
    reserved_space_is_zero = True  # programs may count on that
    dialects: tuple[str, ...] = ()
    c_dialects: tuple[str, ...] = ()  # assembly in these may call the C library without `-lc`
    options: tuple[Option, ...] = ()
    attached: tuple[tuple[Region, Callable[[], System]], ...] = ()  # memory-mapped devices from plug-ins
    link_options: tuple[Option, ...] = ()  # those that a linked program remembers
    object_suffix = ".obj"
    embeds_annotations = False  # its writers keep lines, dialect and the like inside their files

    @abstractmethod
    def assemble(self, sources: Sequence[Source], settings: Settings, include: Includer) -> list[ObjectFile]:
        """The modules of one program's sources, in order. A `BuildError` holds every file's errors."""

    @abstractmethod
    def layout(self, settings: Settings) -> Layout:
        """Where sections go and where the program starts."""

    @abstractmethod
    def load(self, image: Image, settings: Settings) -> AddressSpace:
        """The memory and registers that the program starts with."""

    def system(self, space: AddressSpace, settings: Settings) -> System:
        """Fresh devices and services for one process."""
        return System()

    def read_objects(self, name: str, data: bytes, settings: Settings) -> list[ObjectFile]:
        """The modules in an object or executable file that `recognise` has claimed."""
        raise BuildError(error("no-object-format", f"{self.title} has no object file format"))

    def write_objects(self, modules: Sequence[ObjectFile], path: str, settings: Settings) -> dict[str, bytes]:
        """The object file for one source's modules, and any that go beside it, by path.

        A machine writes its customary format where that can hold the modules, and this one otherwise.
        """
        from stepdown.objects.portable import encode

        return {path: encode(modules, path=path)}

    def write_linked(self, image: Image, path: str, settings: Settings) -> dict[str, bytes]:
        """The same for a program or shared library."""
        from stepdown.linker.freeze import freeze

        return Machine.write_objects(self, freeze(image), path, settings)

    def relocation_types(self) -> Sequence[RelocationType]:
        """Every type that its modules use. Files refer to them by name."""
        return ()

    def describe_file(self, name: str, data: bytes, settings: Settings) -> list[Table]:
        """The headers or records of a file in one of its formats, for `dump`."""
        return []

    def report(self, kind: str, modules: Sequence[ObjectFile], settings: Settings) -> str | None:
        """A "listing", "symbols", "cross_reference" or "expansion" in its own form; None for the usual."""
        return None

    def guide(self) -> Guide:
        """Its book's names and its users' usual mistakes, for `explain` and `diff`."""
        from stepdown.machines.guide import Guide

        return Guide(self.architecture)

    def compiler_target(self, settings: Settings) -> Target:
        """A fresh code generator, for one C file."""
        raise BuildError(error("no-compiler", f"C cannot be compiled for {self.title}"))

    def mnemonics(self) -> list[str]:
        """Every name that a source may give an instruction."""
        return list(self.architecture.instructions.by_mnemonic)

    def trap_number(self, decoded: Decoded) -> int | Register | None:
        """If the instruction asks the system for a service: its number, or the register that holds it."""
        return None

    def float_value(self, bits: int, width: int, traits: frozenset[str]) -> float:
        """What a floating-point register or variable of this width holds."""
        return as_float(bits, width)

    def float_bits(self, value: float, width: int, traits: frozenset[str]) -> int:
        return float_bits(value, width)

    def service_registers(self, process: Process[Any]) -> tuple[Sequence[Register], Sequence[Register]]:
        """Those that the service asked for at `process.pc` reads and writes, beyond what its effects show."""
        return (), ()

    def is_unclaimed(self, process: Process[Any], address: int) -> bool:
        """Whether memory is there only in case the program asks for more, which it has not."""
        return False

    def add_service(self, number: int, action: Callable[[Process[Any]], None]) -> None:
        """Let a plug-in answer the system call, trap or supervisor call with this number."""
        raise BuildError(error("no-services", f"{self.title} has no system calls to add to"))

    def add_port(self, number: int, make: Callable[[], System]) -> None:
        """Let a plug-in be the device that input and output instructions reach by this number."""
        help = "its devices are memory-mapped: use `device(address, size)`"
        raise BuildError(error("no-ports", f"{self.title} has no numbered devices", help=help))

"""What a machine declares. The shared stages and the tools know a machine only through this.

A subclass is a thin index of its folder. It imports each part inside the method that needs it, so
that a run pays only for the stages it uses.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from stepdown.engine.system import System
from stepdown.isa.architecture import Architecture, Convention
from stepdown.linker.link import Layout
from stepdown.machines.settings import Option, Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile
from stepdown.objects.space import AddressSpace
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import Includer
from stepdown.source.text import Source


class Machine(ABC):
    name: str
    title: str
    architecture: Architecture
    convention: Convention
    dialects: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()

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
        """The customary object file for one source's modules, and any that go beside it, by path."""
        raise BuildError(error("no-object-format", f"{self.title} has no object file format"))

"""What the dynamic loader loads into: an address space that has not started yet, or a running process."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol, TypeVar

from stepdown.isa.architecture import Architecture
from stepdown.objects.dynamic import Libraries, Loaded
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError

T = TypeVar("T")


class _Memory(Protocol):
    def map(self, *regions: Region) -> None: ...
    def peek(self, address: int, size: int) -> bytes: ...
    def poke(self, address: int, data: bytes) -> None: ...


class _Program(Protocol):
    space: AddressSpace


class _System(Protocol):
    libraries: Libraries | None


class _Host(Protocol):
    def recorded(self, ask: Callable[[], T]) -> T: ...


class Process(Protocol):
    """As much of the engine's process as the loader uses. Stages do not import one another."""

    architecture: Architecture
    images: tuple[Image, ...]
    on_load_step: Callable[[LoadStep], None] | None

    @property
    def memory(self) -> _Memory: ...
    @property
    def program(self) -> _Program: ...
    @property
    def system(self) -> _System: ...
    @property
    def host(self) -> _Host: ...


class Target(ABC):
    def __init__(self, space: AddressSpace, architecture: Architecture) -> None:
        self.space, self.architecture = space, architecture

    @property
    def libraries(self) -> Libraries:
        return self.space.libraries or Libraries((Loaded(self.space.image, 0, 0, is_permanent=True),))

    @libraries.setter
    def libraries(self, libraries: Libraries) -> None:
        self.space.libraries = libraries

    def find(self, name: str) -> list[ObjectFile] | str | None:
        """A library's modules; or what is wrong with its file; or None if there is no such file."""
        try:
            return self.space.find_library(name)
        except BuildError as failure:
            return failure.diagnostics[0].message

    def unmap(self, start: int, end: int) -> None:
        """Put back the regions that the program started with."""
        end += -end % (1 << self.architecture.page_bits)
        self.map(*(r._replace(start=max(r.start, start), end=min(r.end, end)) for r in self.space.regions))

    @abstractmethod
    def map(self, *regions: Region) -> None: ...
    @abstractmethod
    def peek(self, address: int, size: int) -> bytes: ...
    @abstractmethod
    def poke(self, address: int, data: bytes) -> None: ...
    @abstractmethod
    def clear(self, address: int, size: int) -> None: ...
    @abstractmethod
    def tell(self, step: LoadStep) -> None: ...


class Unstarted(Target):
    """Patches the space's contents in place, so that they stay a few large pieces."""

    def __init__(self, space: AddressSpace, architecture: Architecture) -> None:
        super().__init__(space, architecture)
        self._pieces = [(address, bytearray(data)) for address, data in space.contents]
        self._steps: list[LoadStep] = []

    def finish(self) -> None:
        """The jump to the program stays the last step."""
        self.space.contents = [(address, bytes(data)) for address, data in self._pieces]
        self.space.steps[-1:-1] = self._steps
        if self.libraries.initialisers and self.space.initialiser is not None:
            self.space.entry = self.space.initialiser

    def map(self, *regions: Region) -> None:
        self.space.regions += regions

    def peek(self, address: int, size: int) -> bytes:
        length = size * self.architecture.unit_bytes
        data, offset = self._piece(address, length) or (bytearray(length), 0)
        return bytes(data[offset : offset + length])

    def poke(self, address: int, data: bytes) -> None:
        if found := self._piece(address, len(data)):
            piece, offset = found
            piece[offset : offset + len(data)] = data
        else:
            self._pieces.append((address, bytearray(data)))

    def clear(self, address: int, size: int) -> None:
        """Memory starts as zero."""

    def tell(self, step: LoadStep) -> None:
        self._steps.append(step)

    def _piece(self, address: int, length: int) -> tuple[bytearray, int] | None:
        for start, data in reversed(self._pieces):
            offset = (address - start) * self.architecture.unit_bytes
            if 0 <= offset <= len(data) - length:
                return data, offset
        return None


class Running(Target):
    def __init__(self, process: Process) -> None:
        super().__init__(process.program.space, process.architecture)
        self._process = process

    @property
    def libraries(self) -> Libraries:
        return self._process.system.libraries or super().libraries

    @libraries.setter
    def libraries(self, libraries: Libraries) -> None:
        self._process.system.libraries = libraries
        self._process.images = tuple(each.image for each in libraries.loaded)

    def find(self, name: str) -> list[ObjectFile] | str | None:
        """A failure is recorded, so that a replay meets it again. A library that was found is kept."""
        find = super().find

        def outcome() -> bool | str | None:
            found = find(name)
            return True if isinstance(found, list) else found

        recorded = self._process.host.recorded(outcome)
        return find(name) if isinstance(recorded, bool) else recorded

    def map(self, *regions: Region) -> None:
        self._process.memory.map(*(each for each in regions if each.start < each.end))

    def peek(self, address: int, size: int) -> bytes:
        return self._process.memory.peek(address, size)

    def poke(self, address: int, data: bytes) -> None:
        self._process.memory.poke(address, data)

    def clear(self, address: int, size: int) -> None:
        self.poke(address, bytes(size * self.architecture.unit_bytes))

    def tell(self, step: LoadStep) -> None:
        if self._process.on_load_step:
            self._process.on_load_step(step)

"""An address space as the loader leaves it: all that the engine needs to start a process."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepdown.isa.values import Register
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.objects.dynamic import Libraries


class Region(NamedTuple):
    """Addresses `start` up to `end`, with some of the permissions `rwx`.

    Loads and stores in a device region go to the machine's system. Code in a region runs with its
    `traits`. On a paged machine only pages that lie wholly in ordinary regions are fast.
    """

    name: str
    start: int
    end: int
    permissions: str
    is_device: bool = False
    traits: frozenset[str] = frozenset()


class LoadStep(NamedTuple):
    """One thing that the loader did, in words, and the addresses that it concerned."""

    title: str
    detail: str
    start: int = 0
    end: int = 0


LibraryFinder = Callable[[str], list[ObjectFile] | None]
"""The modules of the shared library with this file name, if there is one. May raise `BuildError`."""


class AddressSpace:
    """A later region or piece of contents lies on top of earlier ones. All else starts as zero."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.entry = image.entry
        self.traits = image.traits
        self.regions: list[Region] = []
        self.contents: list[tuple[int, bytes]] = []
        self.registers: dict[Register, int] = {}
        self.pages_on_demand = False
        self.steps: list[LoadStep] = []
        self.heap = (0, 0)  # where it starts, and how far it may grow
        self.library_area = (0, 0)  # shared libraries go here, from the top down
        self.library_align = 1
        self.loads_on_call = False  # a library stays out of memory until one of its names is wanted
        self.refuse_library: Callable[[Image], str] = lambda library: ""  # why it cannot join this program
        self.initialiser: int | None = None  # guest code that calls libraries' constructors, then the program
        self.libraries: Libraries | None = None  # as they are when the program starts
        self.find_library: LibraryFinder = lambda name: None
        self.library_folders: tuple[str, ...] = ()  # where that looks
        self.bind_now = False

    @property
    def library_images(self) -> tuple[Image, ...]:
        return tuple(each.image for each in self.libraries.loaded[1:]) if self.libraries else ()

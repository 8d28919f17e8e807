"""An address space as the loader leaves it: all that the engine needs to start a process."""

from __future__ import annotations

from typing import NamedTuple

from stepdown.isa.values import Register
from stepdown.objects.image import Image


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

"""Starting from reset. Memory holds only the bootstrap loader, and device F1 holds the object program."""

from __future__ import annotations

import os
from functools import cache

from stepdown.isa.architecture import Architecture
from stepdown.linker.link import link
from stepdown.machines.settings import Settings
from stepdown.machines.sic.formats.writer import write_linked
from stepdown.machines.sic.layout import layout
from stepdown.machines.sic.syntax.assemble import assemble
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import read_source

ROOM = 0x180  # at the top of memory


@cache
def bootstrap(architecture: Architecture, memory_size: int) -> Image:
    source = read_source(os.path.join(os.path.dirname(__file__), "bootstrap.asm"))
    settings = Settings(architecture.name, load_address=memory_size - ROOM, options={"records": "masks"})
    return link(assemble([source], architecture, settings), architecture, layout(settings))


def records(image: Image) -> bytes:
    """What device F1 gives before the contents of its own file."""
    return write_linked(image, "plain").removesuffix(b"\n")


def start_from_reset(space: AddressSpace, loader: Image) -> None:
    (placed,) = loader.sections
    if space.image.sections[-1].end > placed.address:
        message = f"the program reaches into the bootstrap loader, which starts at {placed.address:X}"
        raise BuildError(error("too-large", message, help="run it without `--boot`"))
    space.contents, space.entry = [(placed.address, placed.data)], loader.entry
    space.steps = [
        LoadStep("reset", "the bootstrap loader is in memory", placed.address, placed.end),
        LoadStep("boot", "it reads the program's records from device F1"),
    ]

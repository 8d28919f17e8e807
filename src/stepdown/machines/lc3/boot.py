"""Starting from reset, in an operating system: the program's own if it has one, else the one in `os/`."""

from __future__ import annotations

import os
import struct
from functools import cache

from stepdown.linker.link import link
from stepdown.machines.lc3.addresses import BOOT, USER_SPACE, hex_word
from stepdown.machines.lc3.editions import SECOND
from stepdown.machines.lc3.instructions import ARCHITECTURE
from stepdown.machines.lc3.layout import layout
from stepdown.machines.lc3.syntax.assemble import assemble
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError, Report, error
from stepdown.source.files import read_source

FOLDER = os.path.join(os.path.dirname(__file__), "os")


def operating_system_for(space: AddressSpace) -> Image | None:
    return None if space.image.section_at(BOOT) else _build("2" if SECOND in space.traits else "3")


@cache
def _build(edition: str) -> Image:
    settings, report = Settings(dialect=edition), Report()
    sources = (read_source(os.path.join(FOLDER, name)) for name in ("kernel.asm", f"traps{edition}.asm"))
    modules = [assemble(source, settings, report) for source in sources]
    report.raise_if_failed()
    return link(modules, ARCHITECTURE, layout(settings))


def add_operating_system(space: AddressSpace) -> None:
    """Put it under the program, whose own vectors then replace the system's."""
    system = operating_system_for(space)
    if system is None:
        return
    for placed in system.sections:
        for own in space.image.sections if placed.address >= BOOT else ():
            if max(own.address, placed.address) < min(own.end, placed.end):
                taken = f"{hex_word(placed.address)} to {hex_word(placed.end - 1)}"
                span = next((each.span for each in own.section.placements), None)
                raise BuildError(error("overlap", f"this overlaps the operating system, at {taken}", span))
        space.regions.append(Region("the operating system", placed.address, placed.end, "rwx"))
        space.steps.append(LoadStep("copy", "the operating system", placed.address, placed.end))
    frame = {"OS_USER_PC": space.image.entry, "OS_USER_PSR": 0x8002 if space.image.entry >= USER_SPACE else 2}
    patches = [
        (each.address, frame[each.symbol.name]) for each in system.symbols() if each.symbol.name in frame
    ]
    space.contents[:0] = [
        *((placed.address, placed.data) for placed in system.sections),
        *((address, struct.pack("<H", word)) for address, word in patches),
    ]

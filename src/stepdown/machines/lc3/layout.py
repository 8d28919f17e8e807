"""Where relocatable sections go, and where a program starts."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import partial

from stepdown.linker.link import Layout, stack_up
from stepdown.machines.lc3 import c_memory
from stepdown.machines.lc3.addresses import BOOT, DEVICE_PAGE, USER_SPACE, VIDEO, hex_word
from stepdown.machines.lc3.editions import PENNSIM_OPTION, STUB, VIDEO_OPTION
from stepdown.machines.lc3.relocations import WORD
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Relocation, Section
from stepdown.source.diagnostics import BuildError, error

START = "__start"
TRAP_XFF = 0xF0FF
KINDS = ("code", "constants", "data", "zeros")


def layout(settings: Settings) -> Layout:
    start = USER_SPACE if settings.load_address is None else settings.load_address
    top = VIDEO if VIDEO_OPTION.flag(settings) or PENNSIM_OPTION.flag(settings) else DEVICE_PAGE
    return Layout(
        partial(place, start),
        entry,
        "add `.GLOBAL {}` there",
        duplicates="imported",
        stub=stub,
        reserved=c_memory.BOUNDS,
        program_only=("__heap_end", "__stack_limit"),
        supply=c_memory.supply,
        tabulate=partial(c_memory.measure, top),
    )


def place(start: int, modules: Sequence[ObjectFile]) -> dict[Section, int]:
    """A classic `.obj` starts at its first word, so start-up code goes first."""
    sections = [section for module in modules for section in module.sections]
    first = {module.symbols[START].section for module in modules if START in module.symbols}
    movable = [section for section in sections if section.address is None]
    movable.sort(key=lambda section: (section not in first, KINDS.index(section.kind)))
    addresses = stack_up(movable, start, around=sections)
    if not all(BOOT <= address <= DEVICE_PAGE - section.size for section, address in addresses.items()):
        size = sum(section.size for section in movable)
        message = f"the program's {size:,} words do not fit in memory from {hex_word(start)}"
        raise BuildError(error("too-large", message, help="programs go between x0200 and xFDFF"))
    return addresses


def entry(image: Image) -> int:
    """Vector tables are not code. A first block in system space sets things up; else x3000 is preferred."""
    if found := image.find(START):
        return found.address
    addresses = image.section_addresses
    blocks = [each for module in image.modules for each in module.sections if each.size and each in addresses]
    starts = [addresses[each] for each in blocks if each.kind == "code" and addresses[each] >= BOOT]
    if not starts:
        return next((addresses[each] for each in blocks), USER_SPACE)
    return USER_SPACE if starts[0] > USER_SPACE and USER_SPACE in starts else starts[0]


def stub() -> tuple[Section, int]:
    """For a call into a shared library. The LC-3 has no register to spare for a stub to jump through.

    So a stub is a TRAP that goes to the address in the word after it and changes nothing else. That word
    starts as the stub's own address, which asks the loader to find the routine and fill it in.
    """
    section = Section("stub", "code", traits=frozenset({STUB}))
    section.data, section.size = bytearray(struct.pack("<2H", TRAP_XFF, 0)), 2
    section.relocations.append(Relocation(1, WORD, section))
    return section, 1

"""The memory and registers that a program starts with."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.loader.load import load_flat
from stepdown.machines.lc3.addresses import BOOT, DEVICE_PAGE, GETC, MEMORY_END, PUTS, USER_SPACE, hex_word
from stepdown.machines.lc3.c_memory import STACK
from stepdown.machines.lc3.editions import UNLOADED, traits_of
from stepdown.machines.lc3.instructions import ARCHITECTURE
from stepdown.machines.lc3.registers import PROTECTION, R6, SAVED_SSP, USER_MODE
from stepdown.machines.lc3.system.state import WATCHED, Lc3System
from stepdown.machines.settings import Settings
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep, Region


def load(image: Image, settings: Settings) -> AddressSpace:
    traits = traits_of(settings.dialect or image.dialect, settings)
    is_user = image.entry >= USER_SPACE and not settings.boot
    areas = list(_areas(watch=is_user and not traits))
    space = load_flat(image, ARCHITECTURE, [*areas, *_unloaded(image, areas)])
    devices = Lc3System(traits, settings).devices
    space.regions += [Region("a device register", each, each + 1, "rwx", is_device=True) for each in devices]
    stack = image.find(STACK)
    used = max([USER_SPACE, *(each.end for each in image.sections), stack.address if stack else 0])
    space.library_area = used, DEVICE_PAGE
    space.traits |= traits
    space.registers = {USER_MODE: is_user, SAVED_SSP: USER_SPACE, PROTECTION: 0xFFFF}
    if not is_user:
        space.registers[R6] = USER_SPACE
    if settings.boot:
        from stepdown.machines.lc3.boot import add_operating_system

        add_operating_system(space)
        space.entry = BOOT
    mode = "user" if is_user else "supervisor"
    space.steps.append(
        LoadStep("start", f"at {hex_word(space.entry)}, in {mode} mode", space.entry, space.entry)
    )
    return space


def _areas(*, watch: bool) -> Iterator[Region]:
    """To warn of a user's first access to system space, we `watch` it as if it were a device.

    The vectors that GETC, OUT and PUTS look at are left out, as those loads are the machine's own.
    """
    name = WATCHED if watch else "system space"
    yield Region(name, 0, GETC, "rwx", is_device=watch)
    yield Region("system space", GETC, PUTS + 1, "rwx")
    yield Region(name, PUTS + 1, USER_SPACE, "rwx", is_device=watch)
    yield Region("user space", USER_SPACE, DEVICE_PAGE, "rwx")
    yield Region(name, DEVICE_PAGE, MEMORY_END, "rwx", is_device=watch)


def _unloaded(image: Image, areas: list[Region]) -> Iterator[Region]:
    """The parts of each area that lie between the program's sections."""
    ends = [0, *(each.end for each in image.sections if each.section.size)]
    starts = [*(each.address for each in image.sections if each.section.size), MEMORY_END]
    for low, high in zip(ends, starts, strict=True):
        for area in areas:
            start, end = max(low, area.start), min(high, area.end)
            if start < end:
                yield area._replace(start=start, end=end, traits=frozenset({UNLOADED}))

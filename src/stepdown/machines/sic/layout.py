"""The book's linking loader: control sections go one after another from the load address."""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.linker.link import Layout, stack_up
from stepdown.machines.settings import Settings
from stepdown.machines.sic.relocations import STUB_SLOT
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Relocation, Section
from stepdown.source.diagnostics import BuildError, error

LEAST_STACK = 1024
LOWEST_C_ADDRESS = 0x200  # well clear of NULL; start-up code, if there is any, leaves this gap itself

# A call into a shared library lands here. The slot leads to SVC 14 until that has bound the name.
_STUB = bytes.fromhex(
    "3E2002"  # J     @SLOT
    "B0E0"  # BIND  SVC   14
    "000000"  # SLOT  WORD  BIND
)
_BIND, _SLOT = 3, 5


def layout(settings: Settings) -> Layout:
    def place(modules: Sequence[ObjectFile]) -> dict[Section, int]:
        sections = [section for module in modules for section in module.sections]
        fixed = [each for each in sections if each.address is not None]
        start = (sections[0].address or 0) if settings.load_address is None else settings.load_address
        first, last = _defining("__start", modules), _defining("__heap", modules)
        if not first and _has_c(modules):
            start = max(start, LOWEST_C_ADDRESS)
        movable = [each for each in sections if each.address is None and each not in last]
        addresses = stack_up(sorted(movable, key=lambda each: each not in first), start, around=fixed)
        end = max((addresses.get(each, each.address or 0) + each.size for each in movable + fixed), default=0)
        if last:
            _check_room_for_stack(end, modules)
        return addresses | stack_up(last, end)

    help = "add `EXTDEF {}` to the section that defines it"
    return Layout(place, _entry, help, movable=True, stub=_stub, program_only=("__stack", "__stack_limit"))


def _defining(name: str, modules: Sequence[ObjectFile]) -> list[Section]:
    """The C library's own sections for the start of a program and of its heap."""
    symbols = (module.symbols.get(name) for module in modules if module.is_member)
    return [each.section for each in symbols if each and each.section]


def _has_c(modules: Sequence[ObjectFile]) -> bool:
    """Each compiled file imports `__start`."""
    symbols = (module.symbols.get("__start") for module in modules)
    return any(each and not each.is_defined for each in symbols)


def _check_room_for_stack(end: int, modules: Sequence[ObjectFile]) -> None:
    symbols = (module.symbols.get("__stack") for module in modules if module.is_member)
    top = next((each.value for each in symbols if each and each.is_defined), None)
    if top is not None and end + LEAST_STACK > top:
        message = f"the program ends at {end:X}, which leaves no room for its stack below {top:X}"
        raise BuildError(error("too-large", message))


def _entry(image: Image) -> int:
    """Compiled C's start-up routine, or the first E record that has an address."""
    if start := image.find("__start"):
        return start.address
    named = next((module.entry for module in image.modules if module.entry), None)
    return image.address_of(named) if named else image.section_addresses[image.modules[0].sections[0]]


def _stub() -> tuple[Section, int]:
    section = Section("stub", "code")
    section.data, section.size = bytearray(_STUB), len(_STUB)
    section.relocations.append(Relocation(_SLOT, STUB_SLOT, section, _BIND))
    return section, _SLOT

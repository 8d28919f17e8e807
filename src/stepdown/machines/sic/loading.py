"""The memory, registers and traits that a program starts with."""

from __future__ import annotations

from stepdown.isa.architecture import Architecture
from stepdown.loader.load import load_flat
from stepdown.machines.settings import Settings
from stepdown.machines.sic import options, traits
from stepdown.machines.sic.registers import RETURN_TO_SYSTEM, STATUS, SUPERVISOR, L
from stepdown.objects.image import Image
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError, error

STACK_ROOM = 0x40000  # libraries are loaded below this much of the top of memory, where a stack can go


def load(image: Image, architecture: Architecture, memory_size: int, settings: Settings) -> AddressSpace:
    space = load_flat(image, architecture, [Region("memory", 0, memory_size, "rwx")])
    space.registers = {L: RETURN_TO_SYSTEM, STATUS: SUPERVISOR}
    space.traits = _traits(image, settings)
    space.refuse_library = lambda library: _float_conflict(space.traits, library)
    end = space.library_area[0]
    space.library_area = end, max(end, memory_size - STACK_ROOM)
    if stack := image.find("__stack"):  # compiled C leaves room above its stack instead
        space.library_area = max(end, stack.address), memory_size
    if settings.boot:
        from stepdown.machines.sic.system import boot

        boot.start_from_reset(space, boot.bootstrap(architecture, memory_size))
    space.steps.append(LoadStep("start", "in supervisor mode, with the way back in L", space.entry))
    return space


def follows_the_book(image: Image) -> bool:
    """An object file that does not say which dialect it came from is taken for SicTools'."""
    return all(module.dialect == "book" for module in image.modules if not module.name.startswith("<"))


def _float_conflict(program: frozenset[str], library: Image) -> str:
    foreign = (name for name, trait in traits.FLOATS.items() if trait in library.traits - program)
    return next((f"its floats are in the `{name}` format, and the program's are not" for name in foreign), "")


def _traits(image: Image, settings: Settings) -> frozenset[str]:
    """Float constants decide the format. Where there are none, the dialect does."""
    is_book, chosen = follows_the_book(image), options.FLOATS.text(settings)
    formats = {traits.FLOATS[chosen]} if chosen in traits.FLOATS else image.traits & {*traits.FLOATS.values()}
    if len(formats) > 1:
        one, other = (
            next(m.name for m in image.modules if each in m.traits) for each in traits.FLOATS.values()
        )
        message = f"{one} has the book's floats, but {other} has SicTools' IEEE floats"
        raise BuildError(
            error("mixed-floats", message, help="assemble both with `--set floats=book` or `=ieee`")
        )
    found = {*formats} or {traits.BOOK_FLOATS if is_book else traits.IEEE_FLOATS}
    if not is_book:
        found.add(traits.SHORT_STATUS)
    if options.INDEXED_INDIRECT.flag(settings) or traits.INDEXED_INDIRECT in image.traits:
        found.add(traits.INDEXED_INDIRECT)
    return frozenset(found)

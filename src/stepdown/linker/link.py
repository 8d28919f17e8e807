"""The linker's three steps, for any machine: resolve symbols, place sections, patch references."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Literal

from stepdown.isa.architecture import Architecture
from stepdown.linker.patch import patched_image
from stepdown.linker.resolve import Library, Resolution, SharedLibrary
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Relocation, RelocationType, Section, Symbol
from stepdown.source.diagnostics import BuildError, Report, error
from stepdown.tuples import NamedTuple

Addresses = dict[Section, int]
Settle = Callable[[Addresses], None]


class Layout(NamedTuple):
    """What a machine tells the linker."""

    place: Callable[[Sequence[ObjectFile]], Addresses]
    """Gives an address to every section that has none."""
    entry: Callable[[Image], int]
    export_help: str
    """How to make a name visible to other files, with `{}` for the name."""
    duplicates: Literal["always", "imported"] = "always"
    """When two definitions of a name are an error."""
    movable: bool = False
    """Linked programs keep their relocations, so that the loader can put them anywhere."""
    stub: Callable[[], tuple[Section, int]] | None = None
    """For load-and-call: a fresh section that jumps through a slot, and that slot's offset."""
    reserved: tuple[str, ...] = ()
    """Names that `supply` defines, so that no library is searched for them."""
    program_only: tuple[str, ...] = ()
    """Library names of which a process must have one copy, so a shared library leaves them to the program."""
    supply: Callable[[Resolution], None] | None = None
    """Adds what the machine itself defines, such as start-up code, before references are bound."""
    tabulate: Callable[[Resolution], Settle | None] | None = None
    """Makes the machine's own tables from the bound references. Its result is called with the addresses."""
    place_shared: Callable[[Sequence[ObjectFile]], Addresses] | None = None
    """Lays a shared library out from address 0, if not just one section after another."""
    rebased: tuple[RelocationType, ...] = ()
    """Where code is position-independent, the only types that moving a library disturbs."""
    common_home: Callable[[int], str] = lambda size: ".bss"
    """The name of the section for a common block of this size."""


class Shared(NamedTuple):
    """Asks for a shared library. `versions` gives a name's version: "" for none, None to keep it private."""

    soname: str = ""
    versions: Callable[[str], str | None] | None = None


def stack_up(sections: Iterable[Section], start: int, around: Iterable[Section] = ()) -> Addresses:
    """Addresses for sections laid one after another from `start`, clear of the fixed sections `around`."""
    spans = [(each.address, each.address + each.size) for each in around if each.address is not None]
    taken = sorted((each for each in spans if each[0] < each[1]), reverse=True)
    addresses = {}
    for section in sections:
        start += -start % section.align
        while section.size and taken and taken[-1][0] < start + section.size:
            start = max(start, taken.pop()[1])
            start += -start % section.align
        addresses[section] = start
        start += section.size
    return addresses


def link(
    modules: list[ObjectFile],
    architecture: Architecture,
    layout: Layout,
    libraries: Sequence[Library | SharedLibrary] = (),
    shared: Shared | None = None,
    wanted: Iterable[str] = (),
    diverted: Mapping[Section, list[Relocation]] | None = None,
) -> Image:
    """Make a program, or a `shared` library. Libraries are searched for the `wanted` names too.

    `diverted` comes from an `Overlay`.
    """
    unsearched = layout.reserved + (layout.program_only if shared else ())
    resolution = Resolution(libraries, shared is not None, unsearched, layout.common_home)
    resolution.diverted = diverted or {}
    resolution.add(*modules)
    for name in wanted:
        resolution.want(name, "the linker")
    is_linked = any(module.kind != "relocatable" for module in modules)
    settle = _complete(resolution, architecture, layout, shared) if not is_linked else None
    resolution.bind()
    report = Report()
    _check_symbols(resolution, layout, report)

    kept = [_without_dropped(module, resolution) for module in resolution.modules]
    addresses = _place(kept, layout, shared is not None)
    if settle:
        settle(addresses)
    image = patched_image(kept, addresses, resolution.relocations, architecture, report)
    _check_overlaps(image, architecture, report)
    report.raise_if_failed()

    image.diagnostics += report.diagnostics
    _record(image, resolution, layout, shared)
    if not shared:
        image.entry = _entry(image, layout, architecture)
    return image


def _entry(image: Image, layout: Layout, architecture: Architecture) -> int:
    first = image.modules[0]
    entry = (
        image.address_of(first.entry) if first.entry and first.kind == "executable" else layout.entry(image)
    )
    if not 0 <= entry < 1 << architecture.address_bits:
        raise BuildError(error("no-entry", f"the program would start at {entry:#x}, which is not an address"))
    return entry


def _complete(
    resolution: Resolution, architecture: Architecture, layout: Layout, shared: Shared | None
) -> Settle | None:
    """Add what the linker itself makes, and bind every reference."""
    resolution.serve_libraries()
    if layout.supply:
        layout.supply(resolution)
    resolution.bind()
    if resolution.is_dynamic:
        from stepdown.linker.shared import add_stubs, versioned

        resolution.exports = versioned(resolution.globals(), shared.versions if shared else None)
        if layout.stub:
            add_stubs(resolution, layout.stub, architecture.unit_bytes)
    return layout.tabulate(resolution) if layout.tabulate else None


def _check_symbols(resolution: Resolution, layout: Layout, report: Report) -> None:
    first = resolution.modules[0]
    for module in resolution.modules:
        if module.byte_order != first.byte_order:
            message = (
                f"{module.name} is {module.byte_order}-endian, but {first.name} is {first.byte_order}-endian"
            )
            raise BuildError(error("mixed-byte-orders", message))
    if resolution.rivals or resolution.undefined:
        from stepdown.linker.errors import duplicate_symbol, undefined_symbols

        for key in resolution.rivals:
            if layout.duplicates == "always" or key in resolution.used:
                report.add(duplicate_symbol(resolution, key, show_uses=layout.duplicates == "imported"))
        report.extend(undefined_symbols(resolution, layout.export_help))


def _without_dropped(module: ObjectFile, resolution: Resolution) -> ObjectFile:
    if not module.is_member:
        return module
    kept = module.copy()
    kept.sections = [section for section in module.sections if section in resolution.live]
    return kept


def _place(modules: list[ObjectFile], layout: Layout, is_shared: bool) -> Addresses:
    sections = [section for module in modules for section in module.sections]
    fixed = {section: section.address for section in sections if section.address is not None}
    if not is_shared:
        return layout.place(modules) | fixed
    if fixed:
        message = "a shared library must be able to go anywhere, but this code has a fixed address"
        raise BuildError(error("not-relocatable", message, next(iter(fixed)).first_span))
    return layout.place_shared(modules) if layout.place_shared else stack_up(sections, 0)


def _check_overlaps(image: Image, architecture: Architecture, report: Report) -> None:
    for lower, upper in pairwise(each for each in image.sections if each.section.size):
        if lower.end > upper.address:
            from stepdown.linker.errors import overlap

            report.add(overlap(lower, upper, architecture))


def _record(image: Image, resolution: Resolution, layout: Layout, shared: Shared | None) -> None:
    """Note what was decided, and what is left to the loader."""
    image.kind = "shared" if shared else "executable"
    image.pulled = resolution.pulled
    linked = next((module for module in image.modules if module.kind != "relocatable"), None)
    image.exports = resolution.exports if resolution.is_dynamic and not linked else resolution.globals()
    image.dropped = [
        (module, section)
        for module in resolution.modules
        for section in module.sections
        if section not in resolution.live and section.size
    ]
    if linked:
        image.dynamic = linked.dynamic
    elif resolution.is_dynamic:
        from stepdown.linker.shared import describe_needs

        image.dynamic = describe_needs(resolution, shared.soname if shared else "")
    image.is_movable = bool(shared and not layout.rebased) or (
        layout.movable and all(each.section.address is None for each in image.sections)
    )
    if image.is_movable:
        image.relocations = resolution.relocations
    elif image.dynamic:
        rebased = layout.rebased if shared else ()
        image.relocations = {
            section: [each for each in relocations if each.type in rebased or is_import(each)]
            for section, relocations in resolution.relocations.items()
        }


def is_import(relocation: Relocation) -> bool:
    """Whether a relocation in a linked file waits for the dynamic loader to find its symbol."""
    return isinstance(relocation.target, Symbol) and not relocation.target.is_defined

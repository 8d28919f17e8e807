"""The linker's part in dynamic linking: what a file exports, what it needs, and stubs for its imports."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from stepdown.linker.resolve import Resolution
from stepdown.objects.dynamic import Dynamic, Lazy
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol


def versioned(symbols: dict[str, Symbol], versions: Callable[[str], str | None] | None) -> dict[str, Symbol]:
    """The exports, each with its version, less those that `versions` keeps private.

    As in GNU tools, a symbol named `f@V1` is version V1 of `f`, and `f@@V2` is also its default.
    """
    exports = {}
    for key, symbol in symbols.items():
        name, at, version = symbol.name.partition("@")
        chosen = version.lstrip("@") if at else versions(name) if versions else ""
        if chosen is not None:
            export = exports[key] = symbol.copy()
            export.name, export.version = name, chosen
    return exports


def add_stubs(resolution: Resolution, new_stub: Callable[[], tuple[Section, int]], unit: int) -> None:
    """Send each use of an imported routine to a stub of its own, which loads and binds it when called.

    Data cannot ask to be loaded, so references to it stay as they are, for the loader to patch at once.
    `unit` is the size of an address unit, in bytes.
    """
    module = resolution.new_module("<stubs>")
    stubs: dict[Symbol | Section | None, Symbol] = {}
    instructions_in = cache(_instruction_offsets)
    for key, wanted in resolution.imports.items():
        library = resolution.providers.get(wanted)
        export = library and library.find(wanted.name, wanted.version)
        if export and export.section and export.value in instructions_in(export.section):
            section, offset = new_stub()
            (first_value,) = (each for each in section.relocations if each.offset == offset)
            slot = Relocation(offset, first_value.type, wanted)
            module.sections.append(section)
            module.symbols[f"{key}@stub"] = stubs[wanted] = Symbol(f"{wanted.name}@stub", section)
            resolution.lazy.append(Lazy(section, slot))
    for user, relocations in resolution.relocations.items():
        for index, relocation in enumerate(relocations):
            if relocation.target in stubs and _adds_nothing(user, relocation, module, unit):
                relocations[index] = relocation._replace(target=stubs[relocation.target])
    if stubs:
        resolution.add(module)


def _adds_nothing(section: Section, relocation: Relocation, module: ObjectFile, unit: int) -> bool:
    """A stub can stand for a routine, but not for some address inside it."""
    offset, kind = relocation.offset, relocation.type
    field = int.from_bytes(section.data[offset * unit : (offset + kind.size) * unit], module.byte_order)
    return not relocation.addend and not (kind.adds and field % (1 << kind.bits))


def _instruction_offsets(section: Section) -> set[int]:
    return {each.offset for each in section.placements if each.content == "instruction"}


def describe_needs(resolution: Resolution, soname: str) -> Dynamic:
    needed = [library.name for library in resolution.shared_libraries]
    versions = [each.version for each in resolution.exports.values() if each.version]
    wanted = [(library.name, each.version) for each, library in resolution.providers.items() if each.version]
    return Dynamic(
        soname,
        tuple(dict.fromkeys(needed)),
        tuple(resolution.lazy),
        tuple(dict.fromkeys(versions)),
        tuple(dict.fromkeys(wanted)),
    )

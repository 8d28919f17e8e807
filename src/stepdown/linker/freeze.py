"""Turn an image back into modules, as a linked file holds them.

Each section now has its address and its patched bytes, each name has one visible definition, and the
only relocations are those left to the loader. A movable program keeps them all, and no addresses.
"""

from __future__ import annotations

from stepdown.objects.dynamic import Lazy
from stepdown.objects.image import Image, Placed
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol


def freeze(image: Image) -> list[ObjectFile]:
    sections = {placed.section: _pinned(image, placed) for placed in image.sections}
    symbols: dict[Symbol, Symbol] = {}

    def moved(symbol: Symbol) -> Symbol:
        if symbol not in symbols:
            twin = symbols[symbol] = symbol.copy()
            twin.section = sections[symbol.section] if symbol.section else None
            twin.binding = "local" if symbol.is_defined else symbol.binding
        return symbols[symbol]

    def retargeted(relocation: Relocation) -> Relocation:
        target = relocation.target
        return relocation._replace(
            target=moved(target) if isinstance(target, Symbol) else target and sections[target]
        )

    modules = []
    for original in image.modules:
        module = original.copy()
        module.kind, module.dynamic, module.entry = image.kind, None, None
        module.references, module.diagnostics = [], []
        module.sections = [sections[each] for each in original.sections]
        module.symbols = {}
        for key, symbol in original.symbols.items():
            if (
                symbol.is_defined
                and symbol.binding != "common"
                and (not symbol.section or symbol.section in sections)
            ):
                export_key = key.partition("@@")[0]
                export = image.exports.get(export_key)
                module.symbols[key] = twin = moved(symbol)
                if export and (export.section, export.value) == (symbol.section, symbol.value):
                    twin.name, twin.binding, twin.version = export.name, symbol.binding, export.version
                    module.symbols[export_key] = module.symbols.pop(key)
        modules.append(module)
    for section, relocations in image.relocations.items():
        sections[section].relocations = [retargeted(each) for each in relocations]
    modules[0].options = image.options
    if image.dynamic:
        lazy = (
            Lazy(sections[each.section], retargeted(each.slot), each.number) for each in image.dynamic.lazy
        )
        modules[0].dynamic = image.dynamic._replace(lazy=tuple(lazy))
    if image.kind == "executable":
        home = image.section_at(image.entry)
        place = (sections[home.section], image.entry - home.address) if home else (None, image.entry)
        modules[0].entry = Symbol("the entry point", *place)
    return modules


def _pinned(image: Image, placed: Placed) -> Section:
    old = placed.section
    floats = image.is_movable and image.kind == "executable"
    section = Section(old.name, old.kind, None if floats else placed.address, old.align, old.traits)
    section.size, section.permissions, section.placements = old.size, old.permissions, old.placements
    section.data = bytearray(old.data if image.is_movable else placed.data)
    return section

"""The link map: what the linker decided, as tables."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.isa.architecture import Architecture
from stepdown.linker.link import is_import
from stepdown.objects.image import Image, Patch
from stepdown.objects.model import Relocation, Section, Symbol
from stepdown.objects.tables import Table


def link_map(image: Image, architecture: Architecture) -> list[Table]:
    show = architecture.hex
    pulled = [(each.member.name, each.symbol, each.wanted_by) for each in image.pulled]
    dropped = [(module.name, section.name, show(section.size)) for module, section in image.dropped]
    entry = [(show(image.entry),)] if image.kind == "executable" else []
    return [
        Table("Library members", ("member", "defines", "wanted by"), pulled),
        Table("Dropped, as nothing uses them", ("module", "section", "length"), dropped),
        load_map(image, architecture),
        Table(
            "Left to the dynamic loader", ("symbol", "version", "bound"), list(dict.fromkeys(_imports(image)))
        ),
        Table("Entry point", (), entry),
    ]


def load_map(image: Image, architecture: Architecture) -> Table:
    """Each section with the globals in it. For SIC this is the book's load map, and so its ESTAB."""
    show = architecture.hex
    inside: dict[Section | None, list[Symbol]] = {}
    for symbol in sorted(image.exports.values(), key=lambda each: each.value):
        inside.setdefault(symbol.section, []).append(symbol)
    rows = []
    for placed in image.sections:
        section, symbols = placed.section, inside.get(placed.section, [])
        if section.size or symbols:
            rows.append((section.name, "", show(placed.address), show(section.size), placed.module.name))
            rows += [
                ("", s.name, show(image.address_of(s)), "", "") for s in symbols if s.name != section.name
            ]
    rows += [("", each.name, show(each.value), "", "(absolute)") for each in inside.get(None, ())]
    return Table("Load map", ("section", "symbol", "address", "length", "module"), rows)


def _imports(image: Image) -> Iterator[tuple[str, ...]]:
    at_load = [each for left in image.relocations.values() for each in left if is_import(each)]
    lazy = [each.slot for each in image.dynamic.lazy] if image.dynamic else []
    for relocations, when in ((at_load, "when loaded"), (lazy, "when first called")):
        for each in relocations:
            if isinstance(each.target, Symbol):
                yield each.target.name, each.target.version, when


def target_text(relocation: Relocation) -> str:
    """Such as `table+8`."""
    name = relocation.target.name if relocation.target else ""
    return (
        f"{name}{relocation.addend:+#x}" if name and relocation.addend else name or f"{relocation.addend:#x}"
    )


def calculation_text(patch: Patch, architecture: Architecture) -> str:
    """Its formula, with the values that went in."""
    show, formula = architecture.hex, patch.relocation.type.formula
    values = {"S": show(patch.target), "A": f"{patch.relocation.addend:#x}", "P": show(patch.place)}
    words = formula.replace("(", " ").replace(")", " ").split()
    given = ", ".join(f"{letter} = {value}" for letter, value in values.items() if letter in words)
    return ", ".join(filter(None, (formula, given)))


def describe_patch(patch: Patch, image: Image, architecture: Architecture) -> str:
    """Its calculation, and the field's word before and after."""
    relocation, calculation = patch.relocation, calculation_text(patch, architecture)
    before, after = map(image.word_text, (patch.before, patch.after))
    return f"{relocation.type.name} {target_text(relocation)}: {calculation}: {before} -> {after}"

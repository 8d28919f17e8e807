"""The linker's three steps, for any machine: resolve symbols, place sections, patch references."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from stepdown.isa.architecture import Architecture
from stepdown.objects.image import Image, Patch, Placed
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol
from stepdown.source.diagnostics import Mistake, Report, error
from stepdown.source.suggest import did_you_mean


class Layout(NamedTuple):
    """What a machine tells the linker.

    `place` gives an address to every section that has none, and `entry` picks where to start.
    `export_help` says how to make a name visible, with `{}` for the name.
    """

    place: Callable[[Sequence[ObjectFile]], dict[Section, int]]
    entry: Callable[[Image], int]
    export_help: str


def stack_up(sections: Sequence[Section], start: int) -> dict[Section, int]:
    """Addresses for sections laid one after another from `start`."""
    addresses = {}
    for section in sections:
        addresses[section] = start = start + -start % section.align
        start += section.size
    return addresses


def link(modules: list[ObjectFile], architecture: Architecture, layout: Layout) -> Image:
    report = Report()
    exported = _exports(modules)
    addresses = layout.place(modules)
    addresses.update({s: s.address for module in modules for s in module.sections if s.address is not None})

    def address_of(relocation: Relocation) -> int:
        target = relocation.target
        if not isinstance(target, Symbol):
            return addresses[target] if target else 0
        if not target.is_defined:
            target = _resolve(target, relocation, exported, modules, layout)
        return target.value + (addresses[target.section] if target.section else 0)

    placed, patches = [], []
    for module in modules:
        for section in module.sections:
            data = bytearray(section.data)
            for relocation in section.relocations:
                try:
                    place, target = addresses[section] + relocation.offset, address_of(relocation)
                    patches.append(_patch(data, module, relocation, place, target, architecture.unit_bytes))
                except Mistake as mistake:
                    report.add(mistake.diagnostic)
            placed.append(Placed(module, section, addresses[section], bytes(data)))
    image = Image(modules, placed)
    image.patches = patches
    for lower, upper in pairwise(each for each in image.sections if each.section.size):
        if lower.end > upper.address:
            spans = [
                each.section.placements[0].span if each.section.placements else None
                for each in (upper, lower)
            ]
            overlap = error("overlap", f"two sections overlap at {architecture.hex(upper.address)}", spans[0])
            report.add(overlap.also(spans[1], f"this one runs up to {architecture.hex(lower.end - 1)}"))
    report.raise_if_failed()
    image.entry = layout.entry(image)
    return image


def _exports(modules: list[ObjectFile]) -> dict[str, list[Symbol]]:
    exported: dict[str, list[Symbol]] = {}
    for module in modules:
        for key, symbol in module.symbols.items():
            if symbol.is_defined and symbol.binding != "local":
                exported.setdefault(key, []).append(symbol)
    return exported


def _resolve(
    wanted: Symbol,
    use: Relocation,
    exported: dict[str, list[Symbol]],
    modules: list[ObjectFile],
    layout: Layout,
) -> Symbol:
    found = exported.get(wanted.name) or exported.get(wanted.name.upper(), [])
    if len(found) == 1:
        return found[0]
    if found:
        clash = error("duplicate-symbol", f"`{wanted.name}` is defined in more than one file", use.span)
        for symbol in found:
            clash = clash.also(symbol.span, "defined here")
        raise Mistake(clash)
    defined = {s.name: s for module in modules for s in module.symbols.values() if s.is_defined}
    hidden = defined.get(wanted.name)
    help = layout.export_help.format(wanted.name) if hidden else did_you_mean(wanted.name, defined)
    missing = error("undefined-symbol", f"`{wanted.name}` is not defined", use.span, help=help)
    raise Mistake(missing.also(hidden.span if hidden else None, "defined here, but only for its own file"))


def _patch(
    data: bytearray, module: ObjectFile, relocation: Relocation, place: int, target: int, unit: int
) -> Patch:
    kind, start = relocation.type, relocation.offset * unit
    end, mask = start + kind.size * unit, (1 << kind.bits) - 1
    before = bytes(data[start:end])
    word = int.from_bytes(before, module.byte_order)
    value = kind.compute(target, relocation.addend, place) + (word & mask if kind.adds else 0)
    if kind.range and not kind.range[0] <= value <= kind.range[1]:
        message = f"this needs {value} in a field that holds {kind.range[0]} to {kind.range[1]}"
        raise Mistake(error("out-of-reach", message, relocation.span))
    data[start:end] = after = (word & ~mask | value & mask).to_bytes(end - start, module.byte_order)
    return Patch(module, relocation, place, target, before, after)

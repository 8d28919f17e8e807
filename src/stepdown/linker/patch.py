"""The linker's last step, which the loader repeats when it moves a file: patch every reference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from stepdown.isa.architecture import Architecture
from stepdown.isa.cpu import ByteOrder
from stepdown.objects.image import Image, Patch, Placed
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol
from stepdown.source.diagnostics import Diagnostic, Mistake, Report, error


def patched_image(
    modules: list[ObjectFile],
    addresses: Mapping[Section, int],
    relocations: Mapping[Section, Sequence[Relocation]],
    architecture: Architecture,
    report: Report,
) -> Image:
    """The modules at these addresses, with every relocation applied but those to imports."""
    unit, placed, patches = architecture.unit_bytes, [], []
    for module in modules:
        for section in module.sections:
            data, base = bytearray(section.data), addresses[section]
            for relocation in relocations[section]:
                target = relocation.target
                if not isinstance(target, Symbol):
                    address = addresses[target] if target else 0
                elif target.is_defined:
                    address = target.value + (addresses[target.section] if target.section else 0)
                else:
                    continue
                place, start = base + relocation.offset, relocation.offset * unit
                end = start + relocation.type.size * unit
                if end > len(data):
                    data += bytes(end - len(data))
                before = bytes(data[start:end])
                try:
                    after = patched(before, module.byte_order, relocation, address, place)
                except Mistake as mistake:
                    problem, kind = _placed(mistake.diagnostic, module, section, relocation), relocation.type
                    is_tolerated = module.dialect in kind.tolerated_in
                    report.add(problem._replace(severity="warning") if is_tolerated else problem)
                    unchecked = relocation._replace(type=kind._replace(range=None, refuse=None))
                    after = patched(before, module.byte_order, unchecked, address, place)
                data[start:end] = after
                patches.append(Patch(module, relocation, place, address, before, after))
            placed.append(Placed(module, section, base, bytes(data)))
    image = Image(modules, placed)
    image.patches = patches
    return image


def patched(before: bytes, byte_order: ByteOrder, relocation: Relocation, target: int, place: int) -> bytes:
    """The bytes at `place` once they refer to `target`. Raises `Mistake` if they cannot."""
    kind, addend = relocation.type, relocation.addend
    word, mask = int.from_bytes(before, byte_order), (1 << kind.bits) - 1
    value = kind.compute(target, addend, place) + (word & mask if kind.adds else 0)
    reason = kind.refuse(target, addend, place) if kind.refuse else ""
    if not reason and kind.range and not kind.range[0] <= value <= kind.range[1]:
        reason = (kind.explain and kind.explain(target, addend, place)) or (
            f"{target_name(relocation)} is out of reach: this needs {value} "
            f"in a field that holds {kind.range[0]} to {kind.range[1]}"
        )
    if reason:
        problem = error("out-of-reach", reason, relocation.span)
        symbol = relocation.target
        if relocation.span and isinstance(symbol, Symbol) and symbol.is_defined:
            problem = problem.also(symbol.span, "defined here")
        raise Mistake(problem)
    return (word & ~mask | value & mask).to_bytes(len(before), byte_order)


def target_name(relocation: Relocation) -> str:
    return f"`{relocation.target.name}`" if isinstance(relocation.target, Symbol) else "the address"


def place_name(module: ObjectFile, section: Section, offset: int) -> str:
    """For a place that has no source line to show."""
    return f"{module.name}, at {section.name}+{offset:#x}"


def _placed(problem: Diagnostic, module: ObjectFile, section: Section, relocation: Relocation) -> Diagnostic:
    if relocation.span:
        return problem
    return problem.noting(f"{relocation.type.name} in {place_name(module, section, relocation.offset)}")

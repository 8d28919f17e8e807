"""Lay some modules over others, as a test harness is laid over a student's program.

What the upper modules export takes the place of any lower label of that name, and what they import
may be a lower label that was never exported. The modules themselves are not changed.

An assembler settles some uses of a label by itself: a branch, or any use in code with a fixed
address. No relocation is left for those, so they cannot be diverted. Such a label is given back as
`Stuck`, for whoever loads the program to put a jump or the new data in its place.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from stepdown.objects.model import Binding, ObjectFile, Relocation, Section, Symbol
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

REPLACED = "{}.replaced"


class Stuck(NamedTuple):
    old: Symbol
    new: Symbol
    module: ObjectFile  # the one that defines `new`


class Overlay(NamedTuple):
    """Link `modules`, with the relocations in `diverted` in place of those sections' own."""

    modules: list[ObjectFile]
    diverted: dict[Section, list[Relocation]]
    stuck: list[Stuck]


def overlay(
    lower: Sequence[ObjectFile], upper: Sequence[ObjectFile], always: Collection[str] = ()
) -> Overlay:
    """The names in `always`, given in small letters, count as exported wherever `upper` defines them."""
    lower, upper = [_twin(each) for each in lower], [_twin(each) for each in upper]
    result = Overlay([*lower, *upper], {}, [])
    for module in upper:
        for key, symbol in list(module.symbols.items()):
            if not symbol.is_defined:
                _export(key, result.modules)
            elif _is_exported(symbol) or (symbol.section and key.lower() in always):
                _rebind(module, key, "global")
                for other in lower:
                    _replace(other, key, module, result)
    return result


def is_routine(symbol: Symbol) -> bool:
    """Whether the label is on an instruction."""
    section = symbol.section
    if section is None or not section.placements:
        return section is not None and section.kind == "code"
    at_label = (each for each in section.placements if each.offset == symbol.value)
    return any(each.content == "instruction" for each in at_label)


def extent(symbol: Symbol, module: ObjectFile) -> int:
    """How many units there are from a label to the next one, or to the end of its section."""
    assert symbol.section
    labels = (each for each in module.symbols.values() if each.section is symbol.section and each.is_label)
    later = (each.value for each in labels if each.value > symbol.value)
    return min(later, default=symbol.section.size) - symbol.value


def _is_exported(symbol: Symbol) -> bool:
    """A control section's name is global without its author asking."""
    return symbol.binding != "local" and symbol.section is not None and symbol.section.name != symbol.name


def _twin(module: ObjectFile) -> ObjectFile:
    twin = module.copy()
    twin.symbols = dict(module.symbols)
    return twin


def _rebind(module: ObjectFile, key: str, binding: Binding) -> Symbol:
    module.symbols[key] = symbol = module.symbols[key].copy()
    symbol.binding = binding
    return symbol


def _export(key: str, modules: Sequence[ObjectFile]) -> None:
    owners = [each for each in modules if key in each.symbols and each.symbols[key].is_defined]
    if owners and all(each.symbols[key].binding == "local" for each in owners):
        _rebind(owners[0], key, "global")


def _replace(module: ObjectFile, key: str, owner: ObjectFile, result: Overlay) -> None:
    old, new = module.symbols.get(key), owner.symbols[key]
    if old is None or old.section is None or (module.debug and old.binding == "local"):  # C's `static`
        return
    uses = {each.span for each in module.references if each.key == key}
    movable = {
        relocation: inside
        for section in module.sections
        for relocation in section.relocations
        if relocation.target is old.section and not relocation.type.is_relative
        if (inside := {use for use in uses if _holds(relocation.span, use)})
    }
    if module.source is None or uses.difference(*movable.values()):
        result.stuck.append(Stuck(old, new, owner))
        if not is_routine(new):  # there must be only one copy of data
            _rebind(owner, key, "local")
            return
    for section in module.sections:
        result.diverted[section] = [
            each._replace(target=new, addend=each.addend - old.value) if each in movable else each
            for each in result.diverted.get(section, section.relocations)
        ]
    _rebind(module, key, "local").name = REPLACED.format(old.name)
    module.symbols[REPLACED.format(key)] = module.symbols.pop(key)


def _holds(outer: Span | None, inner: Span) -> bool:
    return outer is not None and outer.source is inner.source and outer.start <= inner.start < outer.end

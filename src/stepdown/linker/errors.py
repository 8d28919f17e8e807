"""Why a link failed, naming every place involved: by source line where there is one, else by offset."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from stepdown.isa.architecture import Architecture
from stepdown.linker.patch import place_name
from stepdown.linker.resolve import Resolution
from stepdown.objects.image import Placed
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol
from stepdown.source.diagnostics import Diagnostic, error
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span

MAX_PLACES = 20

Place = tuple[Span | None, str, str]  # its span; what to say there; where it is, if there is no span


def undefined_symbols(resolution: Resolution, export_help: str) -> Iterator[Diagnostic]:
    known: dict[str, list[tuple[Symbol, ObjectFile]]] = {}
    for module in resolution.modules:
        for key, symbol in module.symbols.items():
            if symbol.is_defined and not module.is_member:
                for name in {key, symbol.name}:
                    known.setdefault(name, []).append((symbol, module))
    names = dict.fromkeys([*(each[0][0].name for each in known.values()), *resolution.definitions])
    for library in resolution.shared_libraries:
        names.update(dict.fromkeys(library.exports))
    for name, uses in resolution.undefined.items():
        target = uses[0][1].target
        assert isinstance(target, Symbol)
        hidden = known.get(name) or known.get(resolution.key_of(target), [])
        if hidden:
            help = "take `static` off its definition" if hidden[0][1].debug else export_help.format(name)
        elif keeper := next((each for each in resolution.shared_libraries if name in each.private), None):
            help = f"{keeper.name} has it, but does not export it"
        else:
            help = did_you_mean(name, names)
        places = _uses(resolution, uses)
        if len(places) > MAX_PLACES:
            places[MAX_PLACES:] = [(None, "also used", f"{len(places) - MAX_PLACES:,} more places")]
        places += [_definition(*each, "defined here, but only for its own file") for each in hidden]
        yield _at(error("undefined-symbol", f"`{name}` is not defined", help=help), places)


def duplicate_symbol(resolution: Resolution, key: str, show_uses: bool) -> Diagnostic:
    first, *others = rivals = resolution.rivals[key]
    owners = resolution.owners
    uses = [
        (section, relocation)
        for section in (resolution.live if show_uses else ())
        for relocation in section.relocations
        if isinstance(relocation.target, Symbol) and resolution.key_of(relocation.target) == key
    ]
    places = _uses(resolution, uses)[:MAX_PLACES]
    places += [_definition(each, owners[each], "defined again here") for each in others[:MAX_PLACES]]
    places.append(_definition(first, owners[first], "first defined here"))
    message = f"`{first.name}` is defined in {len(rivals)} modules"
    help = "rename one of them, or keep it private to its own file"
    if first.span and str(first.span) == str(others[0].span):
        name = first.span.source.name
        help = f"{name} is in the program twice: is it given twice, given with its object, or included?"
    return _at(error("duplicate-symbol", message, help=help), places)


def overlap(lower: Placed, upper: Placed, architecture: Architecture) -> Diagnostic:
    def place(placed: Placed) -> Place:
        text = f"this one runs from {architecture.hex(placed.address)} to {architecture.hex(placed.end - 1)}"
        return placed.section.first_span, text, place_name(placed.module, placed.section, 0)

    message = f"two sections overlap at {architecture.hex(upper.address)}"
    return _at(error("overlap", message), [place(upper), place(lower)])


def _definition(symbol: Symbol, module: ObjectFile, text: str) -> Place:
    """A label that the compiler wrote is shown as the C behind its first instruction, or else by file."""
    span = symbol.span
    if span and span.source.origins:
        placements = symbol.section.placements if symbol.section else ()
        span = next((each.span.origin for each in placements if each.offset == symbol.value), None)
    return span, text, module.name


def _uses(resolution: Resolution, uses: list[tuple[Section, Relocation]]) -> list[Place]:
    """In the order of the modules, and once for each: a pseudo-instruction may have two relocations."""
    order = {module: index for index, module in enumerate(resolution.modules)}
    places: dict[Span | str, Place] = {}
    for section, relocation in sorted(uses, key=lambda use: order[resolution.owners[use[0]]]):
        span = relocation.span and (relocation.span.origin or relocation.span)
        where = place_name(resolution.owners[section], section, relocation.offset)
        places.setdefault(span or where, (span, "also used here" if places else "used here", where))
    return list(places.values())


def _at(diagnostic: Diagnostic, places: Iterable[Place]) -> Diagnostic:
    for span, text, where in places:
        if span:
            diagnostic = diagnostic.also(span.origin or span, text)
        else:
            diagnostic = diagnostic.noting(f"{text.replace(' here', '')}: {where}")
    return diagnostic

"""A line's way down: from C to assembly, into a section of an object file, through relocation to memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import groupby

from stepdown.explain.formulas import State
from stepdown.explain.instruction import NOTHING_KNOWN, Explanation, explain_instruction
from stepdown.explain.items import Item, Reference
from stepdown.linker.map import describe_patch, target_text
from stepdown.source.text import Span
from stepdown.toolchain.build import Build
from stepdown.tuples import NamedTuple

MAX_BYTES_SHOWN = 16


class Piece(NamedTuple):
    """One instruction or item of data. `assembled` and `loaded` are in hexadecimal, and empty for space."""

    section: str
    offset: int
    assembled: str
    patches: tuple[str, ...]
    address: int | None  # None if the program does not link
    loaded: str
    instruction: Explanation | None
    size: int


class Statement(NamedTuple):
    """One statement of assembly. `origin` is the C behind it, and `reasons` say why it is encoded so."""

    span: Span
    origin: Span | None
    reasons: tuple[str, ...]
    pieces: tuple[Piece, ...]


def explain_line(
    built: Build | Reference, file: str, line: int, state: State = NOTHING_KNOWN
) -> list[Statement]:
    """What a line of C or assembly became. A macro's code belongs to its call as well as to its body."""
    wanted = os.path.abspath(file)

    def is_on_line(span: Span) -> bool:
        places = (span, *span.calls(), *((span.origin, *span.origin.calls()) if span.origin else ()))
        return any(each.line == line and os.path.abspath(each.source.name) == wanted for each in places)

    return list(statements(_reference(built), is_on_line, state))


def explain_address(built: Build | Reference, address: int) -> Statement | None:
    """The statement that put something at this address, if it is the user's own."""
    placement = built.image.placement_at(address)
    if placement is None:
        return None
    found = statements(_reference(built), lambda span: span == placement.span, NOTHING_KNOWN)
    return next((each for each in found if any(one.address == placement.offset for one in each.pieces)), None)


def statements(reference: Reference, is_wanted: Callable[[Span], bool], state: State) -> Iterator[Statement]:
    """`state` holds before a statement's first instruction, and says nothing of its later ones."""
    for placed in reference.sections:
        both = zip(
            reference.items(placed, is_loaded=False), reference.items(placed, is_loaded=True), strict=True
        )
        for span, group in groupby(both, lambda pair: pair[0].span):
            if is_wanted(span):
                pairs = list(group)
                choices = dict.fromkeys(item.choice for item, _ in pairs if item.choice is not None)
                reasons = tuple(reason for choice in choices for reason in reference.guide.reasons(choice))
                pieces = tuple(
                    _piece(reference, *pair, NOTHING_KNOWN if index else state)
                    for index, pair in enumerate(pairs)
                )
                yield Statement(span, span.origin, reasons, pieces)


def _reference(built: Build | Reference) -> Reference:
    return built if isinstance(built, Reference) else Reference.of(built)


def _piece(reference: Reference, assembled: Item, loaded: Item, state: State) -> Piece:
    def shown(data: bytes) -> str:
        return reference.hex(data[:MAX_BYTES_SHOWN]) + "..." * (len(data) > MAX_BYTES_SHOWN)

    image, placed, decoded = reference.image, loaded.placed, reference.decode(loaded)
    patches = [
        describe_patch(patch, image, reference.architecture)
        for patch in image.patches
        if loaded.address <= patch.place < loaded.end
    ]
    patches += [
        f"{each.type.name} {target_text(each)}: {each.type.formula}, still to be done"
        for each in (placed.section.relocations if reference.built is None else ())
        if 0 <= each.offset - loaded.offset < loaded.size
    ]
    traits = reference.traits(placed)
    return Piece(
        placed.section.name,
        loaded.offset,
        shown(assembled.data),
        tuple(patches),
        loaded.address if reference.built else None,
        shown(loaded.data),
        decoded and explain_instruction(reference.machine, decoded, state, traits, image.byte_order),
        loaded.size,
    )

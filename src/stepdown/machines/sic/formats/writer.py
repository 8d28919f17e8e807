"""Write object programs as the book does, record for record.

HCOPY  000000001077     name, start, length
DBUFFER000033           names that others may use, and their offsets
RRDREC                  names that it uses
T0000001D17202D...      address, count, at most 30 bytes
M00000705+RDREC         offset, half-bytes, what to add
E000000                 where to start
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

from stepdown.machines.sic.relocations import half_bytes_of, sign_of
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Placement, Relocation, Section, Symbol
from stepdown.source.diagnostics import BuildError, error

NAME_LENGTH = 6
MAX_TEXT_BYTES = 30
MAX_NUMBERED = 99

Record = list[str]
Item = TypeVar("Item")


def write(modules: Sequence[ObjectFile], style: str) -> bytes:
    """`style` is a value of the option `records`."""
    is_lone = len(modules) == 1 and not _exports(modules[0]) and not _imports(modules[0])
    records = [record for module in modules for record in _records(module, style, is_lone)]
    return "".join(("^" if style == "carets" else "").join(each) + "\n" for each in records).encode()


def write_linked(image: Image, style: str) -> bytes:
    """One control section with every reference resolved. If it starts at 0, it can still be moved."""
    placed = [each for each in image.sections if each.section.size] or image.sections
    low, high = placed[0].address, placed[-1].end
    is_movable = low == 0 and all(each.section.address is None for each in placed)
    module = ObjectFile(image.modules[0].name, image.machine, "big")
    whole = Section(module.name, "code", None if is_movable else low)
    whole.size, whole.data = high - low, bytearray(high - low)
    for each in placed:
        first = each.address - low
        whole.data[first : first + len(each.data)] = each.data
        whole.placements += [one._replace(offset=first + one.offset) for one in each.section.placements]
    for patch in image.patches if is_movable else ():
        target = patch.relocation.target
        found = image.find(target.name) if isinstance(target, Symbol) else None
        if found is None or found.symbol.section:
            whole.relocations.append(Relocation(patch.place, patch.relocation.type, whole))
    module.sections, module.entry = [whole], Symbol("", whole, image.entry - low)
    return write([module], style)


def short_name(name: str) -> str:
    """Records hold six characters. A longer name gets the same short form in every file."""
    if len(name) <= NAME_LENGTH and name.isascii():
        return name
    check = zlib.crc32(name.encode("utf-8", "surrogateescape"))
    digits = "".join("0123456789ABCDEFGHIJKLMNOPQRSTUV"[check >> shift & 31] for shift in range(0, 25, 5))
    return (name[0] if name[0].isascii() else "_") + digits


def _exports(module: ObjectFile) -> list[Symbol]:
    """A section's own name needs no D record: the H record exports it."""
    defined = [each for each in module.symbols.values() if each.is_defined and each.binding != "local"]
    return [each for each in defined if each.name != module.name or each.value or not each.section]


def _imports(module: ObjectFile) -> list[Symbol]:
    return [each for each in module.symbols.values() if not each.is_defined]


def _records(module: ObjectFile, style: str, is_lone: bool) -> Iterator[Record]:
    (section,) = module.sections
    start, imports = section.address or 0, _imports(module)
    name = "".join(each if " " < each <= "~" and each != "^" else "_" for each in module.name)
    name = name[:NAME_LENGTH] if is_lone else short_name(name)
    names: dict[object, str] = {section: name, **{each: short_name(each.name) for each in imports}}
    references = [f"{names[each]:6}" for each in imports]
    if style == "numbered":
        if len(names) > MAX_NUMBERED:
            raise BuildError(
                error("too-large", f"reference numbers go up to {MAX_NUMBERED}, too few for {name}")
            )
        names = {each: f"{number:02}" for number, each in enumerate(names, 1)}
        references = [names[each] + text for each, text in zip(imports, references, strict=True)]
    has_masks = style == "masks" and module.machine == "sic"

    yield ["H", f"{name:6}", f"{start:06X}", f"{section.size:06X}"]
    for group in _groups(_exports(module), 6):
        yield ["D", *(field for each in group for field in _definition(each, start))]
    yield from (["R", *group] for group in _groups(references, 9 if style == "numbered" else 12))
    yield from _text(section, has_masks)
    for each in () if has_masks else section.relocations:
        record = ["M", f"{start + each.offset:06X}", f"{half_bytes_of(each.type):02X}"]
        sign, target = "+" if sign_of(each.type) > 0 else "-", each.target or section
        is_bare = is_lone and sign == "+"
        yield record if is_bare else [*record, sign + (names.get(target) or short_name(target.name))]
    yield ["E", f"{start + module.entry.value:06X}"] if module.entry else ["E"]


def _definition(symbol: Symbol, start: int) -> tuple[str, str]:
    value = start + symbol.value if symbol.section else symbol.value
    return f"{short_name(symbol.name):6}", f"{value & 0xFFFFFF:06X}"


def _groups(items: list[Item], size: int) -> list[list[Item]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def _text(section: Section, has_masks: bool) -> Iterator[Record]:
    # A SIC instruction's field starts in its second byte, and a word's in its first.
    moved = {each.offset - (each.type.size < 3) for each in section.relocations} if has_masks else set()
    for run in _runs(section.placements, moved):
        first, end = run[0].start, run[-1].stop
        record = ["T", f"{(section.address or 0) + first:06X}", f"{end - first:02X}"]
        if has_masks:
            record.append(f"{sum(0x800 >> (at - first) // 3 for at in range(first, end) if at in moved):03X}")
        yield record + [
            section.data[each.start : each.stop].ljust(len(each), b"\0").hex().upper() for each in run
        ]


def _runs(placements: list[Placement], moved: set[int]) -> Iterator[list[range]]:
    """The items of each T record, in source order. Only a constant too long for any record is split."""
    run: list[range] = []
    for offset, size, _, content in placements:
        if run and (
            content == "space"
            or offset != run[-1].stop
            or offset + size - run[0].start > MAX_TEXT_BYTES
            or (offset in moved and (offset - run[0].start) % 3)  # a mask has one bit for each word
        ):
            yield run
            run = []
        if content != "space" and size:
            *whole, last = range(offset, offset + size, MAX_TEXT_BYTES)
            yield from ([range(first, first + MAX_TEXT_BYTES)] for first in whole)
            run.append(range(last, offset + size))
    if run:
        yield run

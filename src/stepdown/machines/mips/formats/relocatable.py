"""ELF objects, read and written.

o32 keeps a relocation's addend in the field that is to be patched. That is too narrow for an address,
so a `HI16` (or a local `GOT16`) holds only the upper half of its addend. The lower half is in the
next `LO16` of the table that has the same symbol.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from stepdown.isa.cpu import ByteOrder
from stepdown.linker.patch import place_name
from stepdown.machines.mips import relocations as r
from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.elf import SHF, SHT, ElfFile, SectionHeader, Sym
from stepdown.machines.mips.formats.reader import BINDINGS, add_symbol, new_section
from stepdown.machines.mips.formats.writer import ElfWriter, Strings, header_for, symbol_row, table_header
from stepdown.objects.model import ObjectFile, Relocation, RelocationType, Section, Symbol

Target = Symbol | Section | None

TYPES_BY_NUMBER = {
    1: r.HALF,
    2: r.WORD,
    4: r.JUMP,
    5: r.HI16,
    6: r.LO16,
    7: r.GPREL16,
    9: r.GOT16,
    10: r.PC16,
    11: r.CALL16,
    12: r.GPREL32,
}
NUMBERS = {kind.name: number for number, kind in TYPES_BY_NUMBER.items()}
R_MIPS_NONE, R_MIPS_JALR = 0, 37  # the second is only a hint
MAX_SECTION_BYTES = 1 << 30

_NEAREST = {r.UPPER16.name: r.HI16, r.LOWER16.name: r.LO16, r.SHORT16.name: r.LO16}  # for what ELF lacks
_ORI, _ADDIU = 0x0D, 0x09
_DROPPED = (".reginfo", ".MIPS.abiflags", ".eh_frame", ".note")


def _signed(value: int, bits: int) -> int:
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


def _is_local(target: Target) -> bool:
    return not isinstance(target, Symbol) or target.binding == "local"


def _is_high(kind: RelocationType, target: Target) -> bool:
    return kind is r.HI16 or (kind is r.GOT16 and _is_local(target))


def _shift(kind: RelocationType, target: Target) -> int:
    """How many low bits of the addend the field leaves out."""
    return 16 if _is_high(kind, target) else 2 if kind is r.JUMP or kind is r.PC16 else 0


# Reading


def read_relocatable(file: ElfFile, module: ObjectFile) -> None:
    sections: dict[int, Section] = {}
    for index, (name, header) in enumerate(zip(file.section_names, file.sections, strict=True)):
        if header.flags & SHF.TLS:
            raise file.unsupported("it has thread-local data", "link with stepdown's C library, not glibc")
        if header.flags & SHF.ALLOC and not name.startswith(_DROPPED):
            if max(header.size, header.addralign) > MAX_SECTION_BYTES:
                raise file.damaged(f"its section {name} has an impossible size")
            section = sections[index] = new_section(name, header)
            section.size, section.data = header.size, bytearray(file.contents(header))
    module.sections = list(sections.values())
    table = next((each for each in file.sections if each.type == SHT.SYMTAB), None)
    targets = [_target(module, name, row, sections) for name, row in (file.symbols(table) if table else ())]
    own_gp = _own_gp(file)
    for header in file.sections:
        if header.type in (SHT.REL, SHT.RELA) and header.info in sections:
            section = sections[header.info]
            section.relocations += _read_relocations(file, module, header, section, targets, own_gp)


def _target(module: ObjectFile, name: str, row: Sym, sections: dict[int, Section]) -> Target:
    section, binding = sections.get(row.shndx), BINDINGS.get(row.info >> 4, "global")
    if row.info & 15 in (elf.STT_SECTION, elf.STT_FILE) or not name:
        return section
    if row.shndx == elf.SHN_UNDEF:
        symbol = Symbol(name, binding="weak" if binding == "weak" else "global", is_defined=False)
    elif row.shndx in (elf.SHN_COMMON, elf.SHN_MIPS_SCOMMON):
        symbol = Symbol(name, None, row.value, "common", size=row.size)
    elif section or row.shndx == elf.SHN_ABS:
        symbol = Symbol(name, section, row.value, binding, is_label=section is not None, size=row.size)
    else:
        return None
    add_symbol(module, symbol)
    return symbol


def _read_relocations(
    file: ElfFile,
    module: ObjectFile,
    table: SectionHeader,
    section: Section,
    targets: list[Target],
    own_gp: int,
) -> list[Relocation]:
    """Backwards, so that each upper half finds its lower half waiting."""
    relocations, lower_halves = [], dict[int, int]()
    for offset, info, *given in reversed(
        list(file.rows(elf.RELA if table.type == SHT.RELA else elf.REL, table))
    ):
        index, number = divmod(info, 256)
        if number in (R_MIPS_NONE, R_MIPS_JALR):
            continue
        kind = TYPES_BY_NUMBER.get(number)
        if kind is None:
            why = f"relocation type {number} ({place_name(module, section, offset)}) is not supported"
            raise file.unsupported(why, "compile without -mxgot, -mplt and thread-local data")
        if index >= len(targets) or offset + kind.size > len(section.data):
            raise file.damaged(f"a relocation in {section.name} is out of bounds")
        target = targets[index]
        field = int.from_bytes(section.data[offset : offset + kind.size], file.byte_order)
        is_unsigned = kind is r.JUMP and isinstance(target, Section)
        addend = (field & (1 << 26) - 1 if is_unsigned else _signed(field, kind.bits)) << _shift(kind, target)
        if kind is r.LO16:
            lower_halves[index] = addend
        elif _is_high(kind, target):
            addend += lower_halves.get(index, 0)
        elif (kind is r.GPREL16 or kind is r.GPREL32) and _is_local(target):
            addend += own_gp
        relocations.append(Relocation(offset, kind, target, given[0] if given else addend))
    return relocations[::-1]


def _own_gp(file: ElfFile) -> int:
    """The $gp that `ld -r` has already subtracted. It is the last word of `.reginfo`."""
    found = next((each for each in file.sections if each.type == SHT.MIPS_REGINFO), None)
    return _signed(file.unpack("I", found.offset + 20, "its .reginfo")[0], 32) if found else 0


# Writing


def write_relocatable(module: ObjectFile, path: str) -> bytes:
    writer, names = ElfWriter(module.byte_order), Strings()
    sections = {section: index for index, section in enumerate(module.sections, 1)}
    rows = [Sym(0, 0, 0, 0, 0, 0), *(Sym(0, 0, 0, elf.STT_SECTION, 0, index) for index in sections.values())]
    numbers: dict[Target, int] = {each: index for index, each in enumerate([None, *sections])}
    used = (each.target for section in sections for each in section.relocations)
    symbols = dict.fromkeys([*module.symbols.values(), *(each for each in used if isinstance(each, Symbol))])
    for symbol in sorted(symbols, key=lambda each: each.binding != "local"):
        index = sections[symbol.section] if symbol.section else elf.SHN_ABS
        index = elf.SHN_COMMON if symbol.binding == "common" else index * symbol.is_defined
        numbers[symbol] = len(rows)
        rows.append(symbol_row(names.add(symbol.name), symbol, symbol.value, index))

    tables = []
    for section, index in sections.items():
        data = section.data + bytes(0 if section.kind == "zeros" else section.size - len(section.data))
        relocations = list(_paired(standard(data, section.relocations, module.byte_order)))
        for each in relocations:
            _store_addend(data, each, module.byte_order)
        writer.add(section.name, header_for(section.name, section)._replace(addr=section.address or 0), data)
        if relocations:
            entries = [
                (each.offset, numbers[each.target] << 8 | NUMBERS[each.type.name]) for each in relocations
            ]
            tables.append((f".rel{section.name}", index, writer.pack(elf.REL, entries)))
    symbol_table = writer.add_symbols(rows, names)
    for name, index, entries_data in tables:
        writer.add(name, table_header(SHT.REL, elf.REL, symbol_table, index, SHF.INFO_LINK), entries_data)
    writer.add(".note.GNU-stack", table_header(SHT.PROGBITS), b"")
    return writer.finish(
        elf.ET_REL, elf.EF_CPIC | elf.EF_PIC * _is_position_independent(module), [module], path
    )


def _is_position_independent(module: ObjectFile) -> bool:
    """GNU ld sets $t9 for those who jump into such an object, and refuses others in a shared library."""
    targets = (each.target for section in module.sections for each in section.relocations)
    return any(isinstance(each, Symbol) and each.name == "_gp_disp" for each in targets)


def standard(
    data: bytearray, relocations: Iterable[Relocation], order: ByteOrder, base: int = 0
) -> list[Relocation]:
    """With only the types that ELF has. MARS's `lui`, `ori` becomes `lui`, `addiu`, in `data` too."""
    result = []
    for each in relocations:
        if each.type is r.LOWER16:
            at = base + each.offset + (3 if order == "little" else 0)
            if data[at] >> 2 == _ORI:
                data[at] = data[at] & 3 | _ADDIU << 2
        result.append(each._replace(type=_NEAREST[each.type.name]) if each.type.name in _NEAREST else each)
    return result


def _paired(relocations: list[Relocation]) -> Iterator[Relocation]:
    """In an order that puts each upper half just before a lower half with the same target and addend."""
    uppers: dict[tuple[Target, int], list[Relocation]] = {}
    for each in relocations:
        if _is_high(each.type, each.target):
            uppers.setdefault((each.target, each.addend), []).append(each)
    for each in relocations:
        if each.type is r.LO16:
            yield from uppers.pop((each.target, each.addend), ())
        if not _is_high(each.type, each.target):
            yield each
    for unpaired in uppers.values():
        yield from unpaired


def _store_addend(data: bytearray, relocation: Relocation, order: ByteOrder) -> None:
    offset, kind, target, addend, _ = relocation
    value = (addend + 0x8000 * _is_high(kind, target)) >> _shift(kind, target)
    word, mask = int.from_bytes(data[offset : offset + kind.size], order), (1 << kind.bits) - 1
    data[offset : offset + kind.size] = (word & ~mask | value & mask).to_bytes(kind.size, order)

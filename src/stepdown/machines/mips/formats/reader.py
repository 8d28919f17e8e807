"""Read an ELF file into the object model.

A file that stepdown wrote carries annotations that say more than ELF can, and they are used if the
file is unchanged. Otherwise an object is read by its sections. A linked file is read by its segments,
as a kernel would read it; its section headers, if it has any, only name the parts.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from stepdown.isa.cpu import DELAY_SLOTS
from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.elf import PT, SHF, SHT, ElfFile, SectionHeader, Segment, Sym
from stepdown.machines.mips.instructions import HARDWARE
from stepdown.machines.mips.layout import LINUX_START
from stepdown.machines.mips.relocations import TYPES
from stepdown.objects.model import Binding, ObjectFile, Permissions, Section, SectionKind, Symbol

BINDINGS: dict[int, Binding] = {elf.STB_LOCAL: "local", elf.STB_GLOBAL: "global", elf.STB_WEAK: "weak"}
HARDWARE_TRAITS = frozenset([DELAY_SLOTS, HARDWARE])  # all that other tools' code assumes
_PERMISSIONS: tuple[Permissions, ...] = ("r", "rx", "rw", "rwx")  # by a segment's two low flags
PIE_BASE = 0x00400000
MAX_READ_ONLY_ZEROS = 64 << 20  # only writable zeros stay out of a file that is linked again


def read_elf(name: str, data: bytes) -> list[ObjectFile]:
    file = ElfFile(name, data)
    if file.section_names[-1:] == [elf.ANNOTATIONS]:
        from stepdown.objects.portable import read_annotations

        last = file.sections[-1]
        if modules := read_annotations(name, file.contents(last), data[: last.offset], TYPES):
            return modules
    if elf.NEEDS_ANNOTATIONS in file.section_names:
        needs = file.string(file.contents(file.sections[file.section_names.index(elf.NEEDS_ANNOTATIONS)]), 0)
        why = f"{needs}, and another tool has spoilt the annotations that say so"
        raise file.unsupported(why, "assemble and link it with stepdown alone")
    module = ObjectFile(name, "mips", file.byte_order, "gnu")
    if file.header.type == elf.ET_REL:
        from stepdown.machines.mips.formats.relocatable import read_relocatable

        read_relocatable(file, module)
    else:
        _read_linked(file, module)
    return [module]


def new_section(name: str, header: SectionHeader) -> Section:
    kind: SectionKind = "data" if header.flags & SHF.WRITE else "constants"
    if header.flags & SHF.EXECINSTR:
        return Section(name, "code", align=header.addralign or 1, traits=HARDWARE_TRAITS)
    return Section(name, "zeros" if header.type == SHT.NOBITS else kind, align=header.addralign or 1)


def add_symbol(module: ObjectFile, symbol: Symbol) -> None:
    """Locals may share a name, with one another and with a global, which keeps the plain key."""
    if symbol.name in module.symbols:
        earlier = module.symbols[symbol.name]
        if symbol.binding == "local":
            module.symbols[f"{symbol.name} {len(module.symbols)}"] = symbol
            return
        module.symbols[f"{symbol.name} {len(module.symbols)}"] = earlier
    module.symbols[symbol.name] = symbol


class Places:
    """Turns a linked file's addresses into offsets in its sections, so that they move with them."""

    def __init__(self, file: ElfFile, placed: list[tuple[int, Section]]) -> None:
        self.file = file
        self.starts = [address for address, _ in placed]
        self.sections = [section for _, section in placed]

    def near(self, address: int) -> tuple[Section, int]:
        index = max(0, bisect_right(self.starts, address) - 1)
        return self.sections[index], address - self.starts[index]

    def word(self, address: int) -> tuple[Section, int]:
        """For a word that is to be patched."""
        section, offset = self.near(address)
        if not 0 <= offset <= section.size - 4:
            raise self.file.damaged(f"it asks to patch address {address:#x}, which it does not load")
        return section, offset

    def symbol(self, name: str, row: Sym, binding: Binding) -> Symbol:
        if row.shndx == elf.SHN_ABS and name != "_gp":
            return Symbol(name, None, row.value, binding, is_label=False)
        return Symbol(name, *self.near(row.value), binding, size=row.size)


def _read_linked(file: ElfFile, module: ObjectFile) -> None:
    loads = sorted(
        (each for each in file.segments if each.type == PT.LOAD and each.memsz), key=lambda s: s.vaddr
    )
    if not loads:
        raise file.damaged("it has nothing to load")
    is_pie = file.header.type == elf.ET_DYN and any(each.type == PT.INTERP for each in file.segments)
    base = PIE_BASE if is_pie else 0
    for each in loads:
        zeros, is_writable = each.memsz - each.filesz, "w" in _PERMISSIONS[each.flags & 3]
        is_too_large = base + each.vaddr + each.memsz > 1 << 32 or (
            zeros > MAX_READ_ONLY_ZEROS and not is_writable
        )
        if zeros < 0 or is_too_large:
            raise file.damaged("a segment has an impossible size")
    if base + file.header.entry >= 1 << 32:
        raise file.damaged("its entry point is past the end of memory")
    if any(lower.vaddr + lower.memsz > upper.vaddr for lower, upper in pairwise(loads)):
        raise file.damaged("two segments overlap")
    module.kind = "shared" if file.header.type == elf.ET_DYN and not is_pie else "executable"
    headers = zip(file.section_names, file.sections, strict=True)
    named = sorted((each for each in headers if _takes_room(each[1])), key=_address)
    places = Places(file, [piece for segment in loads for piece in _pieces(file, segment, named)])
    module.sections = places.sections
    for start, section in zip(places.starts, places.sections, strict=True):
        section.address = base + start
    if module.kind == "executable":
        module.traits = frozenset([LINUX_START])
        module.entry = Symbol("the entry point", *places.near(file.header.entry))
    for table in (each for each in file.sections if each.type == SHT.SYMTAB):
        _add_linked_symbols(file, table, module, places)
    if file.dynamic:
        from stepdown.machines.mips.formats.dynamic import read_dynamic

        read_dynamic(file, module, places)


def _add_linked_symbols(file: ElfFile, table: SectionHeader, module: ObjectFile, places: Places) -> None:
    """The C library brings thousands, and every run reads them, so the usual one takes few calls."""
    names, symbols = file.contents(file.section(table.link)), module.symbols
    is_dynamic = bool(file.dynamic)
    for row in file.rows(elf.SYM, table):
        at, value, size, info, _, index = row
        if index != elf.SHN_UNDEF and info & 15 <= elf.STT_FUNC and (name := file.string(names, at)):
            binding = "local" if is_dynamic else BINDINGS.get(info >> 4, "global")
            if index == elf.SHN_ABS or name in symbols:
                add_symbol(module, places.symbol(name, Sym(*row), binding))
            else:
                section, offset = places.near(value)
                symbols[name] = Symbol(name, section, offset, binding, size=size)


def _takes_room(header: SectionHeader) -> bool:
    is_per_thread = header.flags & SHF.TLS and header.type == SHT.NOBITS
    return bool(header.flags & SHF.ALLOC and header.size and not is_per_thread)


def _address(named: tuple[str, SectionHeader]) -> int:
    return named[1].addr


def _pieces(
    file: ElfFile, segment: Segment, named: list[tuple[str, SectionHeader]]
) -> Iterator[tuple[int, Section]]:
    """The segment, cut where a section starts. `named` is in order of address."""
    data = file.read(segment.offset, segment.filesz, "a segment")
    start, end = segment.vaddr, segment.vaddr + segment.memsz
    flags = SHF.EXECINSTR * ("x" in segment.permissions) | SHF.WRITE * ("w" in segment.permissions)
    whole = SectionHeader(0, SHT.PROGBITS, flags, start, 0, 0, 0, 0, 1, 0)
    cuts = {start: ("segment", whole)}
    for name, header in named[
        bisect_left(named, start, key=_address) : bisect_left(named, end, key=_address)
    ]:
        cuts[header.addr] = name, header
    if len(cuts) > 1 and data.startswith(elf.MAGIC) and cuts[start][1] is whole:
        cuts[start] = "headers", whole._replace(flags=0)
    for first, last in pairwise([*sorted(cuts), end]):
        section = new_section(*cuts[first])
        section.size, section.data = last - first, bytearray(data[first - start : last - start])
        section.permissions = _PERMISSIONS[segment.flags & 3]
        section.traits = HARDWARE_TRAITS if "x" in segment.permissions else frozenset()
        yield first, section

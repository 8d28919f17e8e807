"""Lay an ELF file out: header, program headers, sections, section headers, and last the annotations."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence

from stepdown.isa.cpu import DELAY_SLOTS, ByteOrder
from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.elf import SHF, SHT, Header, SectionHeader, Segment
from stepdown.objects import portable
from stepdown.objects.model import ObjectFile, Section, Symbol
from stepdown.source.files import MAX_FILE_BYTES
from stepdown.source.text import encode_text

_BINDINGS = {"local": elf.STB_LOCAL, "weak": elf.STB_WEAK}


class Strings:
    """A string table."""

    def __init__(self) -> None:
        self.data = bytearray(1)
        self._offsets = {"": 0}

    def add(self, text: str) -> int:
        if text not in self._offsets:
            self._offsets[text] = len(self.data)
            self.data += encode_text(text) + b"\0"
        return self._offsets[text]


def header_for(name: str, section: Section) -> SectionHeader:
    """The type and flags that go with a section's kind."""
    flags = SHF.ALLOC | SHF.WRITE * ("w" in section.permissions) | SHF.EXECINSTR * (section.kind == "code")
    flags |= SHF.MIPS_GPREL * name.startswith((".got", ".sdata", ".sbss"))
    kind = SHT.INIT_ARRAY if name.startswith(".init_array") else SHT.PROGBITS
    kind = SHT.NOBITS if section.kind == "zeros" else kind
    return SectionHeader(0, kind, flags, 0, 0, section.size, 0, 0, section.align, 0)


def table_header(kind: int, layout: str = "", link: int = 0, info: int = 0, flags: int = 0) -> SectionHeader:
    return SectionHeader(0, kind, flags, 0, 0, 0, link, info, 4 if layout else 1, elf.size_of(layout))


def symbol_row(name: int, symbol: Symbol, value: int, index: int, binding: str = "") -> elf.Sym:
    kind = elf.STT_NOTYPE
    if symbol.binding == "common" or (symbol.section and (symbol.size or symbol.binding != "local")):
        kind = elf.STT_FUNC if symbol.section and symbol.section.kind == "code" else elf.STT_OBJECT
    info = _BINDINGS.get(binding or symbol.binding, elf.STB_GLOBAL) << 4 | kind
    return elf.Sym(name, value & 0xFFFFFFFF, symbol.size, info, 0, index)


def _beyond_elf(modules: Sequence[ObjectFile]) -> str:
    """What ELF cannot say, and the program cannot do without."""
    for module in modules:
        for section in (each for each in module.sections if each.size):
            if section.kind == "code" and DELAY_SLOTS not in section.traits:
                return "its code has no delay slots"
            if module.kind == "relocatable" and section.address is not None:
                return "it has a section at a fixed address"
    return ""


class ElfWriter:
    def __init__(self, byte_order: ByteOrder, segments: int = 0) -> None:
        self.byte_order: ByteOrder = byte_order
        self.header_bytes = elf.size_of(elf.HEADER) + segments * elf.size_of(elf.SEGMENT)
        self.body = bytearray(self.header_bytes)
        self.sections = [SectionHeader(*[0] * 10)]
        self._names = Strings()

    def pack(self, layout: str, rows: Iterable[Sequence[int | bytes]]) -> bytes:
        pack = struct.Struct(elf.prefix_for(self.byte_order) + layout).pack
        return b"".join([pack(*row) for row in rows])

    def add(
        self, name: str, header: SectionHeader, data: bytes | bytearray, offset: int | None = None
    ) -> int:
        """Append a section, at `offset` if that is given, and return its index."""
        if offset is None:
            offset = len(self.body) + -len(self.body) % min(max(header.addralign, 1), 16)
        if header.type != SHT.NOBITS:
            self.body += bytes(max(0, offset - len(self.body)))
            self.body[offset : offset + len(data)] = data
            header = header._replace(size=len(data))
        self.sections.append(header._replace(name=self._names.add(name), offset=offset))
        return len(self.sections) - 1

    def add_symbols(self, rows: list[elf.Sym], names: Strings) -> int:
        """`rows` has the locals first."""
        local_count = sum(row.info >> 4 == elf.STB_LOCAL for row in rows)
        header = table_header(SHT.SYMTAB, elf.SYM, len(self.sections) + 1, local_count)
        index = self.add(".symtab", header, self.pack(elf.SYM, rows))
        self.add(".strtab", table_header(SHT.STRTAB), names.data)
        return index

    def finish(
        self,
        kind: int,
        flags: int,
        modules: Sequence[ObjectFile],
        path: str,
        entry: int = 0,
        segments: Sequence[Segment] = (),
    ) -> bytes:
        """The annotations come after all else, and hold the digest of all else. GNU ld leaves them out."""
        if needs := _beyond_elf(modules):
            self.add(elf.NEEDS_ANNOTATIONS, table_header(SHT.PROGBITS), needs.encode() + b"\0")
        annotations_name = self._names.add(elf.ANNOTATIONS)
        self._names.add(".shstrtab")
        names_index = self.add(".shstrtab", table_header(SHT.STRTAB), self._names.data)
        self.body += bytes(-len(self.body) % 4)
        is_readable = len(self.body) <= MAX_FILE_BYTES  # or else nothing could use a second copy of its data
        annotations = portable.annotate(modules if is_readable else [], b"", path)
        count = len(self.sections) + 1
        end = len(self.body) + count * elf.size_of(elf.SECTION_HEADER)
        last = table_header(SHT.PROGBITS, flags=SHF.EXCLUDE * (kind == elf.ET_REL))
        self.sections.append(last._replace(name=annotations_name, offset=end, size=len(annotations)))
        ident = elf.MAGIC + bytes([1, 1 if self.byte_order == "little" else 2, 1])
        sizes = [elf.size_of(each) for each in (elf.HEADER, elf.SEGMENT, elf.SECTION_HEADER)]
        header = Header(
            *(ident, kind, elf.EM_MIPS, 1, entry, sizes[0] if segments else 0, len(self.body)),
            *(elf.EF_ARCH_32R2 | elf.EF_ABI_O32 | elf.EF_NOREORDER | flags, sizes[0]),
            *(sizes[1] if segments else 0, len(segments), sizes[2], count, names_index),
        )
        head = self.pack(elf.HEADER, [header]) + self.pack(elf.SEGMENT, segments)
        self.body[: len(head)] = head
        self.body += self.pack(elf.SECTION_HEADER, self.sections)
        return b"".join((self.body, portable.sealed(annotations, self.body)))

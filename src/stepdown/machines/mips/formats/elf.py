"""ELF32's records and numbers, named as in the System V ABI and its MIPS supplement, and a checked reader."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any

from stepdown.isa.cpu import ByteOrder
from stepdown.source.diagnostics import BuildError, error
from stepdown.tuples import NamedTuple

MAGIC = b"\x7fELF"
ET_REL, ET_EXEC, ET_DYN = 1, 2, 3
EM_MIPS = 8
EF_NOREORDER, EF_PIC, EF_CPIC, EF_ABI2, EF_ABI_O32, EF_ARCH_32R2 = 1, 2, 4, 0x20, 0x1000, 0x70000000
SHN_UNDEF, SHN_MIPS_SCOMMON, SHN_ABS, SHN_COMMON = 0, 0xFF03, 0xFFF1, 0xFFF2
STB_LOCAL, STB_GLOBAL, STB_WEAK = 0, 1, 2
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_TLS = 0, 1, 2, 3, 4, 6
VERSYM_HIDDEN = 0x8000
ANNOTATIONS = ".stepdown"
NEEDS_ANNOTATIONS = ".stepdown.required"  # other tools keep this section, and drop or spoil that one
MAX_RECORDS = 2_000_000  # headers, symbols, relocations and the like, in one file

_SHORT_NAME_BYTES = 100  # no more than its record takes in memory
_OTHER_MACHINES = {3: "x86", 20: "PowerPC", 40: "ARM", 62: "x86-64", 183: "AArch64", 243: "RISC-V"}


class SHT(IntEnum):
    NULL = 0
    PROGBITS = 1
    SYMTAB = 2
    STRTAB = 3
    RELA = 4
    HASH = 5
    DYNAMIC = 6
    NOTE = 7
    NOBITS = 8
    REL = 9
    DYNSYM = 11
    INIT_ARRAY = 14
    FINI_ARRAY = 15
    VERDEF = 0x6FFFFFFD
    VERNEED = 0x6FFFFFFE
    VERSYM = 0x6FFFFFFF
    MIPS_REGINFO = 0x70000006
    MIPS_ABIFLAGS = 0x7000002A


class SHF(IntFlag):
    WRITE = 1
    ALLOC = 2
    EXECINSTR = 4
    INFO_LINK = 0x40
    GROUP = 0x200
    TLS = 0x400
    MIPS_GPREL = 0x10000000
    EXCLUDE = 0x80000000


class PT(IntEnum):
    NULL = 0
    LOAD = 1
    DYNAMIC = 2
    INTERP = 3
    NOTE = 4
    PHDR = 6
    TLS = 7
    GNU_STACK = 0x6474E551
    GNU_RELRO = 0x6474E552
    MIPS_REGINFO = 0x70000000
    MIPS_ABIFLAGS = 0x70000003


PF = {"r": 4, "w": 2, "x": 1}


class DT(IntEnum):
    NULL = 0
    NEEDED = 1
    PLTGOT = 3
    HASH = 4
    STRTAB = 5
    SYMTAB = 6
    RELA = 7
    RELASZ = 8
    RELAENT = 9
    STRSZ = 10
    SYMENT = 11
    INIT = 12
    FINI = 13
    SONAME = 14
    REL = 17
    RELSZ = 18
    RELENT = 19
    TEXTREL = 22
    JMPREL = 23
    INIT_ARRAY = 25
    INIT_ARRAYSZ = 27
    VERSYM = 0x6FFFFFF0
    VERDEF = 0x6FFFFFFC
    VERDEFNUM = 0x6FFFFFFD
    VERNEED = 0x6FFFFFFE
    VERNEEDNUM = 0x6FFFFFFF
    MIPS_RLD_VERSION = 0x70000001
    MIPS_FLAGS = 0x70000005
    MIPS_BASE_ADDRESS = 0x70000006
    MIPS_LOCAL_GOTNO = 0x7000000A
    MIPS_SYMTABNO = 0x70000011
    MIPS_GOTSYM = 0x70000013


class Header(NamedTuple):
    ident: bytes
    type: int
    machine: int
    version: int
    entry: int
    phoff: int
    shoff: int
    flags: int
    ehsize: int
    phentsize: int
    phnum: int
    shentsize: int
    shnum: int
    shstrndx: int


class SectionHeader(NamedTuple):
    name: int
    type: int
    flags: int
    addr: int
    offset: int
    size: int
    link: int
    info: int
    addralign: int
    entsize: int


class Segment(NamedTuple):
    type: int
    offset: int
    vaddr: int
    paddr: int
    filesz: int
    memsz: int
    flags: int
    align: int

    @property
    def permissions(self) -> str:
        return "".join(letter for letter, bit in PF.items() if self.flags & bit)


class Sym(NamedTuple):
    name: int
    value: int
    size: int
    info: int
    other: int
    shndx: int


# Each record's layout, in `struct`'s letters.
HEADER, SECTION_HEADER, SEGMENT, SYM, REL, RELA, DYN = "16sHH5I6H", "10I", "8I", "3IBBH", "II", "IIi", "II"
VERDEF, VERDAUX, VERNEED, VERNAUX = "4H3I", "II", "HH3I", "IHHII"


def size_of(layout: str) -> int:
    return struct.calcsize(f"<{layout}")


def prefix_for(byte_order: ByteOrder) -> str:
    return "<" if byte_order == "little" else ">"


class ElfFile:
    """Every read is checked against the file's size, so a damaged file raises `BuildError` and no other.

    Any number of headers can point at the same bytes, so what is read in all is bounded too.
    """

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self._bytes_left = 2 * len(data) + (16 << 20)  # a table is read as part of a segment, then by itself
        self._records_left = MAX_RECORDS
        ident = self.read(0, 16, "its header")
        if ident[5] not in (1, 2):
            raise self.damaged("it names no byte order")
        self.byte_order: ByteOrder = "little" if ident[5] == 1 else "big"
        self.header = header = Header(*self.unpack(HEADER, 0, "its header"))
        if header.machine != EM_MIPS or ident[4] != 1:
            other = _OTHER_MACHINES.get(header.machine, f"machine number {header.machine}")
            message = f"{name} is an ELF file for {'64-bit MIPS' if header.machine == EM_MIPS else other}"
            help = "build it for 32-bit MIPS, with `stepdown cc` or mipsel-linux-gnu-gcc"
            raise BuildError(error("wrong-machine", message, help=help))
        if header.flags & EF_ABI2 or header.flags >> 28 > EF_ARCH_32R2 >> 28 or header.flags & 0x06000000:
            raise self.unsupported(
                "it is for the n32 ABI, MIPS16, microMIPS or a release after MIPS32 release 2"
            )
        if header.type not in (ET_REL, ET_EXEC, ET_DYN):
            raise self.unsupported("it is not an object, an executable or a shared object")

    def damaged(self, why: str) -> BuildError:
        return BuildError(error("damaged-file", f"{self.name} is damaged: {why}"))

    def unsupported(self, why: str, help: str = "") -> BuildError:
        return BuildError(error("unsupported-file", f"cannot use {self.name}: {why}", help=help))

    def read(self, offset: int, size: int, what: str) -> bytes:
        if offset + size > len(self.data) and size:
            raise self.damaged(f"it ends before the end of {what}")
        self._count_bytes(size)
        return self.data[offset : offset + size]

    def _count_bytes(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise self.damaged("its parts overlap many times over")

    def count_records(self, count: int) -> None:
        self._records_left -= count
        if self._records_left < 0:
            message = f"{self.name} is over the limit of {MAX_RECORDS:,} symbols, relocations and headers"
            raise BuildError(error("file-too-large", message))

    def unpack(self, layout: str, offset: int, what: str) -> tuple[Any, ...]:
        return next(self.table(layout, offset, 1, what))

    def table(self, layout: str, offset: int, count: int, what: str) -> Iterator[tuple[Any, ...]]:
        data = self.read(offset, count * size_of(layout), what)
        self.count_records(count)
        return struct.iter_unpack(prefix_for(self.byte_order) + layout, data)

    def string(self, table: bytes, index: int) -> str:
        end = table.find(0, index)
        if end < 0:
            raise self.damaged("a name lies outside its string table")
        if end - index > _SHORT_NAME_BYTES:
            self._count_bytes(end - index)
        return table[index:end].decode("utf-8", "replace")

    @cached_property
    def segments(self) -> list[Segment]:
        rows = self.table(SEGMENT, self.header.phoff, self.header.phnum, "its program headers")
        return [Segment(*row) for row in rows]

    @cached_property
    def sections(self) -> list[SectionHeader]:
        rows = self.table(SECTION_HEADER, self.header.shoff, self.header.shnum, "its section headers")
        return [SectionHeader(*row) for row in rows]

    @cached_property
    def section_names(self) -> list[str]:
        names = self.contents(self.section(self.header.shstrndx)) if self.sections else b""
        return [self.string(names, each.name) if names else "" for each in self.sections]

    def section(self, index: int) -> SectionHeader:
        if index >= len(self.sections):
            raise self.damaged(f"it refers to section {index}, but has only {len(self.sections)}")
        return self.sections[index]

    def contents(self, section: SectionHeader) -> bytes:
        return b"" if section.type == SHT.NOBITS else self.read(section.offset, section.size, "a section")

    def rows(self, layout: str, section: SectionHeader) -> Iterator[tuple[Any, ...]]:
        return self.table(layout, section.offset, section.size // size_of(layout), "a section")

    def symbols(self, table: SectionHeader) -> list[tuple[str, Sym]]:
        names = self.contents(self.section(table.link))
        return [(self.string(names, row[0]), Sym(*row)) for row in self.rows(SYM, table)]

    def offset_of(self, address: int) -> int:
        """Where in the file the byte that is loaded at `address` is."""
        for each in self.segments:
            if each.type == PT.LOAD and each.vaddr <= address < each.vaddr + each.filesz:
                return each.offset + address - each.vaddr
        raise self.damaged(f"it refers to address {address:#x}, which it does not load")

    @cached_property
    def dynamic(self) -> list[tuple[int, int]]:
        """The tags and values of the dynamic segment."""
        tags = []
        for each in self.segments:
            if each.type == PT.DYNAMIC:
                for tag, value in self.table(DYN, each.offset, each.filesz // 8, "its dynamic segment"):
                    if tag == DT.NULL:
                        break
                    tags.append((tag, value))
        return tags

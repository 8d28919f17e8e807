"""The dynamic segment of a linked ELF file, read and written.

MIPS gives its GOT no relocations. The dynamic tags say instead how many slots are local, and so
move with the file, and which dynamic symbol the first global slot belongs to; the rest follow in order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from stepdown.linker.link import is_import
from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.elf import DT, PT, SHF, SHT, ElfFile, Segment, Sym
from stepdown.machines.mips.formats.reader import BINDINGS, Places, add_symbol
from stepdown.machines.mips.formats.relocatable import NUMBERS, TYPES_BY_NUMBER, standard
from stepdown.machines.mips.formats.writer import ElfWriter, Strings, table_header
from stepdown.machines.mips.got import RESERVED_SLOTS, dynamic_symbols
from stepdown.machines.mips.layout import PAGE, RESOLVER, TABLES, align_up
from stepdown.machines.mips.relocations import WORD
from stepdown.objects.dynamic import Dynamic, Lazy
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Relocation, Symbol
from stepdown.source.text import encode_text

R_MIPS_REL32 = 3
INTERPRETER = b"/lib/ld.so.1\0"
HEADERS = 0x003F0000  # glibc's loader reads a program's headers from memory
_RHF_NOTPOT = 2
_VER_FLG_BASE = 1
_FIRST_VERSION = 2  # 0 is local, and 1 global


def elf_hash(name: str) -> int:
    value = 0
    for byte in encode_text(name):
        value = (value << 4) + byte
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return value


def read_dynamic(file: ElfFile, module: ObjectFile, places: Places) -> None:
    _DynamicReader(file, module, places).read()


class _DynamicReader:
    def __init__(self, file: ElfFile, module: ObjectFile, places: Places) -> None:
        self.file, self.module, self.places = file, module, places
        self.tags = dict(file.dynamic)
        if DT.JMPREL in self.tags:
            raise file.unsupported("it calls libraries through a PLT", "compile it with -fPIC or -mno-plt")
        if not self.tags.keys() >= {DT.STRTAB, DT.SYMTAB, DT.PLTGOT, DT.MIPS_SYMTABNO, DT.MIPS_GOTSYM}:
            raise file.damaged("its dynamic segment lacks a table")
        self.names = file.data[self._offset(DT.STRTAB) :]
        self.rows = [Sym(*row) for row in self._table(elf.SYM, DT.SYMTAB, self.tags[DT.MIPS_SYMTABNO])]
        self.defined, self.needed = dict(self._defined_versions()), dict(self._needed_versions())
        self.version_numbers = [number for (number,) in self._table("H", DT.VERSYM, len(self.rows))]

    def read(self) -> None:
        imports = [self._symbols(index, row) for index, row in enumerate(self.rows)]
        lazy = list(self._read_got(imports))
        self._read_relocations(imports)
        self.module.dynamic = Dynamic(
            self._name(self.tags.get(DT.SONAME, 0)),
            tuple(self._name(value) for tag, value in self.file.dynamic if tag == DT.NEEDED),
            tuple(lazy),
            tuple(self.defined.values()),
            tuple(self.needed.values()),
        )

    def _name(self, index: int) -> str:
        return self.file.string(self.names, index)

    def _offset(self, tag: DT) -> int:
        return self.file.offset_of(self.tags[tag])

    def _table(self, layout: str, tag: DT, count: int) -> list[tuple[int, ...]]:
        if tag not in self.tags or not count:
            return []
        return list(self.file.table(layout, self._offset(tag), count, "a dynamic table"))

    def _chain(self, layout: str, offset: int | None) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Records that each end with the distance to the next."""
        while offset is not None:
            row = self.file.unpack(layout, offset, "its versions")
            yield offset, row
            offset = offset + row[-1] if row[-1] else None

    def _defined_versions(self) -> Iterator[tuple[int, str]]:
        first = self._offset(DT.VERDEF) if DT.VERDEF in self.tags else None
        for offset, (_, flags, number, _, _, aux, _) in self._chain(elf.VERDEF, first):
            if not flags & _VER_FLG_BASE:
                yield number, self._name(self.file.unpack(elf.VERDAUX, offset + aux, "its versions")[0])

    def _needed_versions(self) -> Iterator[tuple[int, tuple[str, str]]]:
        first = self._offset(DT.VERNEED) if DT.VERNEED in self.tags else None
        for offset, (_, _, library, aux, _) in self._chain(elf.VERNEED, first):
            for _, (_, _, number, name, _) in self._chain(elf.VERNAUX, offset + aux):
                yield number, (self._name(library), self._name(name))

    def _symbols(self, index: int, row: Sym) -> Symbol:
        """Export a dynamic symbol if it is defined, and give the symbol that looks it up."""
        name, binding = self._name(row.name), BINDINGS.get(row.info >> 4, "global")
        number = self.version_numbers[index] if self.version_numbers else 0
        plain = number & ~elf.VERSYM_HIDDEN
        version = self.defined.get(plain) or self.needed.get(plain, ("", ""))[1]
        if row.shndx != elf.SHN_UNDEF:
            symbol = self.places.symbol(name, row, binding)
            if binding == "local":
                return symbol
            symbol.version = version
            if number & elf.VERSYM_HIDDEN:
                self.module.symbols[f"{name}@{version}"] = symbol
            elif name != version:
                add_symbol(self.module, symbol)
        return Symbol(
            name, binding="weak" if binding == "weak" else "global", is_defined=False, version=version
        )

    def _word(self, address: int) -> int:
        section, offset = self.places.word(address)
        return int.from_bytes(section.data[offset : offset + 4], self.file.byte_order)

    def _rebase(self, address: int) -> None:
        section, offset = self.places.word(address)
        section.relocations.append(Relocation(offset, WORD, *self.places.near(self._word(address))))

    def _read_got(self, imports: list[Symbol]) -> Iterator[Lazy]:
        got, local_count = self.tags[DT.PLTGOT], self.tags.get(DT.MIPS_LOCAL_GOTNO, RESERVED_SLOTS)
        if 4 * local_count > len(self.file.data):
            raise self.file.damaged("its GOT has an impossible size")
        self.file.count_records(local_count)
        section, offset = self.places.word(got)
        section.relocations.append(Relocation(offset, WORD, None, RESOLVER))
        for slot in range(RESERVED_SLOTS, local_count):
            self._rebase(got + 4 * slot)
        for slot, index in enumerate(range(self.tags[DT.MIPS_GOTSYM], len(self.rows)), local_count):
            row, (section, offset) = self.rows[index], self.places.word(got + 4 * slot)
            if row.shndx == elf.SHN_UNDEF and row.value and row.info & 15 == elf.STT_FUNC:
                section.relocations.append(Relocation(offset, WORD, *self.places.near(row.value)))
                yield Lazy(section, Relocation(offset, WORD, imports[index]), index)
            else:
                section.relocations.append(Relocation(offset, WORD, imports[index]))

    def _read_relocations(self, imports: list[Symbol]) -> None:
        rows = self._table(elf.REL, DT.REL, self.tags.get(DT.RELSZ, 0) // elf.size_of(elf.REL))
        rows += self._table(elf.RELA, DT.RELA, self.tags.get(DT.RELASZ, 0) // elf.size_of(elf.RELA))
        for address, info, *given in rows:
            index, number = divmod(info, 256)
            kind = WORD if number == R_MIPS_REL32 else TYPES_BY_NUMBER.get(number) if given else None
            if not number:
                continue
            if kind is None or "GOT" in kind.name or index >= len(imports):
                raise self.file.unsupported(f"it has a dynamic relocation of type {number}")
            if index and not imports[index].is_defined:
                section, offset = self.places.word(address)
                addend = given[0] if given else self._word(address)
                section.relocations.append(Relocation(offset, kind, imports[index], addend))
            else:
                self._rebase(address)


def added_segments(image: Image) -> int:
    """How many program headers dynamic linking takes."""
    return 0 if not image.dynamic else 3 if image.kind == "shared" else 5


def _readable(kind: PT, offset: int, address: int, size: int, align: int = PAGE) -> Segment:
    return Segment(kind, offset, address, address, size, size, elf.PF["r"], align)


class DynamicTables:
    """They go in a read-only segment of their own, after all the others that a user program has."""

    def __init__(
        self, image: Image, dynamic: Dynamic, writer: ElfWriter, row_for: Callable[[int, Symbol], Sym]
    ):
        self.image, self.dynamic, self.writer, self.row_for = image, dynamic, writer, row_for
        self.names, self.tags = Strings(), list[tuple[int, int]]()
        self.got = next(
            each for each in image.sections if each.module.name == TABLES and each.section.name == ".got"
        )
        slots = [
            *filter(is_import, image.relocations[self.got.section]),
            *(each.slot for each in dynamic.lazy),
        ]
        self.slots = [
            each.target for each in sorted(slots, key=lambda s: s.offset) if isinstance(each.target, Symbol)
        ]
        self.symbols = dynamic_symbols(image.exports, self.slots)
        self.bias = 0  # from an offset in the file to an address

    def write(self, segments: list[Segment]) -> list[Segment]:
        """Returns all the file's program headers."""
        writer, dynamic = self.writer, self.dynamic
        start = align_up(max(each.vaddr + each.memsz for each in segments if each.vaddr < 1 << 31), PAGE)
        writer.body += bytes(-len(writer.body) % PAGE)
        offset, self.bias = len(writer.body), start - len(writer.body)
        self.tags += [(DT.NEEDED, self.names.add(name)) for name in dynamic.needed]
        if dynamic.soname:
            self.tags.append((DT.SONAME, self.names.add(dynamic.soname)))
        rows, versions = self._symbol_rows(), list(self._version_tables())
        self._strings = self._add(".dynstr", DT.STRTAB, table_header(SHT.STRTAB), bytes(self.names.data))
        header = table_header(SHT.DYNSYM, elf.SYM, self._strings, 1)
        symbols = self._add(".dynsym", DT.SYMTAB, header, writer.pack(elf.SYM, rows))
        self._add(".hash", DT.HASH, table_header(SHT.HASH, "I", symbols), self._hash_table())
        for name, tag, kind, count, data in versions:
            header = table_header(kind, "", self._strings, count)._replace(addralign=4)
            self._add(name, tag, table_header(kind, "H", symbols) if kind == SHT.VERSYM else header, data)
        self._add_relocations(symbols)
        self._add_facts(len(rows))
        index = self._add(
            ".dynamic",
            None,
            table_header(SHT.DYNAMIC, elf.DYN, self._strings),
            writer.pack(elf.DYN, self.tags),
        )
        first, base, headers = [], 0, writer.header_bytes
        if self.image.kind == "executable":
            base, at = HEADERS, elf.size_of(elf.HEADER)
            interpreter = self._add(".interp", None, table_header(SHT.PROGBITS), INTERPRETER)
            first = [
                _readable(PT.PHDR, at, base + at, headers - at, 4),
                self._segment(PT.INTERP, interpreter),
            ]
        own = [
            _readable(PT.LOAD, 0, base, headers),
            _readable(PT.LOAD, offset, start, len(writer.body) - offset),
        ]
        loads = sorted([*segments, *own], key=lambda each: each.vaddr)
        return [*first, *loads, self._segment(PT.DYNAMIC, index)]

    def _add(self, name: str, tag: DT | None, header: elf.SectionHeader, data: bytes) -> int:
        index = self.writer.add(name, header._replace(flags=SHF.ALLOC), data)
        address = self.writer.sections[index].offset + self.bias
        self.writer.sections[index] = self.writer.sections[index]._replace(addr=address)
        self.tags += [(tag, address)] if tag else []
        return index

    def _segment(self, kind: PT, index: int) -> Segment:
        each = self.writer.sections[index]
        return _readable(kind, each.offset, each.addr, each.size, each.addralign)

    def _symbol_rows(self) -> list[Sym]:
        """The value of a routine that is bound lazily is its stub, which is what its slot holds at first."""
        stubs = {each.slot.target: self._slot_value(each.slot.offset) for each in self.dynamic.lazy}
        rows = [Sym(0, 0, 0, 0, 0, 0)]
        for _, symbol in self.symbols:
            row = self.row_for(self.names.add(symbol.name), symbol)
            rows.append(
                row._replace(value=stubs[symbol], info=row.info | elf.STT_FUNC) if symbol in stubs else row
            )
        return rows

    def _slot_value(self, offset: int) -> int:
        return int.from_bytes(self.got.data[offset : offset + 4], self.image.byte_order)

    def _hash_table(self) -> bytes:
        buckets, chains = [0] * (len(self.symbols) // 2 | 1), [0] * (len(self.symbols) + 1)
        for index, (_, symbol) in enumerate(self.symbols, 1):
            bucket = elf_hash(symbol.name) % len(buckets)
            chains[index], buckets[bucket] = buckets[bucket], index
        return self.writer.pack("I", zip([len(buckets), len(chains), *buckets, *chains]))

    def _version_tables(self) -> Iterator[tuple[str, DT, SHT, int, bytes]]:
        """Each table's name, tag, type, number of records and bytes."""
        dynamic, pack, add = self.dynamic, self.writer.pack, self.names.add
        wanted = [version for _, version in dynamic.needed_versions]
        defined = {name: number for number, name in enumerate(dynamic.versions, _FIRST_VERSION)}
        needed = {name: number for number, name in enumerate(wanted, _FIRST_VERSION + len(defined))}
        if not defined and not needed:
            return
        numbers = [
            (defined if each.is_defined else needed).get(each.version, 1) | elf.VERSYM_HIDDEN * ("@" in key)
            for key, each in self.symbols
        ]
        yield ".gnu.version", DT.VERSYM, SHT.VERSYM, 0, pack("H", zip([0, *numbers]))
        if defined:
            records = [(self.image.name, 1), *defined.items()]
            rows = [
                (
                    1,
                    _VER_FLG_BASE * (number == 1),
                    number,
                    1,
                    elf_hash(name),
                    20,
                    28 * (number < len(records)),
                    add(name),
                    0,
                )
                for name, number in records
            ]
            self.tags.append((DT.VERDEFNUM, len(rows)))
            yield ".gnu.version_d", DT.VERDEF, SHT.VERDEF, len(rows), pack(elf.VERDEF + elf.VERDAUX, rows)
        if needed:
            last = _FIRST_VERSION + len(defined) + len(wanted) - 1
            uses = [
                (1, 1, add(library), 16, 32 * (number < last), elf_hash(name), 0, number, add(name), 0)
                for number, (library, name) in enumerate(
                    dynamic.needed_versions, _FIRST_VERSION + len(defined)
                )
            ]
            self.tags.append((DT.VERNEEDNUM, len(uses)))
            yield ".gnu.version_r", DT.VERNEED, SHT.VERNEED, len(uses), pack(elf.VERNEED + elf.VERNAUX, uses)

    def _add_relocations(self, symbol_table: int) -> None:
        """Whole words are `REL32`. An address that code builds from halves needs a table with addends."""
        image, writer = self.image, self.writer
        numbers = {key: index for index, (key, _) in enumerate(self.symbols, 1)}
        words, halves, patches_code = [(0, 0)], [], False
        for placed in image.sections:
            left = () if placed is self.got else image.relocations.get(placed.section, ())
            for each in standard(bytearray(placed.data), left, image.byte_order) if left else ():
                place, target = placed.address + each.offset, each.target
                index = numbers[target.name] if isinstance(target, Symbol) and not target.is_defined else 0
                if not index and not (target.section if isinstance(target, Symbol) else target):
                    continue
                patches_code |= "w" not in placed.section.permissions
                if each.type is not WORD:
                    halves.append((place, index << 8 | NUMBERS[each.type.name], each.addend))
                    continue
                words.append((place, index << 8 | R_MIPS_REL32))
                if index:
                    self._store(place, each.addend)
        self.tags += [(DT.TEXTREL, 0)] * patches_code
        for name, tag, kind, layout, rows in (
            (".rel.dyn", DT.REL, SHT.REL, elf.REL, words[1:] and words),
            (".rela.dyn", DT.RELA, SHT.RELA, elf.RELA, halves),
        ):
            if rows:
                data = writer.pack(layout, rows)
                self._add(name, tag, table_header(kind, layout, symbol_table), data)
                self.tags += [
                    (tag + 1, len(data)),
                    (tag + 2, elf.size_of(layout)),
                ]  # its size, and an entry's

    def _store(self, address: int, word: int) -> None:
        for each in self.writer.sections:
            if each.flags & SHF.ALLOC and each.addr <= address < each.addr + each.size:
                offset = each.offset + address - each.addr
                self.writer.body[offset : offset + 4] = self.writer.pack("I", [[word & 0xFFFFFFFF]])

    def _add_facts(self, symbol_count: int) -> None:
        arrays = [each for each in self.writer.sections if each.type == SHT.INIT_ARRAY]
        for each in arrays[:1] if self.image.kind == "shared" else ():
            self.tags += [(DT.INIT_ARRAY, each.addr), (DT.INIT_ARRAYSZ, each.size)]
        for slot, (_, symbol) in enumerate(reversed(self.symbols[len(self.symbols) - len(self.slots) :]), 1):
            if symbol.is_defined:
                self._store(self.got.end - 4 * slot, self.image.address_of(symbol))
        self.tags += [
            (DT.STRSZ, len(self.names.data)),
            (DT.SYMENT, elf.size_of(elf.SYM)),
            (DT.PLTGOT, self.got.address),
            (DT.MIPS_RLD_VERSION, 1),
            (DT.MIPS_FLAGS, _RHF_NOTPOT),
            (DT.MIPS_BASE_ADDRESS, 0),
            (DT.MIPS_LOCAL_GOTNO, self.got.section.size // 4 - len(self.slots)),
            (DT.MIPS_SYMTABNO, symbol_count),
            (DT.MIPS_GOTSYM, symbol_count - len(self.slots)),
            (DT.NULL, 0),
        ]

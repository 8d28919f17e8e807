"""An ELF file's own headers, as tables for `dump`."""

from __future__ import annotations

from enum import IntEnum

from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.elf import DT, PT, SHF, SHT, ElfFile
from stepdown.objects.tables import Table

_KINDS = {
    elf.ET_REL: "REL (relocatable)",
    elf.ET_EXEC: "EXEC (executable)",
    elf.ET_DYN: "DYN (shared object)",
}
_FLAGS = {elf.EF_NOREORDER: "noreorder", elf.EF_PIC: "pic", elf.EF_CPIC: "cpic", elf.EF_ABI_O32: "o32"}
_SECTION_FLAGS = {SHF.WRITE: "W", SHF.ALLOC: "A", SHF.EXECINSTR: "X", SHF.TLS: "T", SHF.EXCLUDE: "E"}


def describe_elf(name: str, data: bytes) -> list[Table]:
    file = ElfFile(name, data)
    header = file.header
    flags = "".join(f", {word}" for bit, word in _FLAGS.items() if header.flags & bit)
    facts = [
        ("class", f"ELF32, {file.byte_order}-endian"),
        ("type", _KINDS[header.type]),
        ("entry", _hex(header.entry)),
        ("flags", _hex(header.flags) + flags),
    ]
    segments = [
        (
            _name(PT, each.type),
            *map(_hex, (each.offset, each.vaddr, each.filesz, each.memsz)),
            each.permissions,
        )
        for each in file.segments
    ]
    sections = [
        (
            *(str(index), file.section_names[index], _name(SHT, each.type)),
            *map(_hex, (each.addr, each.offset, each.size)),
            "".join(letter for bit, letter in _SECTION_FLAGS.items() if each.flags & bit),
        )
        for index, each in enumerate(file.sections)
    ]
    return [
        Table("ELF header", (), facts),
        Table("Program headers", ("type", "offset", "address", "in file", "in memory", "flags"), segments),
        Table(
            "Section headers", ("index", "name", "type", "address", "offset", "size", "flags"), sections[1:]
        ),
        Table(
            "Dynamic segment",
            ("tag", "value"),
            [(_name(DT, tag), _hex(value)) for tag, value in file.dynamic],
        ),
    ]


def _hex(number: int) -> str:
    return f"{number:#010x}"


def _name(names: type[IntEnum], number: int) -> str:
    return next((each.name for each in names if each == number), _hex(number))

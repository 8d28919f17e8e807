"""Write an executable or shared object: input sections merged by name, in segments for a kernel to map."""

from __future__ import annotations

from stepdown.linker.freeze import freeze
from stepdown.linker.link import is_import
from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.dynamic import DynamicTables, added_segments
from stepdown.machines.mips.formats.elf import PT, SHT, Segment
from stepdown.machines.mips.formats.relocatable import standard
from stepdown.machines.mips.formats.writer import ElfWriter, Strings, header_for, symbol_row
from stepdown.machines.mips.layout import PAGE, align_up, output_name
from stepdown.objects.image import Image, Placed
from stepdown.objects.model import Section, Symbol
from stepdown.source.diagnostics import BuildError, error

MAX_STORED_ZEROS = 256 << 20


class _Output:
    """A section of the file: a run of input sections that go by one name."""

    def __init__(self, name: str, first: Placed) -> None:
        self.name, self.first = name, first.section
        self.start = self.end = first.address
        self.data = bytearray()
        self.header = header_for(name, first.section)

    def append(self, placed: Placed) -> None:
        self.end = placed.end
        if self.header.type != SHT.NOBITS:
            self.data += bytes(placed.address - self.start - len(self.data)) + placed.data
            self.data += bytes(self.end - self.start - len(self.data))
        align = max(self.header.addralign, placed.section.align)
        self.header = self.header._replace(
            addr=self.start,
            size=self.end - self.start,
            addralign=min(align, self.start & -self.start or align),
        )


def write_linked(image: Image, path: str, *, has_writable_code: bool) -> bytes:
    for module in image.modules if image.dynamic else ():
        if module.kind != "relocatable":
            raise BuildError(error("already-linked", f"{module.name} is part of a linked program already"))
    _check_zeros(image, path)
    outputs, homes = _merge(image)
    groups = _group(outputs)
    is_shared = image.kind == "shared"
    writer = ElfWriter(image.byte_order, len(groups) + added_segments(image))
    indices, segments = {}, []
    for group in groups:
        start = group[0].start
        offset = align_up(len(writer.body), PAGE) + start % PAGE
        if not any(each.data for each in group):  # zeros need no room in the file
            offset = start % PAGE
        for each in group:
            indices[each] = writer.add(each.name, each.header, each.data, offset + each.start - start)
        stored = max((each.end for each in group if each.data), default=start) - start
        letters = {*"".join(each.first.permissions for each in group)}
        letters |= {"w"} if has_writable_code and "x" in letters else set()
        flags = sum(elf.PF[letter] for letter in letters)
        segments.append(Segment(PT.LOAD, offset, start, start, stored, group[-1].end - start, flags, PAGE))

    def row_for(name: int, symbol: Symbol, binding: str = "") -> elf.Sym:
        if not symbol.is_defined:
            return symbol_row(name, symbol, 0, elf.SHN_UNDEF)
        index = indices[homes[symbol.section]] if symbol.section in homes and symbol.section else elf.SHN_ABS
        return symbol_row(name, symbol, image.address_of(symbol), index, binding)

    if image.dynamic:
        segments = DynamicTables(image, image.dynamic, writer, row_for).write(segments)
    names, rows = Strings(), [elf.Sym(0, 0, 0, 0, 0, 0)]
    exported = {(each.section, each.value, each.name) for each in image.exports.values()}
    for _, symbol, _ in image.symbols():
        is_global = (symbol.section, symbol.value, symbol.name) in exported and symbol.binding != "local"
        if is_global or not symbol.name.startswith((".L", "$L")):
            rows.append(row_for(names.add(symbol.name), symbol, "" if is_global else "local"))
    writer.add_symbols(sorted(rows, key=lambda row: row.info >> 4 != elf.STB_LOCAL), names)
    flags = elf.EF_CPIC * bool(image.dynamic) | elf.EF_PIC * is_shared
    modules = freeze(image)
    for section in (each for module in modules for each in module.sections) if has_writable_code else ():
        section.permissions = "rwx" if section.kind == "code" else section.permissions
    return writer.finish(
        elf.ET_DYN if is_shared else elf.ET_EXEC, flags, modules, path, image.entry, segments
    )


def _check_zeros(image: Image, path: str) -> None:
    """An object may leave out the zeros that end a section, but ELF must store all but those of `.bss`."""
    stored = (each for each in image.sections if each.section.kind != "zeros")
    if sum(each.section.size - len(each.data) for each in stored) > MAX_STORED_ZEROS:
        message = f"{path} would be over the limit of {MAX_STORED_ZEROS >> 20} MiB of reserved space"
        raise BuildError(error("too-large", message, help="reserve it in `.bss`, which takes no room"))


def _merge(image: Image) -> tuple[list[_Output], dict[Section, _Output]]:
    outputs: list[_Output] = []
    homes = {}
    for placed in (each for each in image.sections if each.section.size):
        name, last = output_name(placed.section), outputs[-1] if outputs else None
        is_alike = last and (last.name, last.first.kind) == (name, placed.section.kind)
        if not (last and is_alike and placed.address - last.end < PAGE):
            outputs.append(_Output(name, placed))
        output = homes[placed.section] = outputs[-1]
        output.append(placed)
        imports = filter(is_import, image.relocations.get(placed.section, ()))
        standard(output.data, imports, image.byte_order, placed.address - output.start)
    return outputs, homes


def _group(outputs: list[_Output]) -> list[list[_Output]]:
    """Sections that share a page must share a segment."""
    groups: list[list[_Output]] = []
    for each in outputs:
        last = groups[-1][-1] if groups else None
        if last and each.start & -PAGE < last.end:
            groups[-1].append(each)
        else:
            groups.append([each])
    return groups

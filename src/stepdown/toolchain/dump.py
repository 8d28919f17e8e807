"""What is in a file, as tables: any object, archive, library or executable, or a source once translated."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence

from stepdown.isa.architecture import Architecture
from stepdown.linker.map import target_text
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.objects import archive, portable
from stepdown.objects.model import Content, ObjectFile, Relocation, Section, Symbol
from stepdown.objects.tables import Table
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.files import includer
from stepdown.toolchain.build import translate
from stepdown.toolchain.inputs import Binary, Given, choose_machine, read_input
from stepdown.toolchain.objects import ArchiveLibrary, read_modules

PARTS = ("headers", "sections", "symbols", "relocations", "disassembly", "contents")
USUAL_PARTS = PARTS[:-1]
BYTES_PER_ROW = 16
MAX_ROWS = 1_000_000  # of disassembly and contents


def dump(given: Given, settings: Settings, parts: Collection[str] = USUAL_PARTS) -> list[Table]:
    file = read_input(given)
    machine = choose_machine([file], settings)
    headers: list[Table] = []
    if not isinstance(file, Binary):
        groups = [translate([file], machine, settings, includer())]
    elif file.data.startswith(archive.MAGIC):
        library = ArchiveLibrary(file, machine, settings)
        groups = [modules for number in range(len(library.members)) if (modules := library.modules(number))]
        members = [(each.name, f"{len(each.data):,}") for each in library.members]
        index = [(symbol, library.members[number].name) for symbol, number in library.index.items()]
        headers = [Table("Members", ("name", "bytes"), members), Table("Index", ("symbol", "member"), index)]
    else:
        groups = [read_modules(file, machine, settings)]
        if not file.data.startswith(portable.MAGIC):
            headers = machine.describe_file(file.name, file.data, settings)
    sections = (section for modules in groups for module in modules for section in module.sections)
    if sum(_rows_for(each, machine.architecture, parts) for each in sections) > MAX_ROWS:
        message = f"the disassembly and contents of {file.name} are over the limit of {MAX_ROWS:,} rows"
        raise BuildError(error("too-large", message, help="ask for other parts, such as --symbols"))
    tables = headers if "headers" in parts else []
    for modules in groups:
        tables += _tables(modules, machine, parts, is_named=len(groups) > 1)
    return tables


def _rows_for(section: Section, architecture: Architecture, parts: Collection[str]) -> int:
    """Counting one for each word of code."""
    rows = len(section.data) // BYTES_PER_ROW if "contents" in parts else 0
    if "disassembly" in parts and section.kind == "code":
        units = sum(end - start for start, end, _ in stretches(section, architecture.unit_bytes))
        rows += units // architecture.word_units
    return rows


def _tables(
    modules: list[ObjectFile], machine: Machine, parts: Collection[str], is_named: bool
) -> Iterator[Table]:
    view = _View(modules, machine.architecture)
    of = f" of {modules[0].name}" if is_named else ""
    if "headers" in parts:
        yield Table(f"Summary{of}", (), list(view.summary(machine)))
    if "sections" in parts:
        columns = ("name", "kind", "address", "length", "align", "assumes", "module")
        yield Table(f"Sections{of}", columns, list(view.section_rows()))
    if "symbols" in parts:
        yield Table(f"Symbols{of}", ("value", "binding", "section", "name"), list(view.symbol_rows()))
    if "relocations" in parts:
        yield Table(f"Relocations{of}", ("section", "place", "type", "target"), list(view.relocation_rows()))
    for module, section in view.sections:
        needs_module = is_named or (len(modules) > 1 and module.name != section.name)
        title = f"{section.name} of {module.name}" if needs_module else section.name
        if "disassembly" in parts and section.kind == "code":
            yield Table(f"Disassembly of {title}", (), list(view.code_rows(module, section)))
        if "contents" in parts:
            yield Table(f"Contents of {title}", (), list(view.data_rows(module, section)))


class _View:
    """Places are addresses where a section has one, and otherwise offsets."""

    def __init__(self, modules: Sequence[ObjectFile], architecture: Architecture) -> None:
        self.modules, self.architecture, self.show = modules, architecture, architecture.hex
        self.sections = [
            (module, section) for module in modules for section in module.sections if section.size
        ]
        self.labels: dict[tuple[Section | None, int], dict[str, None]] = {}
        for module in modules:
            for symbol in module.symbols.values():
                if symbol.is_defined and symbol.is_label and not symbol.name.startswith(".L"):
                    self.labels.setdefault((symbol.section, symbol.value), {})[symbol.name] = None

    def _address(self, symbol: Symbol) -> int:
        return symbol.value + ((symbol.section and symbol.section.address) or 0)

    def summary(self, machine: Machine) -> Iterator[tuple[str, str]]:
        first, has_bytes = self.modules[0], self.architecture.word_units > 1
        facts = {
            "kind": first.kind,
            "machine": f"{machine.title}, {first.byte_order}-endian" if has_bytes else machine.title,
            "dialect": first.dialect,
            "assumes": ", ".join(sorted({trait for module in self.modules for trait in module.traits})),
            "entry": first.entry and self.show(self._address(first.entry)),
            "source": ", ".join(dict.fromkeys(filter(None, map(_source_name, self.modules)))),
        }
        if dynamic := first.dynamic:
            facts["soname"], facts["needs"] = dynamic.soname, ", ".join(dynamic.needed)
            facts["versions"] = ", ".join(dynamic.versions)
            facts["needs versions"] = ", ".join(
                f"{version} of {name}" for name, version in dynamic.needed_versions
            )
        yield from ((name, value) for name, value in facts.items() if value)

    def section_rows(self) -> Iterator[tuple[str, ...]]:
        for module, each in self.sections:
            address = "any" if each.address is None else self.show(each.address)
            traits = ", ".join(sorted(each.traits))
            yield each.name, each.kind, address, self.show(each.size), str(each.align), traits, module.name

    def symbol_rows(self) -> Iterator[tuple[str, ...]]:
        for module in self.modules:
            for each in module.symbols.values():
                value = self.show(self._address(each))
                name = f"{each.name}@{each.version}" if each.version else each.name
                if not each.is_defined:
                    yield "", each.binding, "(undefined)", name
                elif each.binding == "common":
                    yield "", each.binding, f"({each.size:,} wanted)", name
                else:
                    yield value, each.binding, each.section.name if each.section else "(absolute)", name

    def relocation_rows(self) -> Iterator[tuple[str, ...]]:
        rows = [(section, each, "") for _, section in self.sections for each in section.relocations]
        dynamic = self.modules[0].dynamic
        rows += [
            (each.section, each.slot, ", when first called") for each in (dynamic.lazy if dynamic else ())
        ]
        for section, each, when in rows:
            place = self.show((section.address or 0) + each.offset)
            yield section.name, place, each.type.name, self._target(each) + when

    def _target(self, relocation: Relocation) -> str:
        target = relocation.target
        names = self.labels.get((target, relocation.addend)) if isinstance(target, Section) else None
        return next(iter(names)) if names else target_text(relocation)

    def code_rows(self, module: ObjectFile, section: Section) -> Iterator[tuple[str, ...]]:
        unit, base = self.architecture.unit_bytes, section.address or 0
        patches: dict[int, list[str]] = {}
        for each in section.relocations:
            patches.setdefault(each.offset, []).append(f"{each.type.name} {self._target(each)}")
        placements = sorted((each for each in section.placements if each.size), key=lambda each: each.offset)
        starts, last_line = [each.offset for each in placements], ""
        for start, end, content in stretches(section, unit):
            data = bytes(section.data[start * unit : end * unit])
            rows = self.architecture.disassemble(data, base + start, module.byte_order)
            if content != "instruction":
                step = self.architecture.word_units * unit
                rows = (
                    (base + start + at // unit, data[at : at + step], None)
                    for at in range(0, len(data), step)
                )
            for address, code, decoded in rows:
                offset = address - base
                notes = [
                    note for at in range(offset, offset + len(code) // unit) for note in patches.get(at, ())
                ]
                index = bisect_right(starts, offset)
                span = placements[index - 1].span if index else None
                line = f"{(span.origin or span).source.name}:{(span.origin or span).line}" if span else ""
                label = " ".join(f"{name}:" for name in self.labels.get((section, offset), ()))
                number = f"{int.from_bytes(code, module.byte_order):0{2 * len(code)}x}"
                text = str(decoded) if decoded else "(data)"
                yield (
                    self.show(address),
                    number,
                    label,
                    text,
                    ", ".join(notes),
                    "" if line == last_line else line,
                )
                last_line = line

    def data_rows(self, module: ObjectFile, section: Section) -> Iterator[tuple[str, ...]]:
        unit = self.architecture.unit_bytes
        for at in range(0, len(section.data), BYTES_PER_ROW):
            data = section.data[at : at + BYTES_PER_ROW]
            units = [int.from_bytes(data[i : i + unit], module.byte_order) for i in range(0, len(data), unit)]
            text = "".join(chr(each) if 32 <= each < 127 else "." for each in units)
            yield (
                self.show((section.address or 0) + at // unit),
                " ".join(f"{u:0{2 * unit}x}" for u in units),
                text,
            )


def _source_name(module: ObjectFile) -> str | None:
    """What the user wrote: for compiled C, not the assembly text in between."""
    if module.is_member or module.source is None:
        return None
    return module.debug.file if module.debug else module.source.name


def stretches(section: Section, unit: int) -> Iterator[tuple[int, int, Content]]:
    """What the source said each part is. Without the source, everything may be instructions."""
    if not section.placements:
        yield 0, len(section.data) // unit, "instruction"
    for offset, size, _, content in sorted(section.placements, key=lambda each: each.offset):
        if content != "space":
            yield offset, offset + size, content

"""What each stage decided, as tables. Every row names the source lines behind it, which links the panes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice

from stepdown.assembler.listing import MAX_DATA_ROWS, placement_rows
from stepdown.isa.architecture import Architecture
from stepdown.linker.map import calculation_text, target_text
from stepdown.objects.image import Image, Placed
from stepdown.objects.model import ObjectFile, Placement, Section, Symbol
from stepdown.source.diagnostics import BuildError
from stepdown.source.text import Source
from stepdown.toolchain.build import Linked
from stepdown.toolchain.collector import seldom_collecting
from stepdown.toolchain.dump import stretches
from stepdown.web.messages import Answer, line_key, lines_of
from stepdown.web.sources import Made

ADDED = "added by the linker"
MAX_ROWS = 50_000  # in one table
MAX_LINE_WIDTH = 200
MAX_LABEL_WIDTH = 6  # a longer one pushes its statement along


def _row(*cells: str, lines: Iterable[str] = (), address: int | None = None) -> Answer:
    return {"cells": cells, "lines": list(lines), "address": address}


def _table(title: str, columns: str, rows: Iterable[Answer]) -> Answer:
    """`columns` is such as `loc:address,source:assembly`: names, and how each is to be drawn."""
    kept = list(islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        title, kept = f"{title} (the first {MAX_ROWS:,} rows)", kept[:MAX_ROWS]
    return {"title": title, "columns": [each.split(":") for each in columns.split(",")], "rows": kept}


def _by_file(made: Made) -> Iterator[tuple[Linked, str, list[ObjectFile]]]:
    """One source can hold several modules."""
    for linked in made.all:
        files: dict[str, list[ObjectFile]] = {}
        for module in linked.modules:
            files.setdefault(module.source.name if module.source else module.name, []).append(module)
        yield from ((linked, name, modules) for name, modules in files.items())


def _compiled(made: Made) -> list[Source]:
    sources = (module.source for linked in made.all for module in linked.modules)
    return [source for source in dict.fromkeys(sources) if source and source.origins]


def _text(source: Source, number: int) -> str:
    return source.lines[number - 1][:MAX_LINE_WIDTH].expandtabs()


def _location(architecture: Architecture, section: Section | None, offset: int) -> str:
    """As the location counter has it: short, and with no prefix."""
    number = (offset + (section.address or 0 if section else 0)) % (1 << architecture.word_bits)
    return f"{number:04X}"


def _word(image: Image, data: bytes, architecture: Architecture) -> str:
    """In the letter case of the machine's addresses."""
    text = image.word_text(data)
    return text.upper() if architecture.hex(0xF).endswith("F") else text


def _value(architecture: Architecture, symbol: Symbol) -> str:
    return _location(architecture, symbol.section, symbol.value) if symbol.is_defined else "?"


def _home(symbol: Symbol) -> str:
    return symbol.section.name if symbol.section else "absolute" if symbol.is_defined else "elsewhere"


def origins(made: Made) -> dict[str, str]:
    return {
        line_key(source, number): key
        for source in _compiled(made)
        for number, origin in enumerate(source.origins, 1)
        for key in lines_of(origin)
    }


def labels(made: Made) -> dict[str, str]:
    """What the editor says of each name that the user's assembly defines."""
    show = made.built.machine.architecture.hex
    return {
        symbol.name: f"At {show(address)}, in {_home(symbol)}." if symbol.is_label else f"Equal to {address}."
        for address, symbol, module in islice(made.built.image.symbols(), MAX_ROWS)
        if not (module.is_member or module.debug)
    }


def assembly(made: Made) -> Iterator[Answer]:
    for source in _compiled(made):
        numbers = range(1, len(source.lines))
        rows = (
            _row(_text(source, n).replace(" " * 8, "  ", 1), lines=[line_key(source, n)]) for n in numbers
        )
        yield _table(source.name, ":assembly", rows)


def _title(section: Section, module: ObjectFile) -> str:
    return section.name if section.name == module.name else f"{section.name} of {module.name}"


def _statements(section: Section, module: ObjectFile) -> Iterator[tuple[str, list[str], list[Placement]]]:
    """Each statement's text with its label, its line, and what it placed. A macro call counts as one."""
    labels = {
        each.value: each.name for each in module.symbols.values() if each.section is section and each.is_label
    }
    width = min(MAX_LABEL_WIDTH, max(map(len, labels.values()), default=0))
    for span, group in groupby(section.placements, lambda each: each.span.written):
        placements = list(group)
        text = " ".join(span.text[:MAX_LINE_WIDTH].split(None, 1)).strip()
        yield f"{labels.get(placements[0].offset, ''):{width}} {text}", lines_of(span), placements


def pass1(made: Made) -> Iterator[Answer]:
    architecture = made.built.machine.architecture
    for module in (module for linked in made.all for module in linked.modules):
        for section in module.sections:
            rows = (
                _row(
                    _location(architecture, section, placements[0].offset),
                    f"+{sum(each.size for each in placements)}",
                    text,
                    lines=lines,
                )
                for text, lines, placements in _statements(section, module)
            )
            yield _table(_title(section, module), "loc:address,size:after,source:assembly", rows)
        yield _symbols(f"Symbol table of {module.name}", module.symbols.values(), architecture)


def _symbols(title: str, symbols: Iterable[Symbol], architecture: Architecture) -> Answer:
    rows = (
        _row(each.name, _value(architecture, each), _home(each), each.binding, lines=lines_of(each.span))
        for each in symbols
    )
    return _table(title, "symbol:name,value:address,section:text,scope:note", rows)


def pass2(made: Made) -> Iterator[Answer]:
    for module in (module for linked in made.all for module in linked.modules):
        for section in module.sections:
            rows = _coded(section, module, made.built.machine.architecture)
            yield _table(_title(section, module), "loc:address,code:code,source:assembly", rows)


def _coded(section: Section, module: ObjectFile, architecture: Architecture) -> Iterator[Answer]:
    """A statement that became several instructions stands above them."""
    patched = sorted(each.offset for each in section.relocations)
    for text, lines, placements in _statements(section, module):
        every = (
            row for each in placements for row in placement_rows(each, section, patched, module, architecture)
        )
        has_code = any(each.content == "instruction" for each in placements)
        rows = list(islice(every, MAX_ROWS if has_code else MAX_DATA_ROWS))
        if is_expanded := has_code and len(rows) > 1:
            yield _row("", "", text, lines=lines)
        for row in rows:
            said = f"{'':{MAX_LABEL_WIDTH}}   {row.made}" if is_expanded else text * (row is rows[0])
            yield _row(_location(architecture, None, row.address), row.code, said, lines=lines)


def object_files(made: Made) -> Iterator[Answer]:
    for linked, name, modules in _by_file(made):
        machine, settings = linked.machine, linked.settings
        path = (name.rpartition(".")[0] or name) + machine.object_suffix
        try:
            data = machine.write_objects(modules, path, settings)[path]
            is_text = data.isascii() and data.decode().replace("\n", "").isprintable()
            reread = machine.read_objects(path, data, settings) if is_text else []
            headers = [] if is_text else machine.describe_file(path, data, settings)
        except BuildError:  # it has no customary format, or none that can hold these modules
            reread, headers = [], []
        if len(reread) == len(modules):
            yield _table(path, ":code", _records(data.decode(), reread, modules))
        for module in modules:
            yield from _contents(module, machine.architecture)
        for title, columns, rows in (each for each in headers if each.rows):
            kinds = ",".join(f"{column}:text" for column in columns or [""] * len(rows[0]))
            yield _table(f"{title} of {path}", kinds, (_row(*row) for row in rows))


def _records(text: str, reread: list[ObjectFile], modules: list[ObjectFile]) -> Iterator[Answer]:
    """Reading the records back tells which offsets each is about, and those tell the source lines."""
    lines: dict[int, list[str]] = {}
    for copy, module in zip(reread, modules, strict=True):
        sections = [each for each in module.sections if each.size]
        for read, section in zip(copy.sections, sections, strict=False):
            starts = {each.offset: each.span for each in section.placements if each.content != "space"}
            patched = {each.offset: each.span for each in section.relocations}
            for offset, size, span, _ in read.placements:
                lines[span.line] = lines_of(*map(starts.get, range(offset, offset + size)))
            for each in read.relocations:
                if each.span:
                    lines.setdefault(each.span.line, lines_of(patched.get(each.offset)))
    return (_row(record, lines=lines.get(n, ())) for n, record in enumerate(text.splitlines(), 1))


def _contents(module: ObjectFile, architecture: Architecture) -> Iterator[Answer]:
    sections = [each for each in module.sections if each.size]
    places = ["any" if each.address is None else architecture.hex(each.address) for each in sections]
    yield _table(
        f"Sections of {module.name}",
        "name:name,size:text,address:address,holds:note",
        (_row(each.name, f"{each.size:,}", at, each.kind) for each, at in zip(sections, places, strict=True)),
    )
    shared = (each for each in module.symbols.values() if each.binding != "local")
    yield _symbols(f"Exports and imports of {module.name}", shared, architecture)
    holes = (
        _row(
            _location(architecture, section, each.offset),
            target_text(each),
            each.type.name,
            section.name,
            lines=lines_of(each.span),
        )
        for section in sections
        for each in section.relocations
    )
    yield _table(f"Relocations of {module.name}", "at:address,needs:name,type:text,in:note", holes)


def link(made: Made) -> Iterator[Answer]:
    image, architecture = made.built.image, made.built.machine.architecture
    show = architecture.hex
    for title, is_member in (("Patches", False), ("Patches in library code", True)):
        patches = (
            _row(
                show(each.place),
                target_text(each.relocation),
                _word(image, each.before, architecture),
                _word(image, each.after, architecture),
                f"{each.relocation.type.name}: {calculation_text(each, architecture)}",
                lines=lines_of(each.relocation.span),
            )
            for each in image.patches
            if each.module.is_member == is_member
        )
        yield _table(title, "at:address,needs:name,before:code,after:after,how:note", patches)
        exports = (
            _row(show(address), symbol.name, module.name, lines=lines_of(symbol.span))
            for address, symbol, module in sorted(image.symbols(), key=lambda each: each.address)
            if symbol.binding != "local" and not (module.is_member or is_member)
        )
        yield _table("Global symbols", "address:address,symbol:name,from:note", exports)
    pulled = (_row(each.symbol, each.member.name, each.wanted_by) for each in image.pulled)
    yield _table("Taken from libraries", "symbol:name,member:text,wanted by:note", pulled)


def merge(made: Made) -> Answer:
    """Each section's module and address, for a picture. Members of libraries count as one module."""
    show = made.built.machine.architecture.hex
    modules: dict[str, int] = {}
    runs: list[tuple[str, Placed, int]] = []
    for placed in (each for each in made.built.image.sections if each.section.size):
        owner = ADDED if placed.module.is_member else placed.module.name
        is_same = runs and runs[-1][0] == owner and runs[-1][1].section.kind == placed.section.kind
        if is_same and placed.module.is_member:
            runs[-1] = owner, runs[-1][1], placed.end
        else:
            runs.append((owner, placed, placed.end))
    for owner in [*(each.name for each in made.built.modules), ADDED]:
        if any(owner == run[0] for run in runs):
            modules.setdefault(owner, len(modules))
    sections = [
        {
            "name": first.section.kind if first.module.is_member else first.section.name,
            "module": modules.setdefault(owner, len(modules)),
            "address": show(first.address),
            "size": f"{end - first.address:,}",
        }
        for owner, first, end in runs
    ]
    return {"modules": list(modules), "sections": sections}


def loaded(made: Made) -> Iterator[Answer]:
    space, architecture = made.built.program.space, made.built.machine.architecture
    for image in (space.image, *space.library_images):
        names = {each.address: each.symbol.name for each in image.symbols() if each.symbol.is_label}
        for placed in sorted(image.sections, key=lambda each: each.module.is_member):
            rows = _in_memory(placed, image, names, architecture)
            columns = "address:address,contents:code,meaning:assembly"
            yield _table(_title(placed.section, placed.module), columns, rows)


def _in_memory(
    placed: Placed, image: Image, names: dict[int, str], architecture: Architecture
) -> Iterator[Answer]:
    unit, word = architecture.unit_bytes, architecture.word_units
    for start, end, content in stretches(placed.section, unit):
        data, first = placed.data[start * unit : end * unit], placed.address + start
        rows = architecture.disassemble(data, first, image.byte_order)
        if content != "instruction" or not (placed.section.placements or placed.section.kind == "code"):
            offsets = range(0, end - start, word)[:MAX_DATA_ROWS]
            rows = ((first + at, data[at * unit : (at + word) * unit], None) for at in offsets)
        for address, code, decoded in rows:
            placement = image.placement_at(address)
            lines = lines_of(placement and placement.span)
            if address in names:
                yield _row("", "", f"{names[address]}:", lines=lines)
            meaning = f"  {decoded}" if decoded else ""
            cells = architecture.hex(address), _word(image, code, architecture), meaning
            yield _row(*cells, lines=lines, address=address if decoded else None)


_STAGES: dict[str, Callable[[Made], Iterator[Answer]]] = {
    "assembly": assembly,
    "pass1": pass1,
    "pass2": pass2,
    "object": object_files,
    "link": link,
    "loaded": loaded,
}


@seldom_collecting
def stages(made: Made | None, wanted: list[str]) -> Answer:
    """Only the panes that are open are worked out."""
    tables = {
        name: [each for each in _STAGES[name](made) if each["rows"]] if made and name in _STAGES else []
        for name in wanted
    }
    return {"tables": tables, "merge": merge(made) if made and "link" in wanted else None}

"""stepdown's own object format, which holds all that the object model does, for any machine.

It is a line that names the format, its version and the machine, then JSON (see `records`) under zlib.
The same body serves as *annotations*: what ELF, Beck's records or an LC-3 `.obj` cannot say, such as
source lines, the dialect and long names, kept in or beside such a file. Their first line holds that
file's digest instead, and they are used only while it matches.

    stepdown object 1 lc3
    stepdown annotations 1 9f86d081884c7d65...
"""

from __future__ import annotations

import json
import os
import re
import zlib
from base64 import b64encode
from binascii import a2b_base64
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import get_args

from stepdown.objects import PORTABLE_MAGIC
from stepdown.objects.allowance import Allowance, allowance_for
from stepdown.objects.debug import check_types
from stepdown.objects.dynamic import Dynamic, Lazy
from stepdown.objects.model import (
    Binding,
    Content,
    ObjectFile,
    Placement,
    Relocation,
    RelocationType,
    Section,
    Symbol,
)
from stepdown.objects.recorded_source import RecordedSource, record_of
from stepdown.objects.records import DynamicRecord, FileRecord, ModuleRecord, SectionRecord, read_record
from stepdown.source.diagnostics import BuildError, Label, error
from stepdown.source.text import Source, Span

MAGIC = PORTABLE_MAGIC
VERSION = 1
MAX_BODY_BYTES = 256 << 20
MAX_LISTS = 4_000_000  # in the JSON. Each takes thirty times its text in memory
MAX_CALL_DEPTH = 1000  # far more than macros nest. Hashing a span recurses, in C, through all its calls

# About how many bytes Python takes for what each of these stands for in JSON. `000,` is any number too
# large for Python to keep a ready-made one.
_MARK_BYTES = {b",": 9, b"000,": 32, b"-": 32, b'"': 28, b"[": 120, b"{": 250}
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789 \t\r\n", b"0" * 13)
_DATA = rb',"[A-Za-z0-9+/=]{1000,}"'
_ROW_BYTES, _RECORD_BYTES = 90, 1000  # a span, placement, relocation or symbol; a source, section or module

_BINDINGS: tuple[Binding, ...] = get_args(Binding)
_CONTENTS: tuple[Content, ...] = get_args(Content)
_ADDRESSES = range(1 << 32)


def encode(modules: Sequence[ObjectFile], *, with_text: bool = False, path: str = "") -> bytes:
    """`path` is where the file will be. Only `with_text` does it hold the text of the sources."""
    return b"%s%d %s\n" % (MAGIC, VERSION, modules[0].machine.encode()) + _pack(modules, path, with_text)


def machine_of(name: str, data: bytes) -> str:
    line, newline, _ = data[len(MAGIC) : 200].partition(b"\n")
    version, _, machine = line.decode("ascii", "replace").partition(" ")
    if not (newline and version.isdecimal() and machine.isprintable()):
        raise BuildError(error("damaged-file", f"{name} is damaged: its first line is cut short or garbled"))
    if int(version) != VERSION:
        message = f"{name} is in version {version} of the object format, but this stepdown reads {VERSION}"
        raise BuildError(error("unsupported-file", message, help="build it again from its source"))
    return machine


def decode(name: str, data: bytes, types: Iterable[RelocationType]) -> list[ObjectFile]:
    machine = machine_of(name, data)
    if modules := _unpack(name, data.partition(b"\n")[2], types):
        return modules
    raise BuildError(error("damaged-file", f"{name} is damaged: it does not hold whole {machine} modules"))


def annotate(modules: Sequence[ObjectFile], file: bytes, path: str) -> bytes:
    return _annotations_line(file) + _pack(modules, path, with_text=False)


def sealed(annotations: bytes, file: bytes | bytearray) -> bytes:
    """The same annotations, as long as before, for other bytes. A file that holds them needs their size."""
    line = _annotations_line(file)
    return line + annotations[len(line) :]


def read_annotations(
    name: str, data: bytes, file: bytes, types: Iterable[RelocationType]
) -> list[ObjectFile]:
    """No modules if the annotations are damaged, of another version, or for other bytes than `file`."""
    line = _annotations_line(file)
    return _unpack(name, data[len(line) :], types) if data.startswith(line) else []


def _annotations_line(file: bytes | bytearray) -> bytes:
    """A text file is the same file whichever line ends it has been given."""
    digest = sha256(file.replace(b"\r\n", b"\n") if file.isascii() else file).hexdigest()
    return f"stepdown annotations {VERSION} {digest}\n".encode()


def _pack(modules: Sequence[ObjectFile], path: str, with_text: bool) -> bytes:
    record = _Writer(modules).file(os.path.dirname(path), with_text)
    return zlib.compress(json.dumps(record, separators=(",", ":")).encode(), 1)


def _unpack(name: str, body: bytes, types: Iterable[RelocationType]) -> list[ObjectFile]:
    allowance = allowance_for(name, len(body))
    try:
        record = read_record(json.loads(_expand(name, body, allowance), parse_float=int))  # which refuses it
        allowance.spend(_bytes_to_build(record))
        return _Reader(record, os.path.dirname(name), types).modules
    except (zlib.error, ValueError, TypeError, LookupError, RecursionError):
        return []


def _expand(name: str, body: bytes, allowance: Allowance) -> str:
    stream = zlib.decompressobj()
    text = stream.decompress(body, MAX_BODY_BYTES + 1)
    if len(text) > MAX_BODY_BYTES or text.count(b"[") + text.count(b"{") > MAX_LISTS:
        limit = f"{MAX_BODY_BYTES >> 20} MiB or {MAX_LISTS:,} lists"
        raise BuildError(error("file-too-large", f"{name} expands to over the limit of {limit}"))
    if not stream.eof:
        raise ValueError("cut short")
    allowance.spend(_bytes_to_parse(text))
    return text.decode()


def _bytes_to_parse(text: bytes) -> int:
    """One character past U+FFFF makes every other in its string take four bytes. Base64 has none."""
    shape = text.translate(_DIGITS_AS_ZEROS)
    size = len(text) + sum(shape.count(mark) * each for mark, each in _MARK_BYTES.items())
    if not text.isascii():
        return size + 7 * len(text)
    if b"\\u" in text:
        size += 3 * (len(text) - sum(each.end() - each.start() for each in re.finditer(_DATA, text)))
    return size


def _bytes_to_build(file: FileRecord) -> int:
    """A source that has gone is stood in for by as much blank text."""
    sections = [section for module in file.modules for section in module.sections]
    rows = len(file.spans) // 4 + len(file.symbol_names)
    rows += sum(len(each.relocations) // 6 + len(each.placements) // 4 for each in sections)
    rows += sum(len(each.keys) + len(each.dynamic.lazy if each.dynamic else ()) // 4 for each in file.modules)
    records = len(file.sources) + len(sections) + len(file.modules)
    blanks = sum(abs(sum(each.line_lengths)) for each in file.sources)
    return rows * _ROW_BYTES + records * _RECORD_BYTES + blanks


class _Writer:
    """Numbers each source, span, symbol and relocation type when it is first met."""

    def __init__(self, modules: Sequence[ObjectFile]) -> None:
        self.modules = modules
        everything = [None, *(section for module in modules for section in module.sections)]
        self.sections: dict[Section | None, int] = {each: number for number, each in enumerate(everything)}
        self.sources: dict[Source, int] = {}
        self.origins: dict[Source, list[int]] = {}
        self.spans: dict[Span | None, int] = {None: 0}
        self.span_table: list[int] = []
        self.symbols: dict[Symbol, int] = {}
        self.types: dict[str, int] = {}

    def file(self, folder: str, with_text: bool) -> FileRecord:
        modules = tuple(map(self._module, self.modules))
        table: list[int] = []
        for each in self.symbols:
            table += self.sections[each.section], each.value, each.size, _BINDINGS.index(each.binding)
            table += int(each.is_defined), int(each.is_label), self._span(each.span)
        sources = tuple(record_of(each, self.origins[each], folder, with_text) for each in self.sources)
        names, versions = [each.name for each in self.symbols], [each.version for each in self.symbols]
        return FileRecord(sources, self.span_table, list(self.types), names, versions, table, modules)

    def _source(self, source: Source) -> int:
        if source not in self.sources:
            self.sources[source] = len(self.sources) + 1
            self.origins[source] = [self._span(each) for each in source.origins]
        return self.sources[source]

    def _span(self, span: Span | None) -> int:
        number = self.spans.get(span)
        if number is None and span is not None:
            source, start, end, call = span
            row = (
                self.sources.get(source) or self._source(source),
                start,
                end,
                self._span(call) if call else 0,
            )
            self.span_table += row
            number = self.spans[span] = len(self.span_table) // 4
        return number or 0

    def _symbol(self, symbol: Symbol | None) -> int:
        return self.symbols.setdefault(symbol, len(self.symbols) + 1) if symbol else 0

    def _relocations(self, relocations: Iterable[Relocation]) -> list[int]:
        table: list[int] = []
        for offset, kind, target, addend, span in relocations:
            to = (0, self._symbol(target)) if isinstance(target, Symbol) else (self.sections[target], 0)
            table += offset, self.types.setdefault(kind.name, len(self.types)), *to, addend, self._span(span)
        return table

    def _section(self, section: Section) -> SectionRecord:
        placements: list[int] = []
        for offset, size, span, content in section.placements:
            placements += offset, size, self._span(span), _CONTENTS.index(content)
        return SectionRecord(
            section.name,
            section.kind,
            section.address,
            section.align,
            section.size,
            section.permissions,
            sorted(section.traits),
            b64encode(section.data).decode(),
            self._relocations(section.relocations),
            placements,
        )

    def _dynamic(self, dynamic: Dynamic) -> DynamicRecord:
        lazy: list[int] = []
        for section, slot, number in dynamic.lazy:
            lazy += self.sections[section], number, *self._relocations([slot])
        needed, versions = list(dynamic.needed), list(dynamic.versions)
        return DynamicRecord(dynamic.soname, needed, lazy, versions, dynamic.needed_versions)

    def _module(self, module: ObjectFile) -> ModuleRecord:
        evidence = module.dialect_evidence
        return ModuleRecord(
            module.name,
            module.machine,
            module.byte_order,
            module.kind,
            module.is_member,
            module.dialect,
            (self._span(evidence.span), evidence.text) if evidence else None,
            sorted(module.traits),
            self._source(module.source) if module.source else 0,
            tuple(map(self._section, module.sections)),
            list(module.symbols),
            list(map(self._symbol, module.symbols.values())),
            self._symbol(module.entry),
            self._dynamic(module.dynamic) if module.dynamic else None,
            module.debug,
            tuple(module.options.items()),
        )


def _rows(table: list[int], width: int) -> Iterator[tuple[int, ...]]:
    return zip(*[iter(table)] * width, strict=True)


class _Reader:
    """Raises `ValueError` or `LookupError` for numbers that would lead the linker astray."""

    def __init__(self, file: FileRecord, folder: str, types: Iterable[RelocationType]) -> None:
        known = {each.name: each for each in types}
        self.types = [known[name] for name in file.relocation_types]
        self.sources = [RecordedSource(each, folder) for each in file.sources]
        self.spans: list[Span | None] = [None]
        depths = [0]
        for source, start, end, call in _rows(file.spans, 4):
            depths.append(depth := depths[call] + 1)
            if not 0 <= start <= end or depth > MAX_CALL_DEPTH:
                raise ValueError("impossible span")
            self.spans.append(Span(self.sources[source - 1], start, end, self.spans[call]))
        for each in self.sources:
            each.origins = [self.spans[number] for number in each.record.origins]
        records = [section for module in file.modules for section in module.sections]
        sections = [self._section(each) for each in records]
        self.sections: list[Section | None] = [None, *sections]
        self.symbols: list[Symbol | None] = [None, *self._symbols(file)]
        for section, record in zip(sections, records, strict=True):
            section.relocations = self._relocations(section, record.relocations)
        supply = iter(sections)
        self.modules = [self._module(each, [next(supply) for _ in each.sections]) for each in file.modules]
        if len({module.kind for module in self.modules}) > 1:
            raise ValueError("linked and unlinked modules")

    def _section(self, record: SectionRecord) -> Section:
        section = Section(record.name, record.kind, record.address, record.align, frozenset(record.traits))
        section.size, section.permissions = record.size, record.permissions
        section.data = bytearray(a2b_base64(record.data))
        if not all(each in _ADDRESSES for each in (record.size, record.align - 1, record.address or 0)):
            raise ValueError("impossible size")
        section.placements = [
            Placement(offset, size, span, _CONTENTS[content])
            for offset, size, number, content in _rows(record.placements, 4)
            if (span := self.spans[number])
        ]
        if not all(0 <= offset <= offset + size <= record.size for offset, size, _, _ in section.placements):
            raise ValueError("a placement outside its section")
        return section

    def _symbols(self, file: FileRecord) -> Iterator[Symbol]:
        rows = zip(file.symbol_names, file.symbol_versions, _rows(file.symbols, 7), strict=True)
        for name, version, (section, value, size, binding, is_defined, is_label, span) in rows:
            symbol = Symbol(
                name, self.sections[section], value, _BINDINGS[binding], self.spans[span], size=size
            )
            symbol.is_defined, symbol.is_label, symbol.version = bool(is_defined), bool(is_label), version
            yield symbol

    def _relocations(self, section: Section, table: list[int]) -> list[Relocation]:
        types, sections, symbols, spans = self.types, self.sections, self.symbols, self.spans
        relocations = [
            Relocation(offset, types[kind], symbols[symbol] or sections[target], addend, spans[span])
            for offset, kind, target, symbol, addend, span in _rows(table, 6)
        ]
        if not all(0 <= each.offset <= section.size - each.type.size for each in relocations):
            raise ValueError("a relocation outside its section")
        return relocations

    def _dynamic(self, record: DynamicRecord) -> Dynamic:
        lazy = [
            Lazy(section, self._relocations(section, slot)[0], number)
            for index, number, *slot in _rows(record.lazy, 8)
            if (section := self.sections[index])
        ]
        needed, versions = tuple(record.needed), tuple(record.versions)
        return Dynamic(record.soname, needed, tuple(lazy), versions, record.needed_versions)

    def _module(self, record: ModuleRecord, sections: list[Section]) -> ObjectFile:
        module = ObjectFile(record.name, record.machine, record.byte_order, record.dialect)
        module.kind, module.is_member, module.traits = record.kind, record.is_member, frozenset(record.traits)
        module.sections, module.entry, module.debug = sections, self.symbols[record.entry], record.debug
        if record.debug:
            check_types(record.debug)
        module.source = self.sources[record.source - 1] if record.source else None
        pairs = zip(record.keys, record.symbols, strict=True)
        module.symbols = {key: symbol for key, number in pairs if (symbol := self.symbols[number])}
        module.options = dict(record.options)
        module.dynamic = self._dynamic(record.dynamic) if record.dynamic else None
        if record.dialect_evidence and (span := self.spans[record.dialect_evidence[0]]):
            module.dialect_evidence = Label(span, record.dialect_evidence[1])
        return module

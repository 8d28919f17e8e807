"""The records of stepdown's portable object format, and the check that JSON really has their shape.

In the file a record is a list of its fields, in this order. Long tables are flat lists of numbers.
A number that refers to a span, section or symbol counts from 1 through the whole file; 0 is none.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from stepdown.isa.cpu import ByteOrder
from stepdown.objects.debug import DebugInfo
from stepdown.objects.model import FileKind, Permissions, SectionKind
from stepdown.tuples import NamedTuple


class SourceRecord(NamedTuple):
    name: str
    path: str  # from the folder of the file that holds this record
    digest: str  # SHA-256 of the text
    line_lengths: list[int]
    origins: list[int]  # a span for each line of generated text
    text: str | None


class SectionRecord(NamedTuple):
    name: str
    kind: SectionKind
    address: int | None
    align: int
    size: int
    permissions: Permissions
    traits: list[str]
    data: str  # base64
    relocations: list[int]  # offset, type, section, symbol, addend, span
    placements: list[int]  # offset, size, span, content


class DynamicRecord(NamedTuple):
    soname: str
    needed: list[str]
    lazy: list[int]  # section, number, then the six numbers of a relocation
    versions: list[str]
    needed_versions: tuple[tuple[str, str], ...]


class ModuleRecord(NamedTuple):
    name: str
    machine: str
    byte_order: ByteOrder
    kind: FileKind
    is_member: bool
    dialect: str | None
    dialect_evidence: tuple[int, str] | None
    traits: list[str]
    source: int
    sections: tuple[SectionRecord, ...]
    keys: list[str]
    symbols: list[int]  # one for each key
    entry: int
    dynamic: DynamicRecord | None
    debug: DebugInfo | None
    options: tuple[tuple[str, str], ...]


class FileRecord(NamedTuple):
    sources: tuple[SourceRecord, ...]
    spans: list[int]  # source, start, end, the span of the macro call
    relocation_types: list[str]
    symbol_names: list[str]
    symbol_versions: list[str]
    symbols: list[int]  # section, value, size, binding, is defined, is a label, span
    modules: tuple[ModuleRecord, ...]


def read_record(value: object) -> FileRecord:
    """Raises `ValueError` or `TypeError` for JSON of any other shape."""
    record: FileRecord = _reader(FileRecord)(value)
    return record


@cache
def _reader(hint: Any) -> Callable[[Any], Any]:
    """A function that makes a value of this type from its JSON."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (inner,) = (_reader(each) for each in arguments if each is not NoneType)
        return lambda value: None if value is None else inner(value)
    if origin is Literal:
        return lambda value: _require(value in arguments, value)
    if origin is list:
        return lambda value: _require(type(value) is list and set(map(type, value)) <= {arguments[0]}, value)
    if origin is tuple and arguments[-1] is ...:
        item = _reader(arguments[0])
        return lambda value: tuple(map(item, value))
    if origin is tuple or hasattr(hint, "_fields"):
        fields = [_reader(each) for each in arguments or get_type_hints(hint).values()]
        make = tuple if origin else hint._make
        return lambda value: make([read(each) for read, each in zip(fields, value, strict=True)])
    return lambda value: _require(type(value) is hint, value)


def _require(is_right: bool, value: object) -> object:
    if not is_right:
        raise TypeError("a field has the wrong type")
    return value

"""Read another tool's output as a module. Its labels come from the `.sym` beside it, if there is one."""

from __future__ import annotations

import os
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator

from stepdown.machines.lc3.addresses import MEMORY_END, hex_word
from stepdown.machines.lc3.formats import LC3TOOLS_RECORD, LC3TOOLS_VERSION, Block
from stepdown.machines.lc3.instructions import ARCHITECTURE
from stepdown.machines.lc3.recognise import LC3TOOLS_MAGIC
from stepdown.objects.model import ObjectFile, Placement, Section, Symbol
from stepdown.source.diagnostics import BuildError, Report, error
from stepdown.source.files import decode_source, read_source
from stepdown.source.text import Source, Span

# For each suffix: the base, the pattern of a word with its spaces taken out, and that pattern in words.
_LISTED = {
    ".bin": (2, r"([01]{16})", "sixteen binary digits"),
    ".hex": (16, r"(?i)(?:0?x)?([0-9a-f]{4})", "four hexadecimal digits"),
}


def read_module(name: str, data: bytes) -> ObjectFile:
    module = ObjectFile(name, ARCHITECTURE.name, ARCHITECTURE.byte_order)
    stem, suffix = os.path.splitext(name)
    spans: list[Span] = []
    if data.startswith(LC3TOOLS_MAGIC):
        blocks = _lc3tools(name, data)
    elif suffix.lower() in _LISTED and not _is_binary(data):
        words, spans = _listed(decode_source(name, data), *_LISTED[suffix.lower()])
        blocks = [Block(words[0], words[1:])]
    else:
        blocks = [_classic(name, data)]
    module.sections = [_section(name, block) for block in blocks]
    if spans:
        module.sections[0].placements = [
            Placement(at, 1, span, "instruction") for at, span in enumerate(spans[1:])
        ]
    if os.path.isfile(f"{stem}.sym"):
        _add_symbols(module, read_source(f"{stem}.sym"))
    return module


def _is_binary(data: bytes) -> bool:
    """Some tools call a classic object file `.bin`. Text has zero bytes only as UTF-16, which is marked."""
    return b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff"))


def _damaged(name: str, why: str) -> BuildError:
    return BuildError(error("bad-object", f"{name} is not a whole LC-3 object file: {why}"))


def _classic(name: str, data: bytes) -> Block:
    if len(data) % 2 or not 0 < len(data) <= 2 * (MEMORY_END + 1):
        raise _damaged(
            name, f"its length, {len(data):,}, is not that of an origin and up to {MEMORY_END:,} words"
        )
    origin, *words = struct.unpack(f">{len(data) // 2}H", data)
    return Block(origin, words)


def _lc3tools(name: str, data: bytes) -> list[Block]:
    position = len(LC3TOOLS_MAGIC + LC3TOOLS_VERSION)
    if not data.startswith(LC3TOOLS_MAGIC + LC3TOOLS_VERSION):
        raise _damaged(name, "it is not version 1.1 of lc3tools' format")
    blocks: list[Block] = []
    for _ in range(2 * MEMORY_END):
        if position + LC3TOOLS_RECORD.size > len(data):
            break
        value, is_origin, length = LC3TOOLS_RECORD.unpack_from(data, position)
        position += LC3TOOLS_RECORD.size + length
        if is_origin:
            blocks.append(Block(value, []))
        elif blocks:
            blocks[-1].words.append(value)
        else:
            raise _damaged(name, "its first word has no origin")
    if position != len(data) or not blocks:
        raise _damaged(name, "it stops short, or holds more than memory does")
    return blocks


def _listed(source: Source, base: int, pattern: str, wanted: str) -> tuple[list[int], list[Span]]:
    report, words, spans = Report(), [], []
    for line in re.finditer(r"(?m)^[^\S\n]*([^;\s][^;\n]*)", source.text):
        text = line[1].partition("//")[0].removesuffix("\x1a").rstrip()  # DOS ends a file with Ctrl-Z
        span = Span(source, line.start(1), line.start(1) + len(text))
        if word := re.fullmatch(pattern, "".join(text.split())):
            words.append(int(word[1], base))
            spans.append(span)
        elif text:
            report.add(error("bad-word", f"expected {wanted}", span, help="a comment starts with `;`"))
    report.raise_if_failed()
    if not words:
        raise BuildError(error("bad-word", f"expected the origin, as {wanted}", Span(source, 0, 0)))
    return words, spans


def _section(name: str, block: Block) -> Section:
    section = Section(hex_word(block.origin), "code", block.origin)
    section.size = len(block.words)
    if block.origin + section.size > MEMORY_END:
        raise _damaged(name, f"{section.size:,} words from {section.name} run past the end of memory")
    section.data = bytearray(struct.pack(f"<{section.size}H", *block.words))
    return section


def read_symbols(table: Source) -> Iterator[tuple[str, int, Span]]:
    """Each name in a `.sym` file, with its address."""
    for row in re.finditer(r"(?m)^//[ \t]*(\S+)[ \t]+x?([0-9A-Fa-f]{4})[ \t]*$", table.text):
        yield row[1], int(row[2], 16), Span(table, *row.span(1))


def _add_symbols(module: ObjectFile, table: Source) -> None:
    sections = sorted(module.sections, key=_origin)
    for name, address, span in read_symbols(table):
        section = sections[bisect_right(sections, address, key=_origin) - 1]
        if 0 <= address - _origin(section) <= section.size:
            symbol = Symbol(name, section, address - _origin(section), "global", span)
            module.symbols.setdefault(name.upper(), symbol)


def _origin(section: Section) -> int:
    return section.address or 0

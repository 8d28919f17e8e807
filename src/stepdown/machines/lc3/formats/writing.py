"""Write a linked program in the format that its name and shape call for."""

from __future__ import annotations

import os
import struct

from stepdown.machines.lc3.addresses import hex_word
from stepdown.machines.lc3.formats import LC3TOOLS_RECORD, LC3TOOLS_VERSION, Block
from stepdown.machines.lc3.recognise import LC3TOOLS_MAGIC
from stepdown.objects.image import Image
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import encode_text

MAX_LINE_KEPT = 500

_LISTED = {".hex": "{:04X}\n", ".bin": "{:016b}\n"}
_SYMBOL_HEADER = (
    "// Symbol table\n"
    "// Scope level 0:\n"
    "//\tSymbol Name       Page Address\n"
    "//\t----------------  ------------\n"
)


def write_image(image: Image, path: str, format: str) -> dict[str, bytes]:
    stem, suffix = os.path.splitext(path)
    blocks, line_form = blocks_of(image), _LISTED.get(suffix.lower())
    if format == "auto":  # a classic file has no header, so under another name nothing could recognise it
        is_customary = suffix.lower() == ".obj" or path == "-"
        format = "classic" if is_customary and len(blocks) == 1 else "lc3tools"
    if format == "lc3tools" and not line_form:
        data = _lc3tools(image, blocks)
    elif len(blocks) > 1:
        origins = " and ".join(hex_word(block.origin) for block in blocks[:2])
        message = f"{path} can hold one block, but the program has {len(blocks)}, at {origins}"
        raise BuildError(error("several-blocks", message, help="write an .obj in lc3tools' format instead"))
    else:
        words = [blocks[0].origin, *blocks[0].words]
        data = (
            "".join(map(line_form.format, words)).encode()
            if line_form
            else struct.pack(f">{len(words)}H", *words)
        )
    return {path: data, f"{stem}.sym": symbol_table(image)} if suffix.lower() == ".obj" else {path: data}


def blocks_of(image: Image) -> list[Block]:
    """Sections that touch are one block. Loaders start at the first, so the entry's block leads."""
    blocks: list[Block] = []
    for placed in image.sections:
        size = placed.section.size
        words = list(struct.unpack(f"<{size}H", placed.data.ljust(2 * size, b"\0")))
        if blocks and blocks[-1].origin + len(blocks[-1].words) == placed.address != image.entry:
            blocks[-1].words.extend(words)
        elif words:
            blocks.append(Block(placed.address, words))
    empty = Block(image.sections[0].address if image.sections else image.entry, [])
    return sorted(blocks, key=lambda block: block.origin != image.entry) or [empty]


def symbol_table(image: Image) -> bytes:
    rows = (f"//\t{each.symbol.name:<16}  {each.address:04X}\n" for each in image.symbols())
    return encode_text(f"{_SYMBOL_HEADER}{''.join(rows)}\n")


def _lc3tools(image: Image, blocks: list[Block]) -> bytes:
    records = [LC3TOOLS_MAGIC, LC3TOOLS_VERSION]
    lines = {each.offset: each.span.source.lines[each.span.line - 1] for each in image.placements}
    for origin, words in blocks:
        records.append(LC3TOOLS_RECORD.pack(origin, True, 0))
        for address, word in enumerate(words, origin):
            line = encode_text(lines.get(address, "")[:MAX_LINE_KEPT])
            records += (LC3TOOLS_RECORD.pack(word, False, len(line)), line)
    return b"".join(records)

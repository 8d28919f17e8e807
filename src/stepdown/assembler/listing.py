"""The assembler's work as people read it: the listing, the symbol table and the cross-reference.

All three are views of the modules' placements, symbols and references, so they know no machine.
Addresses are the location counter's: offsets from zero, unless the source fixed an origin. A field
that the linker has yet to patch is shown as the assembler left it, and its line is marked `*`.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from stepdown.isa.architecture import Architecture
from stepdown.objects.model import ObjectFile, Placement, Section, Symbol
from stepdown.source.render import printable
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

ROW_BYTES = 4
MAX_DATA_ROWS = 8  # for one line of source


class Row(NamedTuple):
    address: int
    code: str = ""
    made: str = ""  # the instruction, for a line that became several


def listing(modules: Sequence[ObjectFile], architecture: Architecture) -> str:
    """Every source line beside its address and code. A macro's code is listed at its call."""
    rows = _rows_by_line(modules, architecture)
    sources = dict.fromkeys(
        [*(each.source for each in modules if each.source), *(source for source, _ in rows)]
    )
    width = max(4, len(_hex(0, architecture)))
    lines = []
    for source in sources:
        lines += [printable(source.name), f" line  {'loc':<{width}}  {'code':<10} source"]
        for number, text in enumerate(source.text.removesuffix("\n").split("\n"), 1):
            here = rows.get((source, number), [])
            cells = [f"{_hex(row.address, architecture):<{width}}  {row.code:<10}" for row in here]
            blank, text = " " * (width + 12), printable(text.expandtabs())
            if sum(bool(row.made) for row in here) > 1:
                lines.append(f"{number:>5}  {blank} {text}")
                lines += [f"{'':>5}  {cell}   + {row.made}" for cell, row in zip(cells, here, strict=True)]
            else:
                lines.append(f"{number:>5}  {cells[0] if cells else blank} {text}")
                lines += [f"{'':>5}  {cell}" for cell in cells[1:]]
    return _joined(lines)


def symbols(modules: Sequence[ObjectFile], architecture: Architecture) -> str:
    """Each module's symbols, in the order in which pass 1 met them."""
    table = [("symbol", "value", "section", "scope", "line")]
    for module in modules:
        for symbol in module.symbols.values():
            section = symbol.section.name if symbol.section else "absolute" if symbol.is_defined else "-"
            scope = symbol.binding if symbol.is_defined else "external"
            table.append(
                (symbol.name, _value(symbol, architecture), section, scope, _line(symbol.span, module))
            )
    return _aligned(table)


def cross_reference(modules: Sequence[ObjectFile], architecture: Architecture) -> str:
    """Each module's symbols in alphabetical order, with the lines that define and use them."""
    table = [("symbol", "value", "defined", "used")]
    for module in modules:
        uses: dict[str, dict[str, None]] = defaultdict(dict)
        for key, span in sorted(module.references, key=lambda reference: reference.span.written.start):
            uses[key][_line(span, module)] = None
        for key, symbol in sorted(module.symbols.items(), key=lambda item: item[1].name.lower()):
            defined = _line(symbol.span, module) if symbol.is_defined else "external"
            table.append((symbol.name, _value(symbol, architecture), defined, " ".join(uses[key]) or "never"))
    return _aligned(table)


VIEWS = {"listing": listing, "symbols": symbols, "cross_reference": cross_reference}


def _rows_by_line(
    modules: Sequence[ObjectFile], architecture: Architecture
) -> dict[tuple[Source, int], list[Row]]:
    rows: dict[tuple[Source, int], list[Row]] = defaultdict(list)
    for module in modules:
        for section in module.sections:
            patched = sorted(relocation.offset for relocation in section.relocations)
            for placement in section.placements:
                span = placement.span.written
                here = rows[span.source, span.line]
                for row in placement_rows(placement, section, patched, module, architecture):
                    if len(here) >= MAX_DATA_ROWS and placement.content != "instruction":
                        if here[-1].code != "...":
                            here.append(Row(row.address, "..."))
                        break
                    here.append(row)
        for symbol in module.symbols.values():  # a label alone on its line still has an address
            if symbol.is_label and symbol.section and symbol.span and not symbol.span.call:
                place = symbol.span.source, symbol.span.line
                rows[place] = rows[place] or [Row(_address(symbol.section, symbol.value))]
    return rows


def placement_rows(
    placement: Placement, section: Section, patched: list[int], module: ObjectFile, architecture: Architecture
) -> Iterator[Row]:
    start, end, unit = placement.offset, placement.offset + placement.size, architecture.unit_bytes
    if placement.content == "space":
        yield Row(_address(section, start))
        return
    is_instruction = placement.content == "instruction"
    step = max(1, placement.size) if is_instruction else min(architecture.word_units, ROW_BYTES)
    for offset in range(start, end, step):
        stop, address = min(offset + step, end), _address(section, offset)
        data = bytes(section.data[offset * unit : stop * unit]).ljust((stop - offset) * unit, b"\0")
        # Nothing here tells a word from a string of its size, so data reads in address order, as in GNU as.
        is_number = is_instruction or architecture.word_units == 1
        code = (data[::-1] if is_number and module.byte_order == "little" else data).hex().upper()
        mark = "*" if bisect_left(patched, offset) < bisect_left(patched, stop) else ""
        decoded = architecture.decode(data, address, module.byte_order) if is_instruction else None
        yield Row(address, code + mark, str(decoded or ""))


def _line(span: Span | None, module: ObjectFile) -> str:
    if span is None:
        return "-"
    span = span.written
    return str(span.line) if span.source is module.source else f"{span.source.name}:{span.line}"


def _address(section: Section | None, offset: int) -> int:
    return offset + (section.address or 0 if section else 0)


def _value(symbol: Symbol, architecture: Architecture) -> str:
    return _hex(_address(symbol.section, symbol.value), architecture) if symbol.is_defined else "-"


def _hex(number: int, architecture: Architecture) -> str:
    return architecture.hex(number % (1 << architecture.word_bits)).rpartition("x")[2].upper()


def _aligned(table: Sequence[Sequence[str]]) -> str:
    widths = [max(len(row[column]) for row in table) for column in range(len(table[0]) - 1)]
    return _joined([printable("  ".join([*map(str.ljust, row, widths), row[-1]])) for row in table])


def _joined(lines: list[str]) -> str:
    return "".join(f"{line.rstrip()}\n" for line in lines)

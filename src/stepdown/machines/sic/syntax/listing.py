"""The assembler's work in the book's own layout: listing, tables, and the program after macro expansion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from stepdown.machines.sic.syntax.lines import Statement
from stepdown.machines.sic.syntax.section import Entry, Literal, Module
from stepdown.objects.model import ObjectFile, Symbol
from stepdown.objects.tables import Table, format_tables
from stepdown.source.render import printable

LINE_STEP = 5
CODE_PER_ROW = 8  # bytes

_WITHOUT_LOCATION = frozenset(("BASE", "NOBASE", "LTORG", "END", "EXTDEF", "EXTREF"))


def report(kind: str, modules: Sequence[ObjectFile]) -> str | None:
    ours = [each for each in modules if isinstance(each, Module)]
    return _REPORTS[kind](ours) if ours and kind in _REPORTS else None


def listing(modules: list[Module], *, has_code: bool = True) -> str:
    """Without its object code, this is the intermediate file that pass 1 hands to pass 2."""
    has_blocks = any(len(module.blocks) > 1 for module in modules)
    rows = [("Line", "Loc/Block" if has_blocks else "Loc", _columns("Label", "Op", "Operand"), "Object code")]
    number = 0
    for item, module, entry in _in_order(modules):
        number += LINE_STEP * isinstance(item, Statement)
        line = str(number) if isinstance(item, Statement) else ""
        if module is None or entry is None:
            rows.append((line, "", _text(item), ""))
            continue
        first, *more = _code(module, entry)
        rows.append((line, _location(module, entry, has_blocks), _text(item), first))
        rows += [("", "", "", each) for each in more if has_code]
    places, texts = (max(len(row[column]) for row in rows if row[3]) for column in (1, 2))
    lines = (f"{a:>5}  {b:{max(places, 5)}}  {c:{texts}}  {d * has_code}" for a, b, c, d in rows)
    return "".join(printable(each).rstrip() + "\n" for each in lines)


def expansion(modules: list[Module]) -> str:
    """The macro processor's output. It assembles to the same object program."""
    lines = [f". dialect: {modules[0].dialect}"]
    for each in modules[0].lines:
        lines.append(_text(each) if each.is_call else each.line.text)
        if each.is_call and each.label:
            lines.append(f"{each.label.name}:")
    return "".join(each.rstrip() + "\n" for each in lines).rstrip("\n") + "\n"


def tables(modules: list[Module]) -> str:
    """SYMTAB, LITTAB and the block table of each control section."""
    return format_tables(table for module in modules for table in _tables(module))


def _tables(module: Module) -> Iterator[Table]:
    numbers = {name: str(index) for index, name in enumerate(module.blocks)}
    blocks = {
        item.label.name: numbers[block]
        for item, block, _, _ in module.entries
        if isinstance(item, Statement) and item.label
    }
    symbols = sorted(module.symbols.values(), key=lambda each: each.name)
    rows = [(each.name, _value(module, each), *_kind(each, blocks)) for each in symbols]
    yield Table(f"SYMTAB of {module.name}", ("name", "value", "type", "block", "linkage"), rows)
    literals = [
        (each.item.text, "".join(_code(module, each)), str(each.size), _hex(_start(module) + each.offset))
        for each in module.entries
        if isinstance(each.item, Literal)
    ]
    yield Table(f"LITTAB of {module.name}", ("literal", "value", "length", "address"), literals)
    ends = [*list(module.blocks.values())[1:], module.sections[0].size]
    lengths = [
        (name or "(default)", numbers[name], _hex(_start(module) + first), _hex(end - first))
        for (name, first), end in zip(module.blocks.items(), ends, strict=True)
    ]
    yield Table(f"Blocks of {module.name}", ("name", "number", "address", "length"), lengths)


def _kind(symbol: Symbol, blocks: dict[str, str]) -> tuple[str, str, str]:
    if not symbol.is_defined:
        return "external", "", "EXTREF"
    linkage = "" if symbol.binding == "local" else "exported"
    return (
        ("relative", blocks.get(symbol.name, "0"), linkage) if symbol.section else ("absolute", "", linkage)
    )


def _in_order(modules: list[Module]) -> Iterator[tuple[Statement | Literal, Module | None, Entry | None]]:
    """Every line of the source, each followed by the literals that were pooled after it."""
    found: dict[Statement, list[tuple[Module, Entry]]] = {}
    for module in modules:
        latest: list[tuple[Module, Entry]] = []
        for entry in module.entries:
            if isinstance(entry.item, Statement):
                latest = found[entry.item] = []
            latest.append((module, entry))
    for line in modules[0].lines:
        if line in found and (line.word or not line.is_call):
            yield from ((entry.item, module, entry) for module, entry in found[line])
        elif line.line.text.strip():
            yield line, None, None


def _text(item: Statement | Literal) -> str:
    if isinstance(item, Literal):
        return _columns("*", item.text, "")
    if item.word or (item.label and not item.is_call):
        return _columns(item.label.name if item.label else "", item.word, item.operand)
    return ("." * item.is_call + item.line.text).strip().expandtabs()


def _columns(label: str, word: str, operand: str) -> str:
    """`+`, `#`, `@` and `=` hang to the left of their columns, as in the book."""
    word, operand = (each if each[:1] in "+#@=" else f" {each}" for each in (word, operand))
    return f"{label:8} {word:7} {operand}".rstrip()


def _location(module: Module, entry: Entry, has_blocks: bool) -> str:
    item, names = entry.item, list(module.blocks)
    address = _start(module) + entry.offset
    if isinstance(item, Statement) and item.mnemonic in _WITHOUT_LOCATION:
        return ""
    if isinstance(item, Statement) and item.mnemonic == "EQU" and item.label:
        symbol = module.symbols[item.label.name]
        if symbol.section is None:
            return _value(module, symbol)
        address = _start(module) + symbol.value
    within = address - module.blocks[entry.block] - _start(module) if entry.block else address
    return f"{_hex(within)} {names.index(entry.block)}" if has_blocks else _hex(address)


def _code(module: Module, entry: Entry) -> list[str]:
    is_space = isinstance(entry.item, Statement) and entry.item.mnemonic.startswith("RES")
    code = b"" if is_space else module.sections[0].data[entry.offset : entry.offset + entry.size]
    return [code[at : at + CODE_PER_ROW].hex().upper() for at in range(0, len(code), CODE_PER_ROW)] or [""]


def _start(module: Module) -> int:
    return module.sections[0].address or 0


def _value(module: Module, symbol: Symbol) -> str:
    return _hex(symbol.value + _start(module) * bool(symbol.section)) if symbol.is_defined else ""


def _hex(number: int) -> str:
    return f"{number & 0xFFFFFF:04X}"


_REPORTS: dict[str, Callable[[list[Module]], str]] = {
    "listing": listing,
    "intermediate": lambda modules: listing(modules, has_code=False),
    "symbols": tables,
    "expansion": expansion,
}

"""Constants: BYTE, WORD and FLOT, and the literals that are pooled at LTORG."""

from __future__ import annotations

import re

from stepdown.assembler.assembly import Site
from stepdown.assembler.expressions import Expression
from stepdown.assembler.tokens import Cursor
from stepdown.machines.sic import floats, traits
from stepdown.machines.sic.syntax import operands
from stepdown.machines.sic.syntax.lines import Statement
from stepdown.machines.sic.syntax.section import ControlSection, Literal
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.text import Span

SIZES = {"BYTE": 1, "WORD": 3, "FLOT": 6}

_LITERAL_KIND = r"=\s*(?:(BYTE|WORD|FLOT|[BW])\s*(?=[-\d]|[CXF]['\"]))?"
_KINDS = {"B": "BYTE", "W": "WORD"}


def define(section: ControlSection, statement: Statement) -> None:
    """BYTE, WORD or FLOT, with one item or several."""
    kind, cursor = statement.mnemonic, operands.tokens_of(statement)
    items = [_item(section, cursor, kind)]
    while cursor.accept(","):
        items.append(_item(section, cursor, kind))
    operands.expect_end(cursor)
    if len(items) > 1 and section.dialect.drops_tails:
        section.differs_from_peer("every item is stored, where SicTools keeps only the first", statement.span)
    for item in items:
        place(section, item, SIZES[kind], statement.span)


def literal(section: ControlSection, statement: Statement) -> tuple[Literal, Cursor]:
    """The pool's entry for the operand, and what follows the literal."""
    prefix = re.match(_LITERAL_KIND, statement.operand)
    assert prefix
    cursor = operands.tokens_of(statement, prefix.end())
    first = cursor.peek()
    if prefix[1]:
        kind = _KINDS.get(prefix[1], prefix[1])
    else:
        kind = {"F": "FLOT", "C": "BYTE", "X": "BYTE"}.get(operands.letter_of(first), "WORD")
    value = _item(section, cursor, kind)
    if kind == "BYTE" and not isinstance(value, bytes):
        value = _fitted(section.number(value), 1, value.span)
    elif kind == "BYTE" and isinstance(value, bytes) and not prefix[1] and len(value) % 3:
        pads = section.dialect.pads_to_words
        section.context.differences[f"literals are {'padded to words' if pads else 'not padded'}"] = None
        value += bytes(-len(value) % 3 * pads)
    text = re.sub(r",\s*[Xx]$", "", statement.operand).rstrip()
    entry = Literal(text, statement.operand_span, value)
    return section.pool.setdefault(value if isinstance(value, bytes) else entry, entry), cursor


def place(section: ControlSection, item: bytes | Expression, size: int, span: Span) -> None:
    if isinstance(item, bytes):
        section.emit(item, span)
        return

    def encode(site: Site) -> bytes:
        value = section.checked(section.value(item), item.span)
        if size == 1 and value.terms:
            raise Mistake(
                error("out-of-range", "an address does not fit in a byte", item.span, help="use WORD")
            )
        section.modify(site, 0, 6, value, item.span)
        return _fitted(section.numeric(value), size, item.span)

    section.defer(size, span, "data", encode)


def _item(section: ControlSection, cursor: Cursor, kind: str) -> bytes | Expression:
    token = cursor.peek()
    letter = operands.letter_of(token)
    if letter == "F" or (kind == "FLOT" and not letter):
        return _float(section, cursor)
    if letter and cursor.peek(1).text in ("", ","):
        return _padded(section, operands.constant(cursor.take()), SIZES[kind], token.span)
    first = cursor.position
    value = operands.expression(cursor, section.here)
    if any(each.kind == "name" or each.text == "*" for each in cursor.tokens[first : cursor.position]):
        return value
    return _fitted(section.number(value), SIZES[kind], value.span)


def _padded(section: ControlSection, data: bytes, size: int, span: Span) -> bytes:
    padding = bytes(-len(data) % size)
    if not padding:
        return data
    if not section.dialect.pads_to_words:
        section.context.differences["a short constant goes at the right of its WORD"] = None
        return padding + data
    message = f"as in SicTools, this is padded on the right, which makes it {(data + padding).hex().upper()}"
    section.report.add(warning("padded-constant", message, span, help="write all its digits, or use BYTE"))
    return data + padding


def _float(section: ControlSection, cursor: Cursor) -> bytes:
    is_book = section.context.has_book_floats
    number, span = operands.real(cursor)
    bits = floats.encode(number, book=is_book)
    if bits is None:
        raise Mistake(error("out-of-range", "this is too large for a 48-bit float", span))
    section.module.traits |= {traits.BOOK_FLOATS if is_book else traits.IEEE_FLOATS}
    return bits.to_bytes(6)


def _fitted(number: int, size: int, span: Span) -> bytes:
    lowest, highest = -1 << 8 * size - 1, (1 << 8 * size) - 1
    if not lowest <= number <= highest:
        message = f"{number} does not fit in a {'byte' if size == 1 else 'word'}"
        raise Mistake(error("out-of-range", message, span, f"the range is {lowest} to {highest}"))
    return (number & highest).to_bytes(size)

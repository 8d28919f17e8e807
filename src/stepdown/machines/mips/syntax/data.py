"""Directives that put bytes in a section, or leave room in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from stepdown.assembler.assembly import MAX_MODULE_BYTES, Site
from stepdown.assembler.expressions import Expression, Known, Sum
from stepdown.assembler.tokens import Cursor, Token
from stepdown.machines.mips import relocations
from stepdown.machines.mips.syntax.literals import float_bits, real
from stepdown.machines.mips.syntax.scanner import Statement, is_sign, span_of
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.objects.model import RelocationType
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.text import Span

MAX_ALIGNMENT_BITS = 16
MAX_RELOCATIONS = 1_000_000

Directive = Callable[[Unit, Cursor], None]
Item = tuple[Expression, int]  # a value, and how many times it is repeated

_RELOCATIONS = {2: relocations.HALF, 4: relocations.WORD}
_NAMED_REALS = ("inf", "infinity", "nan")


def integers(
    size: int, aligns: bool, unit: Unit, cursor: Cursor, relocation: RelocationType | None = None
) -> None:
    span = span_of(cursor.tokens)
    if (data := _plain_numbers(unit, cursor, size)) is not None:
        unit.align_with_labels(size if aligns and unit.aligns_data else 1, span)
        _begin_data(unit, span, is_word=size == 4)
        unit.emit(data, span)
        return
    items = list(_items(unit, cursor, unit.grammar.parse))
    _store(unit, items, size, size if aligns else 1, span, relocation or _RELOCATIONS.get(size))


def _plain_numbers(unit: Unit, cursor: Cursor, size: int) -> bytes | None:
    """Long tables are mostly lines of numbers that fit, and those need no expressions and no pass 2."""
    tokens = [token for token in cursor.tokens[cursor.position :] if token.text != ","]
    if not tokens or any(
        token.kind != "number" or (token.text[-1] in "bf" and "x" not in token.text) for token in tokens
    ):
        return None
    numbers = [unit.literals.integer(token) for token in tokens]
    if max(numbers) >> 8 * size:
        return None
    cursor.position = len(cursor.tokens)
    return b"".join([number.to_bytes(size, unit.module.byte_order) for number in numbers])


def reals(size: int, unit: Unit, cursor: Cursor) -> None:
    def read(cursor: Cursor) -> Expression:
        first, is_signed = cursor.position, cursor.peek().text in ("+", "-")
        token = cursor.peek(is_signed)
        number = float(token.text) if token.text.lower() in _NAMED_REALS else real(token)
        if number is None:
            number = float(unit.number_now(cursor))
        else:
            number = -number if cursor.peek().text == "-" else number
            cursor.position += 1 + is_signed
        span = span_of(cursor.tokens, first, cursor.position - 1)
        return Known(Sum(float_bits(number, size, span)), span)

    _store(unit, list(_items(unit, cursor, read)), size, size, span_of(cursor.tokens), None)


def _items(unit: Unit, cursor: Cursor, read: Callable[[Cursor], Expression]) -> Iterator[Item]:
    """items = (","* value (":" count)?)*"""
    if not unit.dialect.needs_commas and any(token.kind == "other" for token in cursor.tokens):
        cursor.tokens = _with_commas(unit, cursor.tokens)
    while not cursor.at_end:
        if cursor.accept(","):
            continue
        value, count = read(cursor), 1
        if cursor.accept(":"):
            where, count = cursor.peek().span, unit.number_now(cursor)
            if count < 0:
                raise Mistake(error("out-of-range", f"a value cannot be repeated {count} times", where))
        yield value, count


def _with_commas(unit: Unit, tokens: Statement) -> Statement:
    """Put a comma before each sign that begins a number. MARS, having no arithmetic, reads `1-2` so too."""
    result = tokens[:1]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:] + tokens[-1:], strict=False):
        if token.text in ("+", "-") and after.kind == "number" and before.kind not in ("mark", "other"):
            touches = before.span.end == token.span.start and token.span.end == after.span.start
            is_typo = touches and before.kind == "number" and unit.dialect.signs_split_numbers
            if is_typo:
                message = f"`{before.text}{token.text}{after.text}` is two numbers"
                unit.literals.remark("missing-comma", message, token.span, "put a comma between them")
            if is_typo or is_sign(before, token, after):
                result.append(Token("mark", ",", token.span))
        result.append(token)
    return result


def _store(
    unit: Unit, items: list[Item], size: int, align: int, span: Span, kind: RelocationType | None
) -> None:
    def encode(site: Site) -> bytes:
        data = bytearray()
        for expression, count in items:
            try:
                value = unit.value(expression)
                for repeat in range(count if value.terms else 0):
                    _relocate(site, kind, value, expression.span, len(data) + repeat * size)
                number = 0 if value.terms else _truncated(unit, value.number, size, expression.span)
            except Mistake as mistake:
                unit.report.add(mistake.diagnostic)
                number = 0
            data += number.to_bytes(size, unit.module.byte_order) * count
        return bytes(data)

    if unit.aligns_data:
        unit.align_with_labels(align, span)
    if items:
        _begin_data(unit, span, is_word=size == 4)
        unit.defer(size * sum(count for _, count in items), span, "data", encode)


def _relocate(site: Site, kind: RelocationType | None, value: Sum, span: Span, offset: int) -> None:
    if kind is None:
        raise Mistake(error("not-a-number", "an address takes 4 bytes", span, help="store it with `.word`"))
    if len(site.section.relocations) >= MAX_RELOCATIONS:
        raise Mistake(error("too-large", f"a section may hold {MAX_RELOCATIONS:,} addresses", span))
    site.relocate(kind, value, span, offset)


def _truncated(unit: Unit, number: int, size: int, span: Span) -> int:
    limit = 1 << 8 * size
    if not -limit // 2 <= number < limit:
        message = f"{number} does not fit in {8 * size} bits, so only {number % limit} is kept"
        help = f"the range is {-limit // 2} to {limit - 1}"
        unit.report.add(warning("truncated", message, span, help=help))
    return number % limit


def _begin_data(unit: Unit, span: Span, is_word: bool = False) -> None:
    unit.loose_labels.clear()
    if unit.section.kind == "zeros":
        unit.section.kind = "data"
    if unit.section.kind == "code" and not is_word and not unit.dialect.has_elf_sections:
        help = "put `.data` before it, and `.text` before the next instruction"
        unit.report.add(warning("data-in-text", "this data is among the instructions", span, help=help))


def strings(end: bytes, unit: Unit, cursor: Cursor) -> None:
    data = bytearray()
    while not cursor.at_end:
        if cursor.accept(","):
            continue
        if cursor.peek().kind != "string":
            from stepdown.machines.mips.syntax.advice import not_a_string

            raise Mistake(not_a_string(cursor))
        data += unit.literals.string(cursor.take()) + end
    if data:
        span = span_of(cursor.tokens)
        unit.string_labels.update(each.name for each in unit.loose_labels)
        _begin_data(unit, span)
        unit.emit(bytes(data), span)


def variable_length(is_signed: bool, unit: Unit, cursor: Cursor) -> None:
    """LEB128: seven bits to a byte, low bits first, with the top bit set on all but the last."""
    data = bytearray()
    while not cursor.at_end:
        number = unit.number_now(cursor) if is_signed else unit.number_now(cursor) % (1 << 64)
        while not (-64 <= number < 64 if is_signed else number < 128):
            data.append(number & 0x7F | 0x80)
            number >>= 7
        data.append(number & 0x7F)
        cursor.accept(",")
    unit.loose_labels.clear()
    unit.emit(bytes(data), span_of(cursor.tokens))


def _numbers(unit: Unit, cursor: Cursor, *defaults: int) -> list[int]:
    """A number, and after commas as many more as there are defaults."""
    numbers = [unit.number_now(cursor), *defaults]
    for index in range(1, len(numbers)):
        if cursor.accept(",") and not cursor.at_end and cursor.peek().text != ",":
            numbers[index] = unit.number_now(cursor)
    return numbers


def space(unit: Unit, cursor: Cursor) -> None:
    size, byte = _numbers(unit, cursor, 0)
    _fill(unit, size, 1, byte, span_of(cursor.tokens))


def fill(unit: Unit, cursor: Cursor) -> None:
    count, size, value = _numbers(unit, cursor, 1, 0)
    _fill(unit, count, min(max(size, 0), 8), value, span_of(cursor.tokens))


def _fill(unit: Unit, count: int, size: int, value: int, span: Span) -> None:
    if value and size and count > 0:
        _store(unit, [(Known(Sum(value), span), count)], size, 1, span, None)
    else:
        unit.reserve(count * size, span)
        if unit.section.kind == "code" and count:
            _begin_data(unit, span)
        unit.loose_labels.clear()


def align(is_power: bool, unit: Unit, cursor: Cursor) -> None:
    span, (amount, byte, most) = span_of(cursor.tokens), _numbers(unit, cursor, 0, 0)
    if is_power and not 0 <= amount <= MAX_ALIGNMENT_BITS:
        message = f"`.align n` aligns to 2 to the power n, and n must be 0 to {MAX_ALIGNMENT_BITS}"
        raise Mistake(error("out-of-range", message, span, help="`.align 2` aligns to a word"))
    multiple = 1 << amount if is_power else amount or 1
    if multiple & (multiple - 1) or not 0 < multiple <= 1 << MAX_ALIGNMENT_BITS:
        message = f"an alignment is a power of 2, up to {1 << MAX_ALIGNMENT_BITS}"
        raise Mistake(error("out-of-range", message, span))
    unit.aligns_data = bool(amount) and (unit.aligns_data or unit.dialect.has_elf_sections)
    padding = -unit.here.number % multiple
    if not most or padding <= most:
        if byte and padding:
            unit.emit(bytes([byte & 0xFF]) * padding, span)
        unit.align_with_labels(multiple, span)


def origin(unit: Unit, cursor: Cursor) -> None:
    """To GNU as, an offset in the section. One too large for that is an address, as in QtMips."""
    span, (offset, byte) = span_of(cursor.tokens), _numbers(unit, cursor, 0)
    section, here = unit.section, unit.here.number
    if MAX_MODULE_BYTES <= offset <= 0xFFFF_FFFF:
        unit.enter(unit.new_section(section.name, section.kind, offset))
    elif offset < here:
        raise Mistake(error("out-of-range", f"`.org` cannot move back from {here:#x}", span))
    else:
        _fill(unit, offset - here, 1, byte, span)


# MARS lets the values of these go on over the following lines.
LISTS: dict[str, Directive] = {
    ".byte": partial(integers, 1, False),
    **dict.fromkeys((".half", ".short", ".hword"), partial(integers, 2, True)),
    **dict.fromkeys((".word", ".long", ".int"), partial(integers, 4, True)),
    **dict.fromkeys((".dword", ".quad"), partial(integers, 8, True)),
    **{f".{size}byte": partial(integers, size, False) for size in (2, 4, 8)},
    **dict.fromkeys((".float", ".single"), partial(reals, 4)),
    ".double": partial(reals, 8),
    ".ascii": partial(strings, b""),
    **dict.fromkeys((".asciiz", ".asciz", ".string"), partial(strings, b"\0")),
}
DATA: dict[str, Directive] = {
    **LISTS,
    **dict.fromkeys((".space", ".skip", ".zero"), space),
    **dict.fromkeys((".align", ".p2align"), partial(align, True)),
    ".balign": partial(align, False),
    ".fill": fill,
    ".org": origin,
    ".uleb128": partial(variable_length, False),
    ".sleb128": partial(variable_length, True),
}

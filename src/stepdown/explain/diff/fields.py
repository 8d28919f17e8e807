"""Why one instruction or constant came out wrong.

Each likely cause is a test: it is named only if making that mistake gives exactly what was found.
"""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.explain.diff.case import Case, difference, units
from stepdown.explain.items import Item
from stepdown.isa.operands import Bank, Field, Immediate, Relative
from stepdown.isa.table import Decoded
from stepdown.linker.map import target_text
from stepdown.machines.guide import Part, Slip
from stepdown.source.diagnostics import Diagnostic, Mistake, note
from stepdown.source.text import Span

MAX_WIDTH_IN_BINARY = 6
MAX_EQUIVALENTS_NOTED = 3
MAX_SIZE_SUSPECTS = 3


def check_item(case: Case, item: Item, found: bytes, span: Span | None) -> None:
    """`found` is as long as the item, and in the machine's byte order."""
    if found == item.data:
        return
    decoded = case.reference.decode(item)
    if decoded is None or decoded.size != item.size:
        raise Mistake(_wrong_data(case, item, found, span))
    word = int.from_bytes(found, case.reference.image.byte_order)
    part = next(each for each in case.guide.parts(decoded) if each.of(word) != each.of(decoded.word))
    slip = Slip(decoded, word, part, item.choice)
    if not case.guide.is_equivalent(slip):
        raise Mistake(_wrong_instruction(case, item, slip, found, span))
    if len(case.notes) < MAX_EQUIVALENTS_NOTED:
        ours, theirs = (case.reference.hex(each) for each in (item.data, found))
        message = f"line {item.span.line}: {theirs} is not the usual encoding, {ours}, but it does the same"
        case.notes.append(note("equivalent", message))


def _wrong_instruction(case: Case, item: Item, slip: Slip, found: bytes, span: Span | None) -> Diagnostic:
    expected, word, part, choice = slip
    reference, digits = case.reference, expected.instruction.width // 4
    theirs = case.architecture.decode(found, item.address, reference.image.byte_order)
    cause = (
        _byte_order(item.data, found)
        or _relocation(case, item, found)
        or _swapped_registers(expected, word)
        or case.guide.likely_cause(slip)
        or _field_cause(case, slip)
        or _opcode_cause(slip, theirs)
    )
    shown = (_bits(part, each) for each in (expected.word, word))
    return difference(
        "wrong-field", part.name or "fixed bits", next(shown), next(shown), cause, item.span, span
    ).noting(
        f"expected {expected.word:0{digits}X}  {expected}",
        f"found    {word:0{digits}X}  {theirs or '(no instruction)'}",
        *(
            reason
            for reason in (case.guide.reasons(choice) if choice is not None else ())
            if reason not in cause
        ),
    )


def _bits(part: Part, word: int) -> str:
    number = part.of(word)
    return (
        f"{number:0{part.width}b}"
        if part.width <= MAX_WIDTH_IN_BINARY
        else f"{number:0{-(-part.width // 4)}X}"
    )


def _byte_order(expected: bytes, found: bytes) -> str:
    return "the bytes are in reverse order" * (found == expected[::-1])


def _relocation(case: Case, item: Item, found: bytes) -> str:
    """For a loader's output. It is the linker's own record that says what was to be added."""
    reference, start = case.reference, item.offset * case.architecture.unit_bytes
    assembled = bytes(item.placed.section.data[start : start + len(found)])
    patches = [
        each
        for each in reference.image.patches
        if 0 <= each.place - item.placed.address - item.offset < item.size
    ]
    if assembled == item.data or not patches:
        return ""
    terms = " and ".join(
        f"{target_text(each.relocation)} ({case.architecture.hex(each.target)})" for each in patches
    )
    return (
        f"it was not relocated by {terms}"
        if found == assembled
        else f"this is relocated by {terms}" * (item.content != "instruction")
    )


def _swapped_registers(expected: Decoded, word: int) -> str:
    fields = [field for _, field, kind in expected.instruction.parts if isinstance(kind, Bank)]
    ours, theirs = ([field.extract(each) for field in fields] for each in (expected.word, word))
    if (expected.word ^ word) & ~sum(field.mask for field in fields) or sorted(ours) != sorted(theirs):
        return ""
    order = ", ".join(field.name for field in reversed(fields))
    return f"the registers are in the wrong fields: from the left, the word holds {order}"


def _field_cause(case: Case, slip: Slip) -> str:
    expected, word, part, _ = slip
    for _, field, kind in expected.instruction.parts:
        if part.of(field.mask & (expected.word ^ word)):
            right, wrong = field.extract(expected.word), field.extract(word)
            if isinstance(kind, Relative):
                return _distance_cause(case, expected, field, kind, wrong)
            if isinstance(kind, Immediate):
                return _number_cause(right, wrong, field.width)
            if isinstance(kind, Bank) and kind.allows(wrong):
                return f"{kind.show(right, 0)} is register {right}, and {wrong} is {kind.show(wrong, 0)}"
    return ""


def _distance_cause(case: Case, expected: Decoded, field: Field, kind: Relative, wrong: int) -> str:
    right, end = field.extract(expected.word), expected.address + expected.size
    target, reached = kind.target(right, end), kind.target(wrong, end)
    guesses = {
        right + expected.size // kind.scale: "PC-relative counts from the next instruction",
        right * kind.scale: f"the offset counts instructions, not bytes: divide by {kind.scale}",
        -right: "the distance is the target less PC, in two's complement if that is negative",
        target: "that is the target's address, but the field holds its distance from the next instruction",
        target // kind.scale: "that is the target's address, but the field holds its distance from PC",
        right - (right < 0): "a negative distance is in two's complement: flip the bits and add 1",
        0: "the field was never filled in: is the label missing from the symbol table?",
    }
    show = case.architecture.hex
    missed = f"that leads to {show(reached)}, not {show(target)}: check the label in your symbol table"
    return next((why for guess, why in guesses.items() if field.insert(guess) == field.insert(wrong)), missed)


def _number_cause(right: int, wrong: int, width: int) -> str:
    sign = 1 << width - 1
    guesses = [
        (int(str(right), 16), f"{right} is decimal, but it was read as hexadecimal"),
        (
            int(digits) if (digits := f"{right:x}").isdigit() else right,
            "a hexadecimal number was read as decimal",
        ),
        (-right, "the sign is wrong: a negative number is in two's complement"),
        (
            sign | -right if right < 0 else right,
            "a negative number is in two's complement, not sign and size",
        ),
        (0, "the field was never filled in"),
    ]
    return next((why for guess, why in guesses if (guess - wrong) % (2 * sign) == 0), "")


def _opcode_cause(slip: Slip, theirs: Decoded | None) -> str:
    ours = slip.expected.instruction.mnemonic
    if theirs and theirs.instruction.mnemonic != ours:
        return f"that makes it `{theirs.instruction.mnemonic}`, not `{ours}`"
    return f"check `{ours}` in your table of opcodes" * (slip.part.name == "opcode")


def _wrong_data(case: Case, item: Item, found: bytes, span: Span | None) -> Diagnostic:
    """The first wrong word of a long constant, or all of a short one."""
    reference, size = case.reference, case.architecture.word_bits // 8
    first = next(index for index, pair in enumerate(zip(item.data, found, strict=True)) if len(set(pair)) > 1)
    start = first - first % size
    ours, theirs = item.data[start : start + size], found[start : start + size]
    order, width = reference.image.byte_order, 8 * len(ours)
    cause = (
        _byte_order(ours, theirs)
        or _relocation(case, item, found)
        or case.guide.data_cause(item.span.text, ours, theirs)
        or _number_cause(int.from_bytes(ours, order, signed=True), int.from_bytes(theirs, order), width)
    )
    where = case.architecture.hex(item.address + start // case.architecture.unit_bytes)
    return difference(
        "wrong-data", f"at {where},", reference.hex(ours), reference.hex(theirs), cause, item.span, span
    )


def wrong_address(
    case: Case,
    what: str,
    line: Span | None,
    expected: int,
    found: int,
    before: Sequence[Item],
    span: Span | None,
) -> Mistake:
    """`before` holds the items since the last address that was right, one of which has the wrong size."""
    show, gap = case.architecture.hex, found - expected
    suspects = _suspects(case, before, gap)
    if not before:
        cause = _number_cause(expected, found, 32) if found else ""
        cause = cause or "the location counter starts in the wrong place"
    else:
        owner = f"line {suspects[0].span.line}" if len(suspects) == 1 else "a line before it"
        cause = f"{owner} was given {units(case, abs(gap))} too {'much' if gap > 0 else 'little'} room"
    diagnostic = difference("wrong-address", what, show(expected), show(found), cause, line, span)
    for each in suspects:
        diagnostic = diagnostic.also(each.span, f"this takes {units(case, _size(each, before))}")
    rules = dict.fromkeys(case.guide.size_rule(each.span.text) for each in suspects)
    help = "\n".join(filter(None, rules)) if before else "if your course reads it so, see --dialect"
    return Mistake(diagnostic._replace(help=help))


def _size(item: Item, among: Sequence[Item]) -> int:
    return sum(each.size for each in among if each.span == item.span)


def _suspects(case: Case, before: Sequence[Item], gap: int) -> list[Item]:
    """Those whose size would be off by `gap` after a usual slip; else those that are easy to get wrong."""
    statements, word = list({each.span: each for each in before}.values()), case.architecture.word_units

    def explains_gap(item: Item) -> bool:
        size = _size(item, before)
        slips = (size // word, size * word, int(str(size), 16), word * int(str(size // word), 16))
        return item.content != "instruction" and size + gap in slips

    for test in (explains_gap, lambda item: bool(case.guide.size_rule(item.span.text))):
        if found := list(filter(test, statements)):
            return found[-MAX_SIZE_SUSPECTS:]
    return statements[-MAX_SIZE_SUSPECTS:]

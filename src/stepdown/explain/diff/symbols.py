"""Compare a symbol table, in any layout that has each name on the same line as its value.

The value is in whichever column, counted from the name, agrees with the truth most often.
"""

from __future__ import annotations

from collections.abc import Callable

from stepdown.explain.diff.case import Case, Token, counted, difference, tokens_in
from stepdown.explain.diff.fields import wrong_address
from stepdown.objects.image import Located
from stepdown.source.diagnostics import Mistake
from stepdown.tuples import NamedTuple

COLUMNS = (1, -1, 2, -2, 3, -3, 4)
SAMPLE = 300  # rows that vote

View = Callable[[Located], int]


class Mention(NamedTuple):
    """A name in the file, the numbers on its line, and the symbols that it may stand for."""

    name: Token
    numbers: dict[int, Token]
    symbols: list[Located]

    def value(self, column: int, radix: int) -> int | None:
        return self.numbers[column].number(radix) if column in self.numbers else None


def own_symbols(case: Case) -> list[Located]:
    return [each for each in case.reference.image.symbols() if not each.module.is_member and each.symbol.span]


def mentions(case: Case) -> list[Mention]:
    by_name: dict[str, list[Located]] = {}
    for each in own_symbols(case):
        for name in {each.symbol.name.upper(), each.symbol.name.upper()[: case.guide.name_length]}:
            by_name.setdefault(name, []).append(each)
    found = []
    for line in case.lines():
        tokens = tokens_in(line)
        named = [index for index, token in enumerate(tokens) if token.text.upper() in by_name]
        is_list = len(named) > 2  # many pairs on one line; else a later name is a type or a section
        for index in named if is_list else named[:1]:
            near = {each: tokens[index + each] for each in COLUMNS if 0 <= index + each < len(tokens)}
            numbers = {column: token for column, token in near.items() if token.number() is not None}
            symbols = by_name[tokens[index].text.upper()]
            exact = [each for each in symbols if each.symbol.name == tokens[index].text]
            found += [Mention(tokens[index], numbers, exact or symbols)] * bool(numbers)
    return found


def check(case: Case) -> str:
    found, mask = mentions(case), (1 << case.architecture.word_bits) - 1
    if not found and own_symbols(case):
        raise case.unreadable("any of the source's symbols, each with its value,")

    def in_block(each: Located) -> int:
        address = _assembled(each)
        return case.guide.block_address(each.module, address) if each.symbol.section else address

    def matches(mention: Mention, column: int, radix: int, view: View) -> list[Located]:
        value = mention.value(column, radix)
        return [each for each in mention.symbols if value is not None and not (view(each) - value) & mask]

    def agreement(choice: tuple[int, int, View]) -> tuple[int, int]:
        sample = found[:SAMPLE]
        return sum(bool(matches(each, *choice)) for each in sample), sum(
            choice[0] in each.numbers for each in sample
        )

    views: list[View] = [_assembled, in_block, lambda each: each.address]
    choices = ((column, radix, view) for radix in (16, 10) for column in COLUMNS for view in views)
    column, radix, view = max(choices, key=agreement)
    right = {each.symbol for mention in found for each in matches(mention, column, radix, view)}
    listed = {
        each.symbol: mention
        for mention in reversed(found)
        for each in mention.symbols
        if column in mention.numbers
    }
    wanted = [each for each in own_symbols(case) if each.symbol.name != each.module.name]
    if all(symbol.binding != "local" for symbol in listed):  # a loader's table holds only the exported ones
        wanted = [each for each in wanted if each.symbol.binding != "local"] or wanted
    previous = None
    for each in sorted(wanted, key=lambda each: (not each.symbol.is_label, each.address)):
        symbol, mention = each.symbol, listed.get(each.symbol)
        if symbol in right:
            previous = each if symbol.is_label else previous
        elif mention and not matches(mention, column, radix, view):
            raise _wrong(
                case, each, previous, view(each), mention.value(column, radix) or 0, mention.numbers[column]
            )
        elif symbol.is_label or case.guide.has_records:
            case.incomplete(f"`{symbol.name}` is not in {case.name}", symbol.span, "it is defined here")
    return counted(len(right), "symbol")


def _assembled(each: Located) -> int:
    section = each.symbol.section
    return each.symbol.value + (section.address or 0 if section else 0)


def _wrong(
    case: Case, wrong: Located, previous: Located | None, expected: int, found: int, token: Token
) -> Mistake:
    symbol, show, section = wrong.symbol, case.architecture.hex, wrong.symbol.section
    if not symbol.is_label:
        cause = "its value is that of its operand, not of the location counter"
        shown = show(expected % (1 << case.architecture.word_bits)), show(found)
        return Mistake(difference("wrong-symbol", f"{symbol.name} =", *shown, cause, symbol.span, token.span))
    items = [each for each in case.reference.all_items(is_loaded=True) if each.placed.section is section]
    own = next((each for each in items if each.address == wrong.address), None)
    if previous is None and own and found - expected == own.size:
        cause = "a label takes the location counter's value from before its own line is counted"
        shown = show(expected), show(found)
        return Mistake(difference("wrong-symbol", f"{symbol.name} =", *shown, cause, symbol.span, token.span))
    before = [each for each in items if (previous.address if previous else 0) <= each.address < wrong.address]
    return wrong_address(case, f"{symbol.name} =", symbol.span, expected, found, before, token.span)

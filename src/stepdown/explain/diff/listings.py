"""Compare a listing, or pass 1's intermediate file, in whatever layout its author chose.

Rows are paired with statements by their mnemonics. What is left of a row, once the source's own words
are taken out, is numbers. The column that agrees most often with the true addresses is taken to hold
the addresses, and likewise for the code.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice, pairwise, starmap
from operator import eq

from stepdown.explain.diff.case import (
    Case,
    Token,
    counted,
    difference,
    digits_in,
    is_binary,
    tokens_in,
    units,
)
from stepdown.explain.diff.fields import check_item, wrong_address
from stepdown.explain.items import Item
from stepdown.explain.vocabulary import vocabulary
from stepdown.isa.table import Instruction
from stepdown.source.diagnostics import Mistake
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

LOOKAHEAD = 500  # rows, such as comments and macro definitions, between one statement and the next
ADDRESS_COLUMNS = (0, 1, 2, 3)
CODE_COLUMNS = (0, 1, 2, -1, -2)  # among the numbers after the address
MAX_MISSING = 100  # statements that are looked for in vain
SAMPLE = 300  # rows that vote

Column = Callable[[Sequence[Token]], Token | None]


class _Entry(NamedTuple):
    """`keys` are the words by which its row is known. A pseudo-instruction's later rows need none."""

    assembled: Item
    loaded: Item
    keys: frozenset[str]
    is_later_part: bool
    is_optional: bool


class Row(NamedTuple):
    index_: int  # of its entry
    entry: _Entry
    numbers: list[Token]


class Listing:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._names: dict[Instruction, set[str]] = {}
        self.entries = list(self._entries())
        self.missing: list[_Entry] = []
        self.rows = list(self._paired()) if case.is_text else []
        listed = {row.entry.assembled.placed.section for row in self.rows}
        self.missing = [  # a section of data may be left out whole
            each
            for each in self.missing
            if (section := each.assembled.placed.section) in listed or section.kind == "code"
        ]

    def _entries(self) -> Iterator[_Entry]:
        reference, previous = self.case.reference, None
        known = vocabulary(reference.machine)
        pairs = zip(*(_whole(reference.all_items(is_loaded=each)) for each in (False, True)), strict=True)
        ranks = {
            id(source): rank for rank, source in enumerate(each.module.source for each in reference.sections)
        }

        def place(pair: tuple[Item, Item]) -> tuple[int, int]:
            """Sections interleave in the source, but a literal is listed where it lies."""
            span = pair[0].span.written
            return (0, 0) if self.case.guide.has_records else (ranks.get(id(span.source), 0), span.start)

        for assembled, loaded in sorted(pairs, key=place):
            words = [_plain(each.text) for each in tokens_in(assembled.span)] or [""]
            key = next((each for each in words[:2] if each in known), words[0])
            is_literal = assembled.content != "instruction" and not any(
                each.kind == "directive" for each in known.get(key, ())
            )
            keys = {key, *self._spellings(assembled)}
            yield _Entry(assembled, loaded, frozenset(keys), assembled.span == previous, is_literal)
            previous = assembled.span

    def _spellings(self, item: Item) -> set[str]:
        """A row may have the instruction's own name in place of the source's, as TRAP for HALT."""
        decoded = self.case.reference.decode(item)
        if decoded is None:
            return set()
        row = decoded.instruction
        if row not in self._names:
            names = map(_plain, (row.mnemonic, self.case.guide.parts(decoded)[0].meaning))
            self._names[row] = {name for name in names if name in vocabulary(self.case.reference.machine)}
        return self._names[row]

    def _paired(self) -> Iterator[Row]:
        comment = re.compile(rf"(?<!\S){re.escape(self.case.guide.comment)}")
        rows = []
        for line in self.case.lines():
            found = comment.search(line.text)
            tokens = tokens_in(Span(line.source, line.start, line.start + found.start()) if found else line)
            rows.append((tokens, {_plain(each.text) for each in tokens}))
        counts = [sum(bool(_digits(each)) for each in tokens) for tokens, _ in rows]
        usual = 1 + (2 * sum(count > 1 for count in counts) > sum(count > 0 for count in counts))

        def numbers_of(entry: _Entry, at: int) -> list[Token] | None:
            tokens, words = rows[at]
            if entry.keys.isdisjoint(words) and not (entry.is_later_part and counts[at] == len(tokens)):
                return None
            numbers = _numbers(tokens, entry)
            is_enough = len(numbers) >= (usual if entry.assembled.data else 1)
            return numbers if is_enough or (numbers and len(numbers[0].text) > 3) else None

        position = 0
        for index, entry in enumerate(self.entries):
            following = next(
                (each for each in self.entries[index + 1 : index + 9] if not each.is_optional), None
            )
            reach = LOOKAHEAD if len(self.missing) < MAX_MISSING else 1
            for at in range(position, min(position + reach, len(rows))):
                numbers = numbers_of(entry, at)
                if numbers or (following and not following.is_later_part and numbers_of(following, at)):
                    break
            else:
                numbers = None
            if numbers:
                position = at + 1
                yield Row(index, entry, numbers)
            elif not (entry.is_optional or entry.is_later_part):
                self.missing.append(entry)

    # Addresses

    @cached_property
    def _address_column(self) -> tuple[int, int, Callable[[_Entry], int]] | None:
        """Its position and radix, and how its author counts addresses."""
        case, sample = self.case, self.rows[:SAMPLE]
        codes = ((self._code(row.numbers[0]), case.reference.hex(row.entry.loaded.data)) for row in sample)
        if all(len(row.numbers) == 1 for row in sample) and 2 * sum(starmap(eq, codes)) > len(sample):
            return None  # it has the code alone
        views: list[Callable[[_Entry], int]] = [
            lambda entry: entry.assembled.address,
            lambda entry: case.guide.block_address(entry.assembled.placed.module, entry.assembled.address),
            lambda entry: entry.loaded.address,
        ]

        def agreement(choice: tuple[int, int, Callable[[_Entry], int]]) -> int:
            """Steps count too, so that the column is found even if it starts in the wrong place."""
            column, radix, view = choice
            gaps = [
                None if (found := _number(row, column, radix)) is None else found - view(row.entry)
                for row in sample
            ]
            return gaps.count(0) + 2 * sum(one == other is not None for one, other in pairwise(gaps))

        choices = [
            (column, radix, view) for radix in (16, 10) for column in ADDRESS_COLUMNS for view in views
        ]
        return max(choices, key=agreement)

    def _address_index(self, row: Row) -> int:
        """It comes sooner in a row that has no line number."""
        if self._address_column is None:
            return -1
        column, radix, view = self._address_column
        near = reversed(range(min(column + 1, len(row.numbers))))
        return next((each for each in near if _number(row, each, radix) == view(row.entry)), column)

    def check_addresses(self) -> int:
        """How many there were. A listing may have the code alone."""
        case, previous = self.case, 0
        if not self.rows:
            raise case.unreadable("the source's lines, each with its address or code,")
        if self._address_column:
            _, radix, view = self._address_column
            for row in self.rows:
                index = self._address_index(row)
                found = _number(row, index, radix)
                if found is not None and found != view(row.entry):
                    before = [each.assembled for each in self.entries[previous : row.index_]]
                    line, span = row.entry.assembled.span, row.numbers[index].span
                    raise wrong_address(case, "address", line, view(row.entry), found, before, span)
                previous = row.index_
        for entry in self.missing[:1]:
            span = entry.assembled.span
            case.incomplete(f"line {span.line}: {case.name} has no row for this line", span)
        return len(self.rows) if self._address_column else 0

    # Code

    @cached_property
    def with_code(self) -> list[Row]:
        """The rows that should have code, with only the numbers after their addresses."""
        rows = (row for row in self.rows if row.entry.assembled.data)
        return [row._replace(numbers=row.numbers[self._address_index(row) + 1 :]) for row in rows]

    def has_code(self) -> bool:
        return self.code_column() is not None

    def code_column(self) -> tuple[Column, bool] | None:
        """Where the code is, and whether it has been relocated."""
        columns: list[Column] = [*map(_single, CODE_COLUMNS), _rest(0), _rest(1)]
        sample = self.with_code[:SAMPLE]

        def agreement(choice: tuple[Column, bool]) -> int:
            column, is_loaded = choice
            score = 0
            for _, entry, numbers in sample:
                ours = self.case.reference.hex((entry.loaded if is_loaded else entry.assembled).data[:16])
                digits = self._code(column(numbers))
                score += 3 * (len(digits) > 1 and digits.zfill(len(ours)) == ours) + (
                    len(digits) == len(ours)
                )
            return score

        best = max(((column, is_loaded) for is_loaded in (False, True) for column in columns), key=agreement)
        return best if 2 * agreement(best) > len(sample) else None

    def _code(self, token: Token | None) -> str:
        digits, bits = _digits(token).upper() if token else "", self.case.architecture.word_bits
        return f"{int(digits, 2):0{bits // 4}X}" if is_binary(digits, bits) else digits

    def check_code(self, column: Column, *, is_loaded: bool) -> int:
        compared = 0
        for row in self.with_code:
            item, token = row.entry.loaded if is_loaded else row.entry.assembled, column(row.numbers)
            digits, is_long = self._code(token), item.size > self.case.architecture.word_units
            if item.content != "instruction" and is_long:
                compared += self._check_start(item, row)
            elif token and digits:
                self._check_whole(item, digits, token.span)
                compared += 1
            else:
                message = f"line {item.span.line}: {self.case.name} has no code for this line"
                self.case.incomplete(message, item.span)
        return compared

    def _check_whole(self, item: Item, digits: str, span: Span) -> None:
        case, ours, unit = self.case, self.case.reference.hex(item.data), self.case.architecture.unit_bytes
        size = -(-len(digits) // (2 * unit))
        if int(digits, 16) == int(ours, 16) and size <= item.size:
            return
        if item.content != "instruction" and unit == 1 and digits == item.data.hex().upper():
            return  # bytes in address order, as GNU as and we list data
        if size != item.size and (size > item.size or len(digits) % 2 == 0):
            cause = case.guide.size_rule(item.span.text) or f"this takes {units(case, item.size)}"
            raise Mistake(difference("wrong-size", "code", ours, digits, cause, item.span, span))
        is_number = item.content == "instruction" or item.size == case.architecture.word_units
        order = case.reference.image.byte_order if is_number else "big"
        check_item(case, item, int(digits, 16).to_bytes(len(item.data), order), span)

    def _check_start(self, item: Item, row: Row) -> bool:
        """Listings cut long constants short, each in its own way, so only what one shows is compared."""
        reference, word = self.case.reference, self.case.architecture.word_bits // 8
        starts = reference.hex(item.data[: 1 << 12]), reference.hex(item.data[:word])
        shown = [(digits, each.span) for each in row.numbers if len(digits := self._code(each)) >= 2 * word]
        if not shown or any(start.startswith(digits) for digits, _ in shown for start in starts):
            return bool(shown)
        digits, span = shown[-1]
        ours = starts[0][: len(digits)]
        raise Mistake(difference("wrong-data", "data", ours, digits, "", item.span, span))


def has_mnemonics(case: Case) -> bool:
    known = vocabulary(case.reference.machine)
    return any(
        _plain(each.text) in known for line in islice(case.lines(), LOOKAHEAD) for each in tokens_in(line)
    )


def check(case: Case) -> str:
    listing = Listing(case)
    addresses, code = listing.check_addresses(), listing.code_column()
    if code is None:
        raise case.unreadable("a column of object code")
    compared = listing.check_code(code[0], is_loaded=code[1])
    return (
        f"{counted(addresses, 'address', 'addresses')} and " * bool(addresses)
        + f"the code of {counted(compared, 'line')}"
    )


def check_intermediate(case: Case) -> str:
    if addresses := Listing(case).check_addresses():
        return counted(addresses, "address", "addresses")
    raise case.unreadable("a column of addresses")


def _whole(items: list[Item]) -> list[Item]:
    """With the constants of one statement joined."""
    joined: list[Item] = []
    for (_, content), group in groupby(items, lambda item: (item.span, item.content)):
        parts = list(group)
        size, data = sum(each.size for each in parts), b"".join(each.data for each in parts)
        joined += parts if content == "instruction" else [parts[0]._replace(size=size, data=data)]
    return joined


def _plain(word: str) -> str:
    return word.upper().lstrip("+#@")


def _digits(token: Token) -> str:
    return digits_in(token.text.removesuffix("*"))


def _numbers(tokens: list[Token], entry: _Entry) -> list[Token]:
    """A row's numbers, but for the mnemonic and those words next to it that the source has there too."""
    span = entry.assembled.span
    line = tokens_in(span.source.span_of_line(span.line))
    labels = {_plain(each.text) for each in line if each.span.start < span.start and not each.text.isdigit()}
    operands = Counter(_plain(each.text) for each in line if each.span.start > span.start)
    key = next((index for index, each in enumerate(tokens) if _plain(each.text) in entry.keys), len(tokens))
    own = tokens[: key - (key > 1 and _plain(tokens[key - 1].text) in labels)]
    for token in tokens[key + 1 :]:
        operands[_plain(token.text)] -= 1
        own += [token] * (operands[_plain(token.text)] < 0)
    return [each for each in own if _digits(each)]


def _number(row: Row, column: int, radix: int) -> int | None:
    return row.numbers[column].number(radix) if column < len(row.numbers) else None


def _single(column: int) -> Column:
    return lambda numbers: numbers[column] if -len(numbers) <= column < len(numbers) else None


def _rest(column: int) -> Column:
    """Code that is written a byte at a time."""

    def join(numbers: Sequence[Token]) -> Token | None:
        rest = numbers[column:]
        return (
            Token("".join(each.text for each in rest), rest[0].span.through(rest[-1].span)) if rest else None
        )

    return join

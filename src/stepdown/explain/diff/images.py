"""Compare a memory image: a dump with addresses, a list of words, Intel HEX, or plain bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from stepdown.explain.diff.case import Case, difference, digits_in, is_binary, tokens_in
from stepdown.explain.diff.contents import Contents, Run, check_contents, check_nothing_else, summary
from stepdown.explain.items import Item
from stepdown.source.diagnostics import Mistake, error, note
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_IMAGE_BYTES = 16 << 20
MAX_ADDRESS = 1 << 32
SAMPLE = 200  # items that are looked for

_COMMENT = r"(?:;|//|#|--(?!\s*(?:--|[0-9A-Fa-f]{2}\s|$))|\s\|(?=\S.*\|$)).*"
_UNKNOWN = re.compile(r"(?i)x{2,}|-{2,}|\.{2,}|\?{2,}|_{2,}")


class _Row(NamedTuple):
    words: list[str]
    span: Span


class Dump(NamedTuple):
    """Without addresses, its runs count from 0."""

    runs: list[Run]
    has_addresses: bool


def check(case: Case, *, needs_code: bool = False) -> str:
    """Against memory as the loader leaves it. Unless it `needs_code`, the data alone will do."""
    case.reference.loaded()
    dump, unit = read_dump(case), case.architecture.unit_bytes
    if dump.has_addresses and _counts_from_zero(case, dump):
        case.notes.append(
            note("equivalent", f"the addresses in {case.name} are taken to count from the program's start")
        )
        dump = dump._replace(has_addresses=False)
    if dump.has_addresses:
        contents = Contents(dump.runs, unit)
        shown = (each for each in _stretches(case) if any(contents.run_at(item.address) for item in each))
        items = [item for each in shown for item in each]
    else:
        items, contents = place(case, dump)
    if not any(each.content == "instruction" or not needs_code for each in items):
        first = case.architecture.hex(case.reference.image.entry)
        message = f"{case.name} shows none of the program's code, which starts at {first}"
        help = "if you loaded it elsewhere, say where with --load-address"
        raise Mistake(error("wrong-address", message, dump.runs[0].span, help=help))
    compared = check_contents(case, items, contents)
    if not dump.has_addresses:
        check_nothing_else(case, items, contents)
    return summary(compared)


def _counts_from_zero(case: Case, dump: Dump) -> bool:
    """As the contents of a memory chip do, which knows nothing of where it is wired in."""
    end = max(run.address + len(run.data) // case.architecture.unit_bytes for run in dump.runs)
    is_below = all(end <= placed.address for placed in case.reference.sections)
    return dump.runs[0].address == 0 and is_below and case.reference.settings.load_address is None


def _stretches(case: Case) -> list[list[Item]]:
    """The program's items in address order, cut where there is a gap between sections."""
    stretches: list[list[Item]] = []
    end = None
    for placed in sorted(case.reference.sections, key=lambda placed: placed.address):
        if end is None or placed.address > end + placed.section.align:
            stretches.append([])
        stretches[-1] += sorted(case.reference.items(placed, is_loaded=True), key=lambda item: item.address)
        end = placed.end
    return [items for items in stretches if items]


def place(case: Case, dump: Dump) -> tuple[list[Item], Contents]:
    """A file without addresses holds the stretch that it is most like, and maybe others after it."""
    unit, word = case.architecture.unit_bytes, case.architecture.word_units
    bare, stretches = Contents(dump.runs, unit), _stretches(case)
    if not stretches:
        raise Mistake(error("empty-program", "the source makes no code or data to compare with"))

    def matches(items: list[Item], offset: int) -> int:
        found = (
            bare.read(each.address - items[0].address + offset, min(each.size, word))
            for each in items[:SAMPLE]
        )
        return sum(
            bool(data) and item.data.startswith(data) for item, data in zip(items, found, strict=False)
        )

    def likeness(choice: tuple[list[Item], int]) -> tuple[int, bool]:
        items, skip = choice
        has_origin = _first_word(case, bare) == items[0].address != 0
        return matches(items, skip) + 2 * (has_origin == bool(skip)), items[0].content == "instruction"

    items, offset = max(((items, skip) for items in stretches for skip in (0, word)), key=likeness)
    if offset and (origin := _first_word(case, bare)) != items[0].address:
        shown = map(case.architecture.hex, (items[0].address, origin))
        raise Mistake(
            difference("wrong-address", "origin", next(shown), next(shown), "", None, dump.runs[0].span)
        )
    placed, runs = list[Item](), list[Run]()
    while True:
        stretches.remove(items)
        placed += items
        end = offset + -(-(items[-1].end - items[0].address) // word) * word
        following = next((each for each in stretches if 2 * matches(each, end) >= len(each[:SAMPLE])), None)
        runs += _moved(dump.runs, offset, end if following else MAX_ADDRESS, items[0].address, unit)
        if following is None:
            return placed, Contents(runs, unit)
        items, offset = following, end


def _moved(runs: list[Run], start: int, end: int, to: int, unit: int) -> Iterator[Run]:
    for address, data, span in runs:
        first = max(address, start)
        if part := data[(first - address) * unit : max(0, end - address) * unit]:
            yield Run(first - start + to, part, span)


def _first_word(case: Case, contents: Contents) -> int:
    return int.from_bytes(contents.read(0, case.architecture.word_units), case.reference.image.byte_order)


def read_dump(case: Case) -> Dump:
    if not case.is_text:
        _check_size(len(case.data), None)
        whole = len(case.data) - len(case.data) % case.architecture.unit_bytes
        dump = Dump([Run(0, case.data[:whole], None)], False)
    elif re.match(r"\s*:[0-9A-Fa-f]{10,}\s", case.source.text):
        dump = _intel_hex(case)
    else:
        dump = _listed(case)
    if not dump.runs:
        raise case.unreadable("any words or bytes")
    return dump


def _intel_hex(case: Case) -> Dump:
    """As MARS writes it: a word to a record, at offsets from zero."""
    runs = []
    for line in case.lines():
        record = re.fullmatch(
            r"(?i):[0-9a-f]{2}([0-9a-f]{4})00((?:[0-9a-f]{2})+)[0-9a-f]{2}", line.text.strip()
        )
        if record:
            runs.append(Run(int(record[1], 16), _cell(case, record[2]), line))
    return Dump(runs, False)


def _rows(case: Case) -> list[_Row]:
    """Lines that start with a number. Headings and comments fall away."""
    rows, bits = [], case.architecture.word_bits
    for line in case.lines():
        text = re.sub(_COMMENT, "", line.text)
        words = [each.text for each in tokens_in(Span(line.source, line.start, line.start + len(text)))]
        words = words[words[:1] in (["M"], ["Mem"], ["mem"], ["MEM"]) :]
        if words and digits_in(words[0].replace("_", "").lstrip("@-").rpartition("*")[2]):
            rows.append(_Row(words, line))
    joined = ["".join(row.words).replace("_", "") for row in rows]
    if 2 * sum(is_binary(each, bits) for each in joined) > len(rows):  # perhaps written field by field
        return [
            row._replace(words=[word]) if is_binary(word, bits) else row
            for row, word in zip(rows, joined, strict=True)
        ]
    if _are_decimal(case, joined) and all(len(row.words) == 1 for row in rows):
        return [_from_decimal(row, bits) for row in rows]
    return [row for row in rows if row.words[0][0] != "-"]


def _from_decimal(row: _Row, bits: int) -> _Row:
    number = int(row.words[0])
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise Mistake(error("out-of-range", f"{number} does not fit in a word of {bits} bits", row.span))
    return row._replace(words=[f"{number % (1 << bits):0{bits // 4}x}"])


def _are_decimal(case: Case, words: list[str]) -> bool:
    """Whether they are all digits, and some cannot be a word in hexadecimal."""
    most, architecture = case.architecture.word_bits // 4, case.architecture
    if len(architecture.instructions.widths) > 1 or not all(
        re.fullmatch(r"0|-?[1-9][0-9]{0,9}", each) for each in words
    ):
        return False
    return any(each[0] == "-" or len(each) > most for each in words)


def _listed(case: Case) -> Dump:
    rows = _rows(case)
    has_addresses = _starts_with_addresses(rows)
    if has_addresses:  # a heading of column numbers has no address of its own
        width = len(rows[-1].words[0])
        rows = [row for row in rows if len(row.words) > 1 and (len(row.words[0]) > 2 or width <= 2)]
    scale = case.architecture.word_units if not has_addresses or _counts_words(case, rows) else 1
    is_logisim = case.source.text.startswith("v2.0 raw")
    runs, address, total = list[tuple[int, bytearray, Span]](), 0, 0
    for words, span in rows:
        if has_addresses or words[0][0] == "@":
            address = scale * int(digits_in(words[0].removeprefix("@")) or "0", 16)
            words = words[1:]
        is_fresh = True
        for word in words:
            times, _, value = word.rpartition("*")
            digits = digits_in(value)
            if not (digits or _UNKNOWN.fullmatch(word)) or (has_addresses and len(word) != len(words[0])):
                break  # the column of characters
            is_word = is_logisim or (not has_addresses and len(words) == 1 and len(digits) > 2)
            data = _cell(case, digits or "0" * len(word), is_word=is_word)
            count = int(times) if times.isdecimal() and len(times) < 9 else 1
            total += count * len(data)
            _check_size(total, span)
            if digits and is_fresh:
                runs.append((address, bytearray(), span))
            if digits:
                runs[-1][1].extend(data * count)
            address, is_fresh = address + count * len(data) // case.architecture.unit_bytes, not digits
    return Dump([Run(start, bytes(cells), span) for start, cells, span in runs], has_addresses)


def _check_size(size: int, span: Span | None) -> None:
    if size > MAX_IMAGE_BYTES:
        raise Mistake(error("too-large", f"an image may hold {MAX_IMAGE_BYTES >> 20} MiB", span))


def _counts_words(case: Case, rows: Sequence[_Row]) -> bool:
    """Whether its addresses go up by one for each whole word, as a hardware tool's do."""
    bits = case.architecture.word_bits
    starts = [int(digits_in(row.words[0]) or "0", 16) for row in rows[:2]]
    if len(starts) < 2 or len(digits_in(rows[0].words[1])) not in (bits // 4, bits):
        return False
    return starts[1] - starts[0] == len(rows[0].words) - 1


def _starts_with_addresses(rows: Sequence[_Row]) -> bool:
    """Whether nearly every line starts with a number greater than the one before, and has more after it."""
    long = [row for row in rows if len(row.words) > 1 and digits_in(row.words[0])]
    long = [row for row in long if digits_in(row.words[1]) or _UNKNOWN.fullmatch(row.words[1])]
    if not long or 2 * len(long) < len(rows):
        return False
    first, second = long[-1].words[:2]
    if len(first) != len(second) or re.search(rf"{re.escape(first)}\s*[]:]", long[-1].span.text):
        return True
    starts = [int(digits_in(row.words[0]), 16) for row in long]
    steps = [after - before for before, after in pairwise(starts)]
    return bool(steps) and steps[0] > 0 and steps.count(steps[0]) > len(steps) * 0.75


def _cell(case: Case, digits: str, *, is_word: bool = False) -> bytes:
    """A number, in binary if it has a word's worth of bits. Longer ones are bytes in the order written."""
    architecture, word = case.architecture, case.architecture.word_bits // 8
    if is_binary(digits, architecture.word_bits):
        return int(digits, 2).to_bytes(word, case.reference.image.byte_order)
    size = -(-len(digits) // (2 * architecture.unit_bytes)) * architecture.unit_bytes
    if is_word and len(architecture.instructions.widths) == 1:
        size = max(size, word)
    return int(digits, 16).to_bytes(size, "big" if size > word else case.reference.image.byte_order)

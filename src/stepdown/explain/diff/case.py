"""One file under comparison, and how a difference is worded.

Each kind of file has a `check(case)`. It raises `Mistake` at the first difference, and otherwise says
how much it compared.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from stepdown.explain.items import Reference
from stepdown.source.diagnostics import Diagnostic, Mistake, error
from stepdown.source.files import decode_source
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple

MAX_LINES = 500_000
MAX_LINE_LENGTH = 10_000

_TOKEN = re.compile(r"""[^\s|,:;^()\[\]{}"'=]+""")
_NUMBER = re.compile(r"(?i)(?P<sign>-?)(?P<prefix>0?x|#)?(?P<late_sign>-?)(?P<digits>[0-9a-f]{1,512})h?")


class Token(NamedTuple):
    text: str
    span: Span

    def number(self, radix: int = 16) -> int | None:
        return number_in(self.text, radix)


def number_in(text: str, radix: int = 16) -> int | None:
    """In `radix`, unless a prefix says otherwise."""
    found = _NUMBER.fullmatch(text)
    if found is None:
        return None
    radix = radix if not found["prefix"] else 10 if found["prefix"] == "#" else 16
    sign = found["sign"] or found["late_sign"]
    return int(sign + found["digits"], radix) if radix == 16 or found["digits"].isdigit() else None


def digits_in(text: str) -> str:
    """Of a token that is a hexadecimal number."""
    found = _NUMBER.fullmatch(text)
    return found["digits"] if found and "-" not in text and found["prefix"] != "#" else ""


def is_binary(digits: str, width: int) -> bool:
    return len(digits) == width and not digits.strip("01")


def tokens_in(span: Span) -> list[Token]:
    found = _TOKEN.finditer(span.source.text, span.start, span.end)
    return [Token(each[0], Span(span.source, *each.span())) for each in found]


class Case:
    """With `is_partial`, what the file leaves out is no mistake. `notes` are differences that do no harm."""

    def __init__(
        self, reference: Reference, name: str, data: bytes, stdin: bytes, *, is_partial: bool
    ) -> None:
        self.reference = reference
        self.architecture = reference.architecture
        self.guide = reference.guide
        self.name = name
        self.data = data
        self.stdin = stdin
        self.is_partial = is_partial
        self.notes: list[Diagnostic] = []

    @cached_property
    def source(self) -> Source:
        source = decode_source(self.name, self.data)
        lines = source.lines
        if len(lines) - (not lines[-1]) > MAX_LINES or max(map(len, lines)) > MAX_LINE_LENGTH:
            message = f"a file may have {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} characters"
            raise Mistake(error("too-large", message, Span(source, 0, 0)))
        return source

    @cached_property
    def is_text(self) -> bool:
        if not self.data.startswith((b"\xff\xfe", b"\xfe\xff")):
            return not re.search(rb"[\0-\x08\x0e-\x19]", self.data[: 1 << 16])
        start = self.data[:512].decode("utf-16", "ignore")  # or those two bytes may begin a machine word
        return "\0" not in start and 2 * sum(map(str.isascii, start)) >= len(start)

    def lines(self) -> Iterator[Span]:
        source = self.source
        return (source.span_of_line(number) for number, text in enumerate(source.lines, 1) if text.strip())

    def incomplete(self, message: str, span: Span | None = None, label: str = "") -> None:
        if not self.is_partial:
            help = "if it is meant to show only a part, say so with --partial"
            raise Mistake(error("incomplete", message, span, label, help))

    def unreadable(self, wanted: str) -> Mistake:
        help = "`--as KIND` says what kind of file it is, and `stepdown diff --help` lists them"
        return Mistake(error("unreadable-output", f"cannot find {wanted} in {self.name}", help=help))


def difference(
    code: str, what: str, expected: str, found: str, cause: str, line: Span | None, theirs: Span | None
) -> Diagnostic:
    """Such as `line 12: displacement 02D expected, 030 found; PC-relative counts from ...`."""
    place = f"line {(line.origin or line).line}: " if line else ""
    message = f"{place}{what} {expected} expected, {found} found" + f"; {cause}" * bool(cause)
    return error(code, message, line).also(theirs, f"{expected} expected")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def units(case: Case, number: int) -> str:
    return counted(number, "byte" if case.architecture.unit_bytes == 1 else "word")

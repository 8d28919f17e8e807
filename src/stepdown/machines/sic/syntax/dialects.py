"""Files are written either for Beck's book or for SicTools, and the two read some lines differently.

A file is SicTools' if it has a mark of that dialect and nothing that SicTools would reject.
A book file is plain SIC unless it uses something that only SIC/XE has.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.machines.sic.instructions import SIC, XE
from stepdown.machines.sic.syntax.lines import Reader, Statement, lines_of
from stepdown.machines.sic.syntax.macros import MacroProcessor
from stepdown.source.diagnostics import BuildError, Report
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple


class Dialect(NamedTuple):
    name: str
    title: str
    start_radix: int
    has_plain_sic: bool  # a source without SIC/XE features gets 15-bit addresses
    has_book_floats: bool
    pads_to_words: bool  # C'..' and X'..' in a literal or a WORD are filled on the right
    reaches_anywhere: bool  # out of PC's and B's reach, format 3 falls back on a direct address
    reads_after_end: bool
    multiplies_addresses: bool
    forgives_case: bool  # an undefined name may match a symbol in another case
    drops_tails: bool  # its own tool takes the end of `TAB+3` or `1,2,3` for a comment


BOOK = Dialect(
    "book",
    "Beck's book",
    start_radix=16,
    has_plain_sic=True,
    has_book_floats=True,
    pads_to_words=False,
    reaches_anywhere=False,
    reads_after_end=False,
    multiplies_addresses=False,
    forgives_case=True,
    drops_tails=False,
)
SICTOOLS = Dialect(
    "sictools",
    "SicTools",
    start_radix=10,
    has_plain_sic=False,
    has_book_floats=False,
    pads_to_words=True,
    reaches_anywhere=True,
    reads_after_end=True,
    multiplies_addresses=True,
    forgives_case=False,
    drops_tails=True,
)
DIALECTS = {each.name: each for each in (BOOK, SICTOOLS)}

XE_DIRECTIVES = frozenset(("BASE", "NOBASE", "CSECT", "EXTDEF", "EXTREF"))

_XE_MODES = {"#": "immediate addressing", "@": "indirect addressing", "(B)": "base-relative addressing"}
_FROM_8000_UP = "(?i)0*(?:[89A-F]|[1-9A-F][0-9A-F])[0-9A-F]{3}"
_LOWER_CASE_LABEL, _JUMP_TO_ITSELF = "a label in lower case", "a jump to itself"
ONLY_HABITS = (_LOWER_CASE_LABEL, _JUMP_TO_ITSELF)  # marks of SicTools that the book does not forbid


class Mark(NamedTuple):
    """Something that only one dialect has."""

    what: str
    span: Span


class Parsed(NamedTuple):
    """A source after macro expansion. `lines` has its comments too."""

    source: Source
    lines: list[Statement]
    statements: list[Statement]
    macros: list[Span]
    mnemonics: list[str]

    def pragma(self, name: str) -> str | None:
        """The value in a comment such as `. dialect: book`, near the top."""
        found = re.search(rf"(?m)^\.[ \t]*{name}:[ \t]*(\w+)[ \t]*$", self.source.text[:2000])
        return found[1] if found else None


def parse(source: Source, report: Report) -> Parsed:
    reader = Reader(source)
    processor = MacroProcessor(reader, report)
    processor.process(lines_of(source))
    lines, macros = processor.statements, processor.macros
    statements = [each for each in lines if each.word or each.label]
    spans = [each.name.span for each in macros.values()]
    return Parsed(source, lines, statements, spans, [*reader.mnemonics, *macros])


def infer(parsed: Parsed) -> tuple[Dialect, str]:
    """The dialect, and the reason for it."""
    if needed := _needed_after_end(parsed):
        return SICTOOLS, f"line {needed.line} comes after END and is needed"
    theirs = next(sictools_marks(parsed), None)
    if theirs is None:
        return BOOK, "nothing in it is peculiar to SicTools"
    ours = next(book_marks(parsed), None)
    mark = ours or theirs
    return BOOK if ours else SICTOOLS, f"line {mark.span.line} has {mark.what}"


def _needed_after_end(parsed: Parsed) -> Span | None:
    """A label that the program uses but defines only after END, where the book's assembler never looks."""
    statements = parsed.statements
    end = next((index for index, each in enumerate(statements) if each.mnemonic == "END"), len(statements))
    before, after = statements[: end + 1], statements[end + 1 :]
    if not after or any(each.mnemonic == "START" for each in after):
        return None
    used = {each.operand.lstrip("#@").partition(",")[0] for each in before}
    missing = used - {each.label.name for each in before if each.label}
    return next((each.label.span for each in after if each.label and each.label.name in missing), None)


def sictools_marks(parsed: Parsed) -> Iterator[Mark]:
    starts_at_zero, has_ended = True, False
    for each in parsed.statements:
        label, mnemonic, operand = each.label, each.mnemonic, each.operand
        if mnemonic == "START":
            starts_at_zero, has_ended = not operand.strip("0"), False
        elif label and label.name != label.name.upper() and (mnemonic or not (each.word or has_ended)):
            yield Mark(_LOWER_CASE_LABEL, label.span)
        has_ended |= mnemonic == "END"
        if mnemonic in ("FLOT", "RESF"):
            yield Mark(mnemonic, each.word_span)
        elif mnemonic == "J" and label and label.name == operand and starts_at_zero:
            yield Mark(_JUMP_TO_ITSELF, each.span)
        elif not operand.isalpha() and (found := _SICTOOLS_OPERAND.search(operand)):
            yield Mark(f"`{found[1]}`", each.operand_span)


_SICTOOLS_OPERAND = re.compile(r"""^(?:[^'"]*?[^\w'"])??(0[xbo]|F'|C"|(?<==)(?:BYTE|WORD|FLOT))""")


def book_marks(parsed: Parsed) -> Iterator[Mark]:
    yield from (Mark("a macro", span) for span in parsed.macros)
    for each in parsed.statements:
        if each.mnemonic and (what := _book_mark(each)):
            yield Mark(what, each.span)


def _book_mark(statement: Statement) -> str:
    mnemonic, operand = statement.mnemonic, statement.operand
    if statement.is_numbered:
        return "a line number"
    if statement.word != mnemonic:
        return "a mnemonic in lower case"
    if statement.at == 0:
        return "a mnemonic in column 1"
    if statement.label_at:
        return "an indented label"
    if "'" in operand and statement.operand_span.text.count("'") < operand.count("'"):
        return "curly quotes"
    if mnemonic == "END" and not operand:
        return "END without an operand"
    if mnemonic == "START" and not statement.label:
        return "START without a name"
    if mnemonic == "START" and re.fullmatch("(?!0b)[0-9]*[A-Fa-f][0-9A-Fa-f]*", operand):
        return "a hexadecimal START"
    if mnemonic == "WORD" and operand and not re.match(r"[-\d]|[CXF]['\"]", operand):
        return "WORD with a symbol"
    if operand.lstrip("#@").startswith(("*", "(")) and mnemonic in XE.by_mnemonic:
        return f"an operand that starts with `{operand.lstrip('#@')[0]}`"
    return ""


def xe_feature(statement: Statement) -> str:
    """What the statement uses that plain SIC lacks, if anything."""
    mnemonic = statement.mnemonic
    if mnemonic in SIC.by_mnemonic:
        operand = statement.operand
        return _XE_MODES.get(operand[:1]) or _XE_MODES.get(operand[:3].upper(), "")
    if mnemonic.startswith("+"):
        return "format 4"
    if mnemonic == "START" and re.fullmatch(_FROM_8000_UP, statement.operand):
        return "memory from 8000 up"
    return mnemonic if mnemonic in XE.by_mnemonic or mnemonic in XE_DIRECTIVES else ""


def uses_xe(parsed: Parsed) -> bool:
    return any(map(xe_feature, parsed.statements))


def is_plain_sic(name: str, text: str) -> bool:
    try:
        parsed = parse(Source(name, text), Report())
    except BuildError:
        return False
    dialect = DIALECTS.get(parsed.pragma("dialect") or "") or infer(parsed)[0]
    return dialect.has_plain_sic and not uses_xe(parsed)

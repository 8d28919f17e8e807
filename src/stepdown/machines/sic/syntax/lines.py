"""Split a line into label, mnemonic, operand and comment.

Nothing but blanks separates the fields, a comment needs no mark, and real files indent labels,
leave mnemonics unindented and use `add` or `END` as labels. So the first two words are weighed
together: which of them is a mnemonic, and whether an operand follows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from stepdown.assembler.expressions import Name
from stepdown.machines.sic.instructions import SIC, XE
from stepdown.source.text import Source, Span

NO_OPERAND, OPTIONAL, REQUIRED = range(3)

DIRECTIVES = {
    **dict.fromkeys(("CSECT", "LTORG", "NOBASE", "MEND"), NO_OPERAND),
    **dict.fromkeys(("START", "END", "ORG", "USE", "MACRO"), OPTIONAL),
    **dict.fromkeys(("BYTE", "WORD", "FLOT", "RESB", "RESW", "RESF"), REQUIRED),
    **dict.fromkeys(("BASE", "EQU", "EXTDEF", "EXTREF"), REQUIRED),
}
IN_MACROS = {"SET": REQUIRED, "IF": REQUIRED, "WHILE": REQUIRED, "ELSE": 0, "ENDIF": 0, "ENDW": 0}
_TAKE_A_LABEL = frozenset(("J", "JEQ", "JGT", "JLT", "JSUB", "END"))

QUOTED = r"""'(?>[^']|'')*+'|"(?>[^"\\]|\\.)*+\""""
UNCLOSED = '".*'

# Slides and word processors curl quotes. Their bytes in Windows-1252, CP949 and Big5 are not UTF-8.
_CURLY = r"(?:[‘’′´\udc91\udc92]|\udca1[\udca5\udca6\udcae\udcaf])"
_CURLED = (
    rf"""(?<=[CXFcxf])(?:'[^'\n]*'|(?:'|{_CURLY})((?>(?!{_CURLY})[^'\n])*+)(?:'|{_CURLY})|“([^“”\n]*)”)"""
)

_WORD = r"[\w$&]+(?:->[\w$&]*)*"
_FIELDS = re.compile(rf"(\s*\d+(?![\w$]))?\s*(\+?{_WORD})?(:?)\s*(\+?{_WORD}(?![^\s.;(#@=]))?\s*")
_BRACKETED = r"\([-+*/%\w\s]*+\)|\[[-+*/%\w\s]*+\]"
_PIECE = rf"[\w$+\-*]+|{QUOTED}|{UNCLOSED}|{_BRACKETED}|\s*,\s*|(?<=\d)\.(?=\d)|[^\s.;]"
_TIGHT = re.compile(rf"(?:(?:[#@]|=(?:BYTE|WORD|FLOT|[BW](?=\s+[-\d]))?)\s*)?(?>{_PIECE})*+")
_TERM = rf"[-+(\s]*+(?:[\w$&]++(?:{QUOTED})?|\*)[)\s]*+"
_SPACED = re.compile(rf"[#@=]?{_TERM}(?>[-+*/%]{_TERM})++(?:,\s*[Xx]\s*)?(?=[.;]|$)")
_COMMENT_MARKS = (".", ";", "//", "#")
_NO_BREAK_SPACE = "\udca0"  # as Windows-1252 has it
_INVISIBLE = str.maketrans("\ufeff\u200b\x1a", "   ")


class Line:
    """`text` is what is assembled. If a macro changed it, any part of it has the whole line's span."""

    __slots__ = ("call", "end", "is_verbatim", "source", "start", "text")

    def __init__(self, text: str, source: Source, start: int) -> None:
        self.text = text
        self.source = source
        self.start = start
        self.end = start + len(text)
        self.call: Span | None = None
        self.is_verbatim = True

    def span(self, first: int, last: int) -> Span:
        if self.is_verbatim:
            return tuple.__new__(Span, (self.source, self.start + first, self.start + last, self.call))
        return Span(self.source, self.start, self.end, self.call)

    def expanded(self, text: str, call: Span) -> Line:
        line = Line(text, self.source, self.start)
        line.end, line.call, line.is_verbatim = self.end, call, self.is_verbatim and text == self.text
        return line


class Statement:
    """`word` is the mnemonic as written, and `mnemonic` is that in upper case, if it is one."""

    __slots__ = (
        "at",
        "is_call",
        "is_numbered",
        "label",
        "label_at",
        "line",
        "mnemonic",
        "operand",
        "operand_at",
        "word",
    )

    def __init__(self, line: Line) -> None:
        self.line = line
        self.label: Name | None = None
        self.word = self.mnemonic = self.operand = ""
        self.label_at = self.at = self.operand_at = 0
        self.is_numbered = self.is_call = False

    @property
    def span(self) -> Span:
        return self.line.span(self.at, self.operand_at + len(self.operand))

    @property
    def word_span(self) -> Span:
        return self.line.span(self.at, self.at + len(self.word))

    @property
    def operand_span(self) -> Span:
        return self.line.span(self.operand_at, self.operand_at + len(self.operand))

    @property
    def rest(self) -> str:
        """The comment, with its dot if it has one."""
        return self.line.text[self.operand_at + len(self.operand) :].strip()


def lines_of(source: Source) -> Iterator[Line]:
    text = source.text if source.text.isascii() else re.sub(_CURLED, _straighten, source.text)
    start = 0
    for each in text.translate(_INVISIBLE).split("\n"):
        yield Line(_with_plain_spaces(each) if _NO_BREAK_SPACE in each else each, source, start)
        start += len(each) + 1


def _with_plain_spaces(line: str) -> str:
    """Between quotes the byte stays, as it may be half of a character."""
    return re.sub(f"({QUOTED})|{_NO_BREAK_SPACE}", lambda found: found[1] or " ", line)


def _straighten(quoted: re.Match[str]) -> str:
    """The length stays the same, so that positions are still the source's."""
    if quoted.lastindex is None:
        return quoted[0]
    return (f'"{quoted[2]}"' if quoted[1] is None else f"'{quoted[1]}'").ljust(len(quoted[0]))


class Reader:
    """`operands` says what each mnemonic takes. The macro processor adds to it as it goes."""

    def __init__(self, source: Source) -> None:
        self.source = source
        rows = {**SIC.by_mnemonic, **XE.by_mnemonic}
        self.operands = {name: REQUIRED if each[0].written else NO_OPERAND for name, each in rows.items()}
        self.operands.update(DIRECTIVES)
        self.mnemonics = list(self.operands)

    def read(self, line: Line, *, in_macro: bool = False) -> Statement:
        """A comment has neither label nor word. What cannot be read has a word but no mnemonic."""
        text, statement = line.text, Statement(line)
        fields = _FIELDS.match(text)
        assert fields
        number, first, colon, second = fields.groups("")
        if not first:
            statement.at = statement.operand_at = at = len(text) - len(text[len(number) :].lstrip())
            is_pool_entry = text[at:].replace("*", "", 1).lstrip().startswith("=")  # copied from a listing
            if text[at:] and not text.startswith(_COMMENT_MARKS, at) and not is_pool_entry:
                statement.word = text[at:].split()[0]
            return statement
        statement.is_numbered = bool(number)
        takes = self._takes(first, in_macro)
        then_takes = self._takes(second, in_macro) if second else None
        is_last = text[fields.end() : fields.end() + 1] in ("", ".", ";")
        at = fields.start(2)
        if colon or self._is_label(first, takes, second, then_takes, at, bool(number), is_last):
            statement.label, statement.label_at = Name(first, line.span(at, at + len(first))), at
            if not second:
                statement.at = statement.operand_at = fields.end()
                statement.word = "" if is_last else text[fields.end() :].split()[0]
                return statement
            first, takes, at = second, then_takes, fields.start(4)
        statement.word, statement.at, statement.operand_at = first, at, at + len(first)
        if takes is not None:
            statement.mnemonic = first.upper()
            if takes != NO_OPERAND:
                _find_operand(statement)
        return statement

    def _takes(self, word: str, in_macro: bool) -> int | None:
        takes = self.operands.get(word.upper())
        return IN_MACROS.get(word.upper()) if takes is None and in_macro else takes

    def _is_label(
        self,
        first: str,
        takes: int | None,
        second: str,
        then_takes: int | None,
        column: int,
        is_numbered: bool,
        is_last: bool,
    ) -> bool:
        """`takes` and `then_takes` are None where the first and the second word are no mnemonics."""
        if takes is None:
            if first.startswith("+"):
                return False
            if column == 0:
                return True
            is_misspelt_jump = is_last and (then_takes == REQUIRED or second.upper() == "END")
            return then_takes is not None and not is_misspelt_jump
        if column and not is_numbered:
            return False
        if then_takes is not None:
            is_jump = first.upper() in _TAKE_A_LABEL and first.isupper() == self._is_upper_case
            is_target = then_takes == REQUIRED or (is_jump and then_takes == OPTIONAL)
            is_whole = (is_last and takes != NO_OPERAND) or (is_jump and is_numbered)
            return not (is_target and is_whole)
        if second or not is_last or is_numbered:
            return False
        is_another_end = first == "END" and self._has_indented_end
        return takes == REQUIRED or first.isupper() != self._is_upper_case or is_another_end

    @cached_property
    def _is_upper_case(self) -> bool:
        return bool(re.search(r"(?m)^[^.\n]*?\b(?:LD[AXT]|STA|JSUB|RSUB|WORD|RES[BW])\s", self.source.text))

    @cached_property
    def _has_indented_end(self) -> bool:
        return bool(re.search(r"(?m)^[ \t]+END\b", self.source.text))


def _find_operand(statement: Statement) -> None:
    """It ends at the first blank that is not beside a comma, unless all the rest is one expression."""
    text = statement.line.text
    at = len(text) - len(text[statement.operand_at :].lstrip())
    tight = _TIGHT.match(text, at)
    assert tight
    end = tight.end()
    spaced = _SPACED.match(text, at) if end < len(text) else None
    if spaced and spaced[0].count("(") == spaced[0].count(")"):
        end = max(end, spaced.end())
    if end > at:
        statement.operand, statement.operand_at = text[at:end].rstrip(), at

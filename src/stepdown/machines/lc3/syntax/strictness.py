"""The forms that not every assembler reads. All are accepted, unless `--strict` holds a file to one tool."""

from __future__ import annotations

from stepdown.source.diagnostics import Report, error
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

TOOLS = {"2": "lc3as (second edition)", "3": "lc3tools (third edition)"}
DEFAULT_DIALECT = "3"


class Form(NamedTuple):
    description: str
    read_by: str = ""  # the dialect whose tool reads it as we do


SEVERAL_BLOCKS = Form("a second .ORIG in one file", "3")
UNENDED_BLOCK = Form("a new .ORIG with no .END before it")
UNENDED_FILE = Form("a file with no final .END", "2")
TEXT_AFTER_END = Form("text after .END", "2")
LABEL_ON_BOUNDARY = Form("a label on .ORIG or .END", "2")
ODD_LABEL = Form("a label that is not a letter followed by letters, digits and `_`", "3")
LOOSE_COMMAS = Form("a missing or extra comma", "3")
TIGHT_COMMENT = Form("a comment with no space between it and a label operand", "3")
ODD_PUNCTUATION = Form("this punctuation")
CHARACTER = Form("a character literal")
BINARY = Form("a binary number", "3")
C_NUMBER = Form("a number that starts with `0x`, `0b` or `#x`")
BIT_PATTERN = Form("a bit pattern in place of a negative number", "2")
EXPRESSION = Form("arithmetic in an operand")
LONG_STRING = Form("a string that runs over several lines", "2")
CONTROL_ESCAPE = Form("this escape", "2")
NUL_ESCAPE = Form("the escape `\\0`")
NEWER_MNEMONIC = Form("NOP or PUTC", "3")
SHUFFLED_BRANCH = Form("a branch whose letters are not in the order nzp")
EMPTY_BLOCK = Form("`.BLKW 0`", "2")
EXTRA_VALUE = Form("a second operand here")
LINKING = Form("this directive")


class Strictness:
    """`dialect` is None when anything goes."""

    def __init__(self, dialect: str | None, report: Report) -> None:
        self.dialect = dialect
        self.report = report

    def check(self, form: Form, span: Span) -> None:
        if self.dialect and self.dialect != form.read_by:
            message = f"{TOOLS[self.dialect]} does not read {form.description}"
            self.report.add(error("not-in-dialect", message, span, help="it is accepted without `--strict`"))

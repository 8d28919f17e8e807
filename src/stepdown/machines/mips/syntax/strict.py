"""`--strict`: refuse what the dialect's own tool would, so that a file also works there.

Each spelling that not every tool takes is listed with the tools that do. A file with no dialect
may be for SPIM or for MARS, but must not need both.
"""

from __future__ import annotations

import re

from stepdown.assembler.tokens import Token
from stepdown.isa.table import Instruction
from stepdown.machines.mips.dialects import DIALECTS, Dialect
from stepdown.machines.mips.registers import AT
from stepdown.machines.mips.syntax.data import LISTS
from stepdown.machines.mips.syntax.directives import DIRECTIVES
from stepdown.machines.mips.syntax.instructions import is_mnemonic
from stepdown.machines.mips.syntax.operands import WRITTEN_PARTS, Operand
from stepdown.machines.mips.syntax.pseudo import ALL, Pseudo
from stepdown.machines.mips.syntax.scanner import Statement, skip_labels, span_of
from stepdown.machines.mips.syntax.unit import REGISTERS, Unit
from stepdown.source.diagnostics import error
from stepdown.source.text import Span

LONGEST_SEARCHED = 1000  # characters of a statement; some of the patterns take quadratic time

# The directives that are missing here are GNU's alone.
_DIRECTIVES = {
    "mars spim gnu": ".text .data .byte .half .word .float .double .ascii .asciiz "
    ".space .align .globl .extern .set "
    ".ent .end .frame .mask .fmask .file .loc .option",  # MARS only warns of these, and they do nothing
    "mars spim": ".ktext .kdata",
    "mars gnu": ".eqv .macro .include",
    "mars": ".end_macro",
    "spim gnu": ".rdata .sdata .comm .lcomm .err",
}
_TOOLS_OF_DIRECTIVE = {name: tools for tools, names in _DIRECTIVES.items() for name in names.split()}

# The first pattern that matches a real instruction's mnemonic says which tools have it.
_INSTRUCTIONS = (
    (r"se[bh]|ext|ins|wsbh|rotrv?|.*\.hb|m[ft]hc1", "gnu"),
    (r"[de]i|rdhwr|(rd|wr)pgpr|synci|ehb|pause|deret|wait|sdbbp", "gnu"),
    (r"n?m(add|sub)\.[sd]|(recip|rsqrt)\.[sd]|[ls][wd]xc1|prefx", "gnu"),
    (r"rfe", "spim"),
    (r"c\.(eq|le|lt)\.[sd]|b..zal", "mars spim gnu"),
    (r"b.*l|c\..*|c[ft]c1|tlb.*|sync|ssnop|cache|pref", "spim gnu"),
)


# Patterns in a statement as it was written, with its strings and characters taken out.
_WRITTEN = (
    (r"(?<![\w.$])\.k?(?:text|data)\s*[:.]", "mars", "a colon or a directive after a segment's name"),
    (r"\$\w+\+", "mars", "a sign that touches a register"),
    (r"\w *- +\w|\.(?:space|align)\s+\w+\s*[-+,]\s*\w", "gnu", "this arithmetic or second operand"),
    (r"\$\w+\s*,\s*\(\s*-?\d", "gnu", "a number in brackets"),
    (r"\.(?:word|half|byte)$", "mars gnu", "a list of values that starts on another line"),
    (r",\s*\+\d|\b0X", "mars gnu", "a number that starts with `+` or `0X`"),
    (
        r"\.(?:float|double)\b.*(?<![\w.:])(?<![eE][-+])(?:\d+(?![\d.])|\.\d)",
        "mars gnu",
        "a float without digits on both sides of a point",
    ),
    (r"\$\w+\s*,\s*(?:,|$)", "mars spim", "a comma with no operand after it"),
    (r"[\s,]\.$", "spim gnu", "`.` for the current address"),
    (r"\b0o\d|\$(?:cause|epc|status|badvaddr)\b|[–—−‐‑，：（）]", "", "this spelling"),
    (r"[^\0-\x7f]", "mars gnu", "characters outside ASCII"),
)
_AFTER = {";": ("spim gnu", "`;` between statements"), "/*": ("gnu", "`/*`"), "//": ("", "`//` comments")}


class Strictness:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.tools = {unit.dialect.name} if unit.dialect.name else {"spim", "mars"}
        self._narrowed: tuple[Span, str] | None = None

    def require(self, tools: str, what: str, span: Span) -> None:
        """Report `what` unless one of the `tools` is still a possible home for this file."""
        left = self.tools & set(tools.split())
        if not left:
            message = (
                f"{_titles(self.tools, 'and')} {'do' if len(self.tools) > 1 else 'does'} not take {what}"
            )
            refusal = error("not-in-dialect", message, span, help="without `--strict`, stepdown takes it")
            why = self._narrowed or self.unit.literals.evidence
            self.unit.report.add(refusal.also(*why) if why and why[0].start != span.start else refusal)
        elif left != self.tools:
            self.tools, self._narrowed = left, (span, f"this needs {_titles(left, 'or')}")

    def statement(self, tokens: Statement) -> None:
        start = skip_labels(tokens)
        self._check_written(tokens)
        if start > 2:
            self.require("gnu", "two labels on one line", tokens[2].span)
        for label in tokens[:start:2]:
            if label.kind == "name" and is_mnemonic(label.text) and label.text not in _NOT_IN_SPIM:
                self.require("mars gnu", "a label that is spelt like an instruction", label.span)
        if start == len(tokens):
            return
        _, word, span = tokens[start]
        if self.unit.section.kind == "code" and (word.lower() in LISTS or word.lower() == ".space"):
            self.require(
                "spim gnu" if word in (".word", ".space") else "gnu", "this data among instructions", span
            )
        if word.lower() in DIRECTIVES or word.lower() in (".macro", ".include", ".rept", ".irp", ".if"):
            self.require(_TOOLS_OF_DIRECTIVE.get(word.lower(), "gnu"), f"`{word}`", span)
        if word != word.lower() and (is_mnemonic(word.lower()) or word.lower() in DIRECTIVES):
            self.require("mars gnu", "mnemonics and directives in upper case", span)
        if word.lower() not in (".macro", ".section", ".type", ".set", ".module"):
            for before, token in zip(tokens[start:], tokens[start + 1 :], strict=False):
                if found := _spelling(before, token):
                    self.require(*found, token.span)

    def _check_written(self, tokens: Statement) -> None:
        span = span_of(tokens)
        text = re.sub(r"""["“”].*["“”]|['‘’]\S+""", "0", span.text)[:LONGEST_SEARCHED]
        for pattern, tools, what in _WRITTEN:
            if re.search(pattern, text):
                self.require(tools, what, span)
        rest = span.source.text[span.end : span.end + 80].lstrip(" \t")
        for mark, (tools, what) in _AFTER.items():
            if rest.startswith(mark):
                self.require(tools, what, tokens[-1].span)

    def instruction(self, row: Instruction | Pseudo, operands: list[Operand], span: Span) -> None:
        if isinstance(row, Pseudo):
            self.require(row.tools, f"this form of `{row.syntax.partition(' ')[0]}`", span)
        elif row.mnemonic == "syscall" and operands:
            self.require("gnu", "a code after `syscall`", span)
        else:
            matching = (tools for pattern, tools in _INSTRUCTIONS if re.fullmatch(pattern, row.mnemonic))
            self.require(next(matching, ALL), f"`{row.mnemonic}`", span)
        for before, operand in zip([None, *operands], operands, strict=False):
            if AT in (operand.register, operand.base) and self.unit.switches["at"]:
                self.require("mars gnu", "$at without `.set noat`", operand.span)
            if before and not span.call and "," not in span.source.text[before.span.end : operand.span.start]:
                self.require("mars spim", "operands without a comma between them", operand.span)


_NOT_IN_SPIM = ("subi", "subiu", "mulu", "push", "pop", "begin", "end", "copy", "incr", "decr", "mod", "modu")


def _spelling(before: Token, token: Token) -> tuple[str, str] | None:
    """The tools that take a token after that one, and a name for it, unless all of them do."""
    kind, text, _ = token
    is_after_number = before.kind == "number"
    if text == "=":
        return "spim gnu", "`NAME = value`"
    if text == "$s8" or text.startswith("$fcc"):
        return "spim gnu" if text == "$s8" else "gnu", f"`{text}`"
    if text in REGISTERS and text != text.lower():
        return "", "registers in upper case"
    if text in WRITTEN_PARTS or (kind == "number" and re.fullmatch(r"\d+[bf]|0b[01]+", text)):
        return "gnu", f"`{text}`"
    if text == "+" and is_after_number:
        return "spim gnu", "arithmetic"
    if (
        text == "-"
        and before.kind == "name"
        and before.span.end == token.span.start
        and before.text[0] != "$"
    ):
        return "gnu", "subtracting from a name"
    if kind == "other" and text not in ("+", "-"):
        return "gnu", f"the operator `{text}`"
    if kind in ("string", "character") and text[0] not in "\"'":
        return "", "curly quotes"
    return None


def _titles(tools: set[str], joint: str) -> str:
    dialects: list[Dialect] = [dialect for name, dialect in DIALECTS.items() if name in tools]
    return f" {joint} ".join(dialect.title for dialect in dialects)

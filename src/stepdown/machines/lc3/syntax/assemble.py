"""One source file becomes one module. There are two kinds of file.

A classic one has `.ORIG` blocks at fixed addresses. Its labels ignore case and are all exported.

A file that uses `.SECTION` leaves addresses to the linker, as compiled C does. Its labels keep their
case and are private unless declared `.GLOBAL`; followed by a colon, any word can be one.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from stepdown.assembler.assembly import Assembly, Site
from stepdown.assembler.expressions import Expression, Name, Sum
from stepdown.assembler.tokens import Cursor, Token
from stepdown.machines.lc3.addresses import MEMORY_END, hex_word
from stepdown.machines.lc3.editions import PENNSIM_OPTION
from stepdown.machines.lc3.instructions import ARCHITECTURE
from stepdown.machines.lc3.relocations import WORD
from stepdown.machines.lc3.syntax import lints, strictness
from stepdown.machines.lc3.syntax.encoder import Encoder, bad_register, mnemonics
from stepdown.machines.lc3.syntax.hints import NEWER_MNEMONICS, REGISTERS
from stepdown.machines.lc3.syntax.lexer import lines_of, looks_like_number
from stepdown.machines.lc3.syntax.operands import OperandReader
from stepdown.machines.lc3.syntax.statements import Statement, split, unknown_operation
from stepdown.machines.lc3.syntax.strictness import Strictness
from stepdown.machines.settings import Settings
from stepdown.objects.model import Binding, ObjectFile, Section, SectionKind, Symbol
from stepdown.source.diagnostics import Mistake, Report, error, warning
from stepdown.source.text import Source, Span

SECTION_KINDS: dict[str, SectionKind] = {
    "text": "code",
    "rodata": "constants",
    "data": "data",
    "bss": "zeros",
}
BINDINGS: dict[str, Binding] = {".EXTERNAL": "global", ".GLOBAL": "global", ".WEAK": "weak"}


def assemble(source: Source, settings: Settings, report: Report) -> ObjectFile:
    return _File(source, settings, report).assemble()


class _Assembly(Assembly):
    def external(self, name: Name) -> Sum:
        """Import a name as its declaration spells it, since the file that defines it may keep case."""
        declared = self._declared[self.fold(name.name)][1]
        return super().external(Name(declared.name, name.span))

    def undefined(self, name: Name) -> Sum:
        if problem := bad_register(name):
            raise Mistake(problem)
        return super().undefined(name)


class _File:
    def __init__(self, source: Source, settings: Settings, report: Report) -> None:
        self.source, self.settings, self.report = source, settings, report
        self.rows = mnemonics(pennsim=PENNSIM_OPTION.flag(settings))
        self.directives: dict[str, Callable[[Statement, Span], None]] = {
            ".ORIG": self._orig,
            ".END": self._end,
            ".FILL": self._fill,
            ".BLKW": self._blkw,
            ".STRINGZ": self._stringz,
            ".SECTION": self._section,
            ".COMMON": self._common,
            **dict.fromkeys(BINDINGS, self._declare),
        }
        self.operations = dict.fromkeys([*self.rows, *self.directives])
        self.statements = [split(line, self.operations) for line in lines_of(source)]
        self.is_classic = not any(statement.name == ".SECTION" for statement in self.statements)
        fold = str.upper if self.is_classic else str
        is_strict = settings.strict and not source.origins
        self.strict = Strictness(
            (settings.dialect or strictness.DEFAULT_DIALECT) if is_strict else None, report
        )
        self.reader = OperandReader({fold(name.text) for name in self._names()}, fold, self.strict)
        self.module = ObjectFile(source.name, ARCHITECTURE.name, ARCHITECTURE.byte_order, settings.dialect)
        self.module.source = source
        self.nowhere = Section("", "code", 0)  # takes what is written before any block
        self.assembly = _Assembly(self.module, ARCHITECTURE, self.nowhere, report, fold)
        self.encoder = Encoder(self.assembly, self.reader)
        self.openings: dict[Section, Span] = {}
        self.named: dict[str, Section] = {}
        self.imports: list[Name] = []
        self.has_ended = False
        self.ignored: list[Statement] = []

    def _names(self) -> list[Token]:
        """The names that this file defines or declares."""
        names = [label for statement in self.statements for label in statement.labels]
        for statement in self.statements:
            if statement.name in BINDINGS or statement.name == ".COMMON":
                names += statement.tokens[1 : 2 if statement.name == ".COMMON" else None]
        return names

    def assemble(self) -> ObjectFile:
        errors_before = self.report.errors
        for statement in self.statements:
            if self.has_ended and statement.name not in (".ORIG", ".SECTION", *BINDINGS):
                self.ignored.append(statement)
                continue
            try:
                self._statement(statement)
            except Mistake as mistake:
                self.report.add(mistake.diagnostic)
        self._report_ignored()
        self._check_blocks()
        for name in self.imports:  # even if unused: importing `__start` is how a file asks for the C library
            self.assembly.external(name)
        self.assembly.finish()
        self.module.sections.remove(self.nowhere)
        if self.is_classic:
            for symbol in self.module.symbols.values():
                symbol.binding = "global" if symbol.binding == "local" else symbol.binding
        if self.is_classic and self.report.errors == errors_before:
            self.report.extend(lints.misspelt_instructions(self.statements, self.module, self.rows))
            self.report.extend(lints.strings_loaded_by_value(self.statements))
            if not self.settings.dialect and not PENNSIM_OPTION.flag(self.settings):
                self.report.extend(lints.edition_differences(self.module))
        return self.module

    def _statement(self, statement: Statement) -> None:
        labels, name, tokens = statement
        if self.strict.dialect:
            self._check_punctuation(statement)
        if name not in (".ORIG", ".SECTION"):
            self._define(labels)
        if not tokens:
            return
        span = Span(self.source, tokens[0].span.start, tokens[-1].span.end)
        if name in self.rows:
            self.encoder.instruction(name, self.rows[name], tokens, span)
        elif name in self.directives:
            self.directives[name](statement, span)
        else:
            self.assembly.reserve(self.assembly.section is not self.nowhere, span, "instruction")
            raise unknown_operation(tokens[0], self.operations)

    def _check_punctuation(self, statement: Statement) -> None:
        tokens = [*statement.labels, *statement.tokens]
        last = tokens[-1]
        for token in tokens:
            if not token.span.text[:1].isascii() or token.span.text != token.text:
                self.strict.check(strictness.ODD_PUNCTUATION, token.span)
        rest = self.source.text[last.span.end : last.span.end + 80].partition("\n")[0]
        if rest.lstrip().startswith(("//", "；")):
            self.strict.check(
                strictness.ODD_PUNCTUATION, Span(self.source, last.span.end, last.span.end + len(rest))
            )
        elif (
            rest.startswith(";")
            and statement.tokens[1:]
            and self.assembly.fold(last.text) in self.reader.labels
        ):
            self.strict.check(strictness.TIGHT_COMMENT, last.span)

    # Labels

    def _define(self, labels: list[Token]) -> None:
        for label in labels:
            try:
                if self.is_classic:
                    self._check_label(label)
                self.assembly.label(Name(label.text, label.span))
            except Mistake as mistake:
                self.report.add(mistake.diagnostic)

    def _check_label(self, label: Token) -> None:
        text, upper = label.text, label.text.upper()
        if upper in REGISTERS:
            reason = "it is a register"
        elif upper in self.operations and upper not in NEWER_MNEMONICS:
            reason = "it is an instruction"
        elif looks_like_number(text) and upper[0] != "B":
            reason = f"it reads as a {'hexadecimal ' * ('X' in upper)}number"
        elif text[0] in "#-":
            reason = f"it starts with `{text[0]}`"
        else:
            if self.strict.dialect and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", text):
                self.strict.check(strictness.ODD_LABEL, label.span)
            return
        help = "choose another name" if text[0].isalpha() else "to put a number in memory, use `.FILL`"
        self.report.add(error("bad-label", f"`{text}` cannot be a label: {reason}", label.span, help=help))

    # Blocks

    def _orig(self, statement: Statement, span: Span) -> None:
        if self.openings:
            self.strict.check(strictness.SEVERAL_BLOCKS, span)
            if not self.has_ended:
                self.strict.check(strictness.UNENDED_BLOCK, span)
        section = Section("", "code", 0)
        self._open(section, statement, span)  # first, so that a bad address causes no more errors
        (value,) = self._values(statement, "an address")
        address = self.assembly.number(value)
        if not 0 <= address < MEMORY_END:
            raise Mistake(error("out-of-range", "an address is x0000 to xFFFF", value.span))
        if value.span.text == "3000":
            message = "3000 is decimal, so this block starts at x0BB8"
            self.report.add(warning("decimal-origin", message, value.span, help="did you mean `x3000`?"))
        section.name, section.address = hex_word(address), address
        self.openings[section] = span

    def _section(self, statement: Statement, span: Span) -> None:
        self.strict.check(strictness.LINKING, statement.tokens[0].span)
        name = statement.tokens[-1].text
        kind = SECTION_KINDS.get(name.lstrip(".").partition(".")[0].lower())
        section = self.named.setdefault(name, Section(name, kind or "code"))
        self._open(section, statement, span)
        self.openings.setdefault(section, span)
        if len(statement.tokens) != 2 or kind is None:
            message = f"a section's name is one of {', '.join(SECTION_KINDS)}, with any `.suffix`"
            raise Mistake(error("syntax", message, span))

    def _open(self, section: Section, statement: Statement, span: Span) -> None:
        """Labels that stand alone just before a block, and outside any other, name its start."""
        labels = statement.labels
        while self.ignored and not self.ignored[-1].tokens:
            labels = self.ignored.pop().labels + labels
        self._report_ignored()
        self.has_ended = False
        self.assembly.switch(section)
        for symbol in self.module.symbols.values() if not self.openings else ():
            if symbol.section is self.nowhere and not self.nowhere.size:
                symbol.section = section
        if labels:
            self.strict.check(strictness.LABEL_ON_BOUNDARY, labels[0].span)
        self._define(labels)

    def _end(self, statement: Statement, span: Span) -> None:
        if statement.labels:
            self.strict.check(strictness.LABEL_ON_BOUNDARY, statement.labels[0].span)
        self.has_ended = True

    def _report_ignored(self) -> None:
        ignored, self.ignored = [each for each in self.ignored if each.name != ".END"], []
        if ignored:
            span = [*ignored[0].labels, *ignored[0].tokens][0].span
            self.strict.check(strictness.TEXT_AFTER_END, span)
            message = "this comes after .END, so it is not assembled"
            self.report.add(
                warning("after-end", message, span, help="move it before .END, or give it a .ORIG")
            )

    def _check_blocks(self) -> None:
        end = len(self.source.text.rstrip())
        outside = next((each.span for each in self.nowhere.placements if each.size), None)
        if outside or len(self.module.sections) == 1:
            message = "this comes before any .ORIG" if outside else "this file has no .ORIG"
            help = "start the program with `.ORIG x3000`"
            self.report.add(error("missing-orig", message, outside or Span(self.source, 0, 0), help=help))
        elif self.is_classic and not self.has_ended:
            span = Span(self.source, end, end)
            self.strict.check(strictness.UNENDED_FILE, span)
            self.report.add(warning("missing-end", "this file does not finish with .END", span))
        for section, opening in self.openings.items():
            if (section.address or 0) + section.size > MEMORY_END:
                self.report.add(error("too-large", "this block runs past xFFFF, the end of memory", opening))
        fixed = [(each.address, each) for each in self.openings if each.address is not None and each.size]
        for (start, lower), (address, upper) in pairwise(sorted(fixed, key=lambda pair: pair[0])):
            if start + lower.size > address:
                overlap = error("overlap", f"two blocks overlap at {hex_word(address)}", self.openings[upper])
                reach = f"this one runs up to {hex_word(start + lower.size - 1)}"
                self.report.add(overlap.also(self.openings[lower], reach))

    # Data

    def _values(self, statement: Statement, wanted: str, most: int | None = 1) -> list[Expression]:
        operands = self.reader.read(statement.tokens)
        if not operands:
            raise Cursor(statement.tokens, len(statement.tokens)).unexpected(wanted)
        for index, operand in enumerate(operands):
            if most is not None and index >= most:
                raise Mistake(
                    error("operand-count", f"{statement.name} takes no more operands", operand.span)
                )
            if operand.value is None:
                raise Mistake(error("wrong-operand", f"expected {wanted}, found a register", operand.span))
            if index:
                self.strict.check(strictness.EXTRA_VALUE, operand.span)
        return [operand.value for operand in operands if operand.value]

    def _fill(self, statement: Statement, span: Span) -> None:
        has_commas = any(token.kind == "comma" for token in statement.tokens)
        for value in self._values(statement, "a number or a label", None if has_commas else 1):
            self.assembly.defer(1, span, "data", partial(self._words, value, 1))

    def _blkw(self, statement: Statement, span: Span) -> None:
        size, *filling = self._values(statement, "a number of words", 2)
        count = self.assembly.number(size)
        if not 0 <= count <= MEMORY_END:
            raise Mistake(error("out-of-range", f"a block has 0 to {MEMORY_END:,} words", size.span))
        if not count:
            self.strict.check(strictness.EMPTY_BLOCK, span)
        if filling and self.assembly.offset <= MEMORY_END:
            self.assembly.defer(count, span, "data", partial(self._words, filling[0], count))
        else:
            self.assembly.reserve(count, span)

    def _words(self, expression: Expression, count: int, site: Site) -> bytes:
        value = self.assembly.value(expression)
        if value.terms:
            for index in range(count):
                site.relocate(WORD, value, expression.span, index)
            return bytes(2 * count)
        if not -0x8000 <= value.number <= 0xFFFF:
            text = expression.span.text
            help = f"for binary, write `b{text}`" if not text.strip("01") else ""
            message = f"`{text}` does not fit in a word, which holds -32768 to 65535"
            raise Mistake(error("out-of-range", message, expression.span, help=help))
        return struct.pack("<H", value.number & 0xFFFF) * count

    def _stringz(self, statement: Statement, span: Span) -> None:
        cursor = Cursor(statement.tokens, 1)
        if cursor.peek().kind not in ("string", "character"):
            help = "the closing quote is missing" if cursor.peek().text in ('"', "“") else ""
            raise cursor.unexpected("a string in double quotes", help)
        if cursor.peek().kind == "character":
            self.strict.check(strictness.CHARACTER, cursor.peek().span)
        elif "\n" in cursor.peek().text:
            self.strict.check(strictness.LONG_STRING, cursor.peek().span)
        text = self.reader.text(cursor.take())
        self.assembly.emit(struct.pack(f"<{len(text) + 1}H", *text, 0), span)
        if not cursor.at_end:
            raise cursor.unexpected("the end of the line", 'inside a string, write a quote as `\\"`')

    # Linking

    def _declare(self, statement: Statement, span: Span) -> None:
        self.strict.check(strictness.LINKING, statement.tokens[0].span)
        for value in self._values(statement, "a name", None):
            self.assembly.declare(_name(value), BINDINGS[statement.name])
            if statement.name == ".EXTERNAL" and not self.is_classic:
                self.imports.append(_name(value))

    def _common(self, statement: Statement, span: Span) -> None:
        self.strict.check(strictness.LINKING, statement.tokens[0].span)
        values = self._values(statement, "a name and a size", 2)
        name, size = _name(values[0]), self.assembly.number(values[1]) if values[1:] else 1
        if not 0 <= size <= MEMORY_END:
            raise Mistake(error("out-of-range", f"a block has 0 to {MEMORY_END:,} words", span))
        common = Symbol(name.name, None, 1, "common", name.span, size=size)
        self.module.symbols.setdefault(self.assembly.fold(name.name), common)


def _name(value: Expression) -> Name:
    if not isinstance(value, Name):
        raise Mistake(error("syntax", f"expected a name, found `{value.span.text}`", value.span))
    return value

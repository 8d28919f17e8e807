"""Pass 1 over one file: take each statement apart and hand it to whatever deals with its kind.

statement = (label ":")* (directive | instruction | macro-call | name "=" expression | more-data)?
"""

from __future__ import annotations

from collections import deque
from itertools import dropwhile

from stepdown.assembler.tokens import Cursor, Token
from stepdown.machines.mips.syntax.data import LISTS
from stepdown.machines.mips.syntax.directives import DIRECTIVES, SECTIONS, SEGMENTS, settle_symbols
from stepdown.machines.mips.syntax.instructions import Instructions, is_mnemonic
from stepdown.machines.mips.syntax.macros import Preprocessor
from stepdown.machines.mips.syntax.scanner import Statement, keyword_of, span_of
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.source.diagnostics import MAX_DIAGNOSTICS, Mistake, warning
from stepdown.source.files import Includer
from stepdown.source.text import Source

MAX_STATEMENTS_RUN_TOGETHER = 8


class Reader:
    def __init__(self, unit: Unit, source: Source, include: Includer) -> None:
        self.unit = unit
        self.preprocessor = Preprocessor(unit, source, include)
        self.instructions = Instructions(unit)
        self._last_list = ".word"  # MARS takes a line of bare values as more of the last kind
        self._ignored: set[str] = set()  # unknown directives, each reported once
        self._recent: deque[Statement] = deque(maxlen=2)
        self._printed_from: list[Token] = []  # labels whose contents print_string takes for an address

    def read(self) -> None:
        for tokens in self.preprocessor:
            if self.unit.is_discarding and keyword_of(tokens) not in SECTIONS:
                continue
            try:
                rest = self._statement(tokens)
                if rest:
                    self._run_together(rest)
            except Mistake as mistake:
                self.unit.report.add(mistake.diagnostic)
        settle_symbols(self.unit)
        for _, name, span in self._printed_from:
            if name in self.unit.string_labels:
                message = f"this loads the first characters of `{name}`, but print_string needs its address"
                self.unit.report.add(
                    warning("value-for-address", message, span, help=f"write `la $a0, {name}`")
                )

    def _run_together(self, rest: Statement) -> None:
        """Read what follows a statement with no `;` between, as in `.text .globl main`."""
        for _ in range(MAX_STATEMENTS_RUN_TOGETHER):
            rest = list(dropwhile(lambda token: token.text == ",", rest))
            rest = rest and self._statement(rest)
        if rest:
            raise Cursor(rest).unexpected("the end of the line")

    def _statement(self, tokens: Statement) -> Statement:
        """Gives what is left of the line to be read as another statement."""
        unit = self.unit
        if unit.strict:
            unit.strict.statement(tokens)
        if len(tokens) > 1 and tokens[1].text == ":":
            tokens = self._after_labels(tokens)
            if not tokens:
                return []
        keyword = tokens[0].text.lower()
        if len(tokens) > 1 and tokens[1].text == "=":
            cursor = Cursor(tokens, 2)
            unit.assign(unit.name(Cursor(tokens)), cursor)
            _expect_end(cursor)
        elif self.preprocessor.macros and self.preprocessor.expand(tokens, is_mnemonic(keyword)):
            pass
        elif unit.section.kind != "code" and self._is_more_data(tokens):
            if unit.strict:
                unit.strict.require("mars", "values with no directive on their line", span_of(tokens))
            LISTS[self._last_list](unit, Cursor(tokens))
        elif is_mnemonic(keyword):
            self._instruction(keyword, tokens)
        else:
            return self._directive(keyword, tokens)
        return []

    def _directive(self, keyword: str, tokens: Statement) -> Statement:
        cursor = Cursor(tokens, 1)
        if keyword in DIRECTIVES:
            self._last_list = keyword if keyword in LISTS else self._last_list
            DIRECTIVES[keyword](self.unit, cursor)
        elif keyword in self.preprocessor.directives:
            self.preprocessor.directives[keyword](tokens[0], cursor)
        elif keyword.startswith(".cfi_"):
            return []
        else:
            return tokens[1:] if keyword == "," else self._unknown(tokens)
        rest = tokens[cursor.position :]
        if keyword in SEGMENTS:
            is_title = len(rest) == 1 and rest[0].kind == "name" and not is_mnemonic(rest[0].text.lower())
            return [] if is_title else rest  # MARS passes over the `main` of `.text main`
        if rest and rest[0].text in DIRECTIVES:
            return rest
        _expect_end(cursor)
        return []

    def _after_labels(self, tokens: Statement) -> Statement:
        unit, position = self.unit, 0
        while position + 1 < len(tokens) and tokens[position + 1].text == ":":
            label = tokens[position]
            is_repeat = label.kind != "name" and unit.section.kind != "code" and not unit.dialect.needs_commas
            if is_repeat or label.text.lower() in SEGMENTS:
                break
            try:
                unit.place_label(label)
            except Mistake as mistake:
                unit.report.add(mistake.diagnostic)
            position += 2
        return tokens[position:]

    def _is_more_data(self, tokens: Statement) -> bool:
        """Whether a line in a data section is bare values. Labels may be spelt like mnemonics."""
        unit, (kind, text, _) = self.unit, tokens[0]
        if unit.dialect.needs_commas:
            return False
        if kind != "name":
            return kind in ("number", "string", "character") or text in ("+", "-", "(")
        if text in unit.constants:
            return True
        if self._last_list != ".word" or any(t.text in unit.registers or t.text[0] == "." for t in tokens):
            return False
        is_directive_without_dot = f".{text.lower()}" in DIRECTIVES
        return bool(unit.symbol(text)) or not (is_mnemonic(text.lower()) or is_directive_without_dot)

    def _instruction(self, mnemonic: str, tokens: Statement) -> None:
        unit = self.unit
        if unit.section.kind != "code" and not unit.dialect.has_elf_sections:
            from stepdown.machines.mips.syntax.advice import code_in_data

            misplaced = code_in_data(unit, span_of(tokens))
            unit.report.add(misplaced)
            if misplaced.severity != "error":
                return
            unit.enter(unit.sections[".text"])
        self.instructions.assemble(mnemonic, tokens)
        if mnemonic == "syscall":
            self._note_printed_label()
        self._recent.append(tokens)

    def _note_printed_label(self) -> None:
        """Text taken for an address mostly points at unused heap, so the run would just print nothing."""
        lines = {tuple(each.text for each in line if each.text != ","): line[-1] for line in self._recent}
        if ("li", "$v0", "4") in lines:
            self._printed_from += [last for words, last in lines.items() if words[:-1] == ("lw", "$a0")]

    def _unknown(self, tokens: Statement) -> Statement:
        from stepdown.machines.mips.syntax.advice import lacks_colon, missing_colon, unknown_statement

        if tokens[0].text[0] == ".":
            if tokens[0].text in self._ignored or len(self._ignored) > MAX_DIAGNOSTICS:
                return []
            self._ignored.add(tokens[0].text)
        words = [*DIRECTIVES, *self.preprocessor.directives, *self.preprocessor.macros]
        if not lacks_colon(tokens, words):
            self.unit.report.add(unknown_statement(self.unit, tokens, words))
            return []
        self.unit.report.add(missing_colon(tokens[0]))
        self.unit.place_label(tokens[0])
        return tokens[1:]


def _expect_end(cursor: Cursor) -> None:
    while cursor.accept(","):
        pass
    if not cursor.at_end:
        raise cursor.unexpected("the end of the line")

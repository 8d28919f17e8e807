"""Pass 1 over one file: take each statement apart and hand it to whatever deals with its kind.

statement = (label ":")* (directive | instruction | macro-call | name "=" expression | more-data)?
"""

from __future__ import annotations

from stepdown.assembler.tokens import Cursor
from stepdown.machines.mips.syntax.data import LISTS, Directive
from stepdown.machines.mips.syntax.directives import DIRECTIVES, SECTIONS, SEGMENTS, settle_symbols
from stepdown.machines.mips.syntax.instructions import Instructions, is_mnemonic
from stepdown.machines.mips.syntax.macros import Preprocessor
from stepdown.machines.mips.syntax.scanner import Statement, keyword_of, span_of
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.source.diagnostics import Mistake, error
from stepdown.source.files import Includer
from stepdown.source.text import Source


class Reader:
    def __init__(self, unit: Unit, source: Source, include: Includer) -> None:
        self.unit = unit
        self.preprocessor = Preprocessor(unit, source, include)
        self.instructions = Instructions(unit)
        self._open_list: Directive | None = None  # the data directive that a line of values continues

    def read(self) -> None:
        for tokens in self.preprocessor:
            if self.unit.is_discarding and keyword_of(tokens) not in SECTIONS:
                continue
            try:
                while tokens:
                    tokens = self._statement(tokens)
            except Mistake as mistake:
                self.unit.report.add(mistake.diagnostic)
        settle_symbols(self.unit)

    def _statement(self, tokens: Statement) -> Statement:
        """Gives what is left of the line to be read as another statement."""
        unit = self.unit
        if unit.strict:
            unit.strict.statement(tokens)
        if len(tokens) > 1 and tokens[1].text == ":":
            tokens = self._after_labels(tokens)
            if not tokens:
                return tokens
        keyword = tokens[0].text.lower()
        if len(tokens) > 1 and tokens[1].text == "=":
            cursor = Cursor(tokens)
            name = unit.name(cursor)
            cursor.take()
            unit.assign(name, cursor)
            return _nothing_after(cursor)
        if self.preprocessor.macros and self.preprocessor.expand(tokens, is_mnemonic(keyword)):
            return []
        if is_mnemonic(keyword) and not self._is_data(tokens):
            self._instruction(keyword, tokens)
            return []
        cursor = Cursor(tokens, 1)
        if keyword in DIRECTIVES:
            self._open_list = LISTS.get(keyword)
            DIRECTIVES[keyword](unit, cursor)
            if keyword in SEGMENTS:
                return [token for token in tokens[cursor.position :] if token.text != "," or len(tokens) > 3]
        elif keyword in self.preprocessor.directives:
            self.preprocessor.directives[keyword](tokens[0], cursor)
        elif self._open_list and self._is_data(tokens):
            if unit.strict:
                unit.strict.require("mars", "data that goes on over several lines", span_of(tokens))
            self._open_list(unit, Cursor(tokens))
            return []
        elif keyword == "," and len(tokens) < 100:  # to SPIM and MARS a comma is only a space
            return tokens[1:]
        else:
            return [] if keyword.startswith(".cfi_") else self._unknown(tokens)
        return _nothing_after(cursor)

    def _after_labels(self, tokens: Statement) -> Statement:
        position = 0
        while position + 1 < len(tokens) and tokens[position + 1].text == ":":
            label = tokens[position]
            is_repeat = label.kind != "name" and self._open_list and not self.unit.dialect.needs_commas
            if label.text.lower() in SEGMENTS or (is_repeat and self.unit.section.kind != "code"):
                break
            try:
                self.unit.place_label(label)
            except Mistake as mistake:
                self.unit.report.add(mistake.diagnostic)
            position += 2
        return tokens[position:]

    def _is_data(self, tokens: Statement) -> bool:
        """Whether a line could be more values for the open list. Labels may be spelt like mnemonics."""
        if self._open_list is None or self.unit.dialect.needs_commas:
            return False
        first = tokens[0]
        if first.kind != "name":
            return first.kind != "percent"
        if first.text in self.unit.constants:
            return True
        is_word_list = self._open_list is LISTS[".word"] and self.unit.section.kind != "code"
        has_code = any(token.text in self.unit.registers or token.text[0] == "." for token in tokens)
        is_known = self.unit.symbol(first.text) or not is_mnemonic(first.text.lower())
        return is_word_list and not has_code and bool(is_known)

    def _instruction(self, mnemonic: str, tokens: Statement) -> None:
        unit = self.unit
        self._open_list = None
        if unit.section.kind != "code" and not unit.dialect.has_elf_sections:
            message = f"this instruction is in `{unit.section.name}`, where it cannot run"
            unit.report.add(error("code-in-data", message, span_of(tokens), help="put `.text` before it"))
            unit.enter(unit.sections[".text"])
        operands = self.instructions.assemble(mnemonic, tokens)
        if mnemonic == ".cprestore" and "pic" in unit.modes:
            unit.saved_gp = operands[0].number or 0
            unit.modes |= {"restoring"}

    def _unknown(self, tokens: Statement) -> Statement:
        from stepdown.machines.mips.syntax.advice import lacks_colon, missing_colon, unknown_statement

        words = [*DIRECTIVES, *self.preprocessor.directives, *self.preprocessor.macros]
        if not lacks_colon(tokens, words):
            self.unit.report.add(unknown_statement(self.unit, tokens, words))
            return []
        self.unit.report.add(missing_colon(tokens[0]))
        self.unit.place_label(tokens[0])
        return tokens[1:]


def _nothing_after(cursor: Cursor) -> Statement:
    while cursor.accept(","):
        pass
    if not cursor.at_end:
        raise cursor.unexpected("the end of the line")
    return []

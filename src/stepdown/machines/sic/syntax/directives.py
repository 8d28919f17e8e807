"""Pass 1 of one control section: labels, the location counter, program blocks and linkage.

Program blocks are laid out one after another, so where a block starts depends on the lengths of
those before it. A section that has blocks is therefore walked twice: first with each block in a
place of its own, only to measure it, and then for real.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from stepdown.assembler.expressions import Expression, Name, Sum
from stepdown.machines.sic.syntax import data, encoding, operands
from stepdown.machines.sic.syntax.lines import IN_MACROS, Statement
from stepdown.machines.sic.syntax.section import Context, ControlSection, Entry, Module
from stepdown.objects.model import Section, Symbol
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.suggest import closest, did_you_mean
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

_ITEM_SIZES = {"RESB": 1, "RESW": 3, "RESF": 6}
_USES_THE_COUNTER = r"(?:^|[-+*/%(])\s*\*"
_FROM_OTHER_MACHINES = {
    "JMP": "the jump is J",
    "JNE": "there are only JEQ, JLT and JGT: jump over a J with JEQ",
    "JGE": "there are only JEQ, JLT and JGT: use JGT, then JEQ",
    "JLE": "there are only JEQ, JLT and JGT: use JLT, then JEQ",
    "CMP": "the comparison is COMP",
    "MOV": "RMO copies a register; LDA and STA go to and from memory",
    "CALL": "the call is JSUB",
    "RET": "the return is RSUB",
    "HALT": "a jump to itself halts: `HALT J HALT`",
}


class Unit(NamedTuple):
    """The statements of one control section. `start` is the operand of START, and 0 for a CSECT."""

    name: Name | None
    start: int
    statements: list[Statement]


class Walk:
    """`starts` gives each block's offset. Without it, this walk is the one that measures them."""

    def __init__(
        self, unit: Unit, module: Module, context: Context, low: int, starts: dict[str, int] | None
    ) -> None:
        is_movable = unit.start == 0 and (context.has_masks or not context.is_plain)
        self.unit = unit
        self.section = section = ControlSection(module, context, low, is_movable=is_movable)
        self.is_measuring = starts is None
        self.lowest = unit.start
        self.has_fixed_parts = False
        self.block = ""
        self.counters = {name: (section.main, offset) for name, offset in (starts or {}).items()}
        self.homes = {"": section.main}  # while measuring, each block's own place
        self.before_org: dict[str, tuple[Section, int]] = {}
        self.entries: list[Entry] = []
        self.exports: list[Name] = []
        self.imports: list[Name] = []
        self.equates: dict[Statement, Expression] = {}
        self.entry_point: Expression | None = None

    def run(self) -> None:
        section, statements = self.section, self.unit.statements
        section.offset = section.main.size = self.unit.start - section.low
        self._define_early()
        for statement in statements:
            mnemonic, first = statement.mnemonic, section.offset
            if statement.label and mnemonic not in ("EQU", "START", "CSECT"):
                self._attempt(Walk._label, statement)
            if mnemonic == "END" and section.dialect.reads_after_end:
                self._enter("")
            index = len(self.entries)
            if statement.word:
                self._attempt(_DIRECTIVES.get(mnemonic, Walk._instruction), statement)
            if statement.operand and statement.rest[:1] in ("+", "-", "*", "/", "X"):
                self._check_comment(statement)
            if mnemonic in ("USE", "ORG", "LTORG", "END"):
                self.entries.insert(index, Entry(statement, self.block, section.offset, 0))
            else:
                self.entries.append(Entry(statement, self.block, first, section.offset - first))
        self._flush_pool()
        section.later_labels.clear()

    def constant(self, statement: Statement) -> int:
        """The value of an operand that uses only numbers and EQUs, in place of a walk."""
        self._define_early()
        return self.section.number(self._expression(statement))

    def measured(self) -> tuple[int, dict[str, int]]:
        """The lowest address, and each block's offset from it."""
        starts, end = {}, -self.lowest
        for name, home in self.homes.items():
            starts[name] = end if name else self.unit.start - self.lowest
            end += home.size
        return self.lowest, starts

    def _attempt(self, action: Callable[[Walk, Statement], None], statement: Statement) -> None:
        try:
            action(self, statement)
        except Mistake as mistake:
            self.section.report.add(mistake.diagnostic)

    def _define_early(self) -> None:
        """The section's name, and the EQUs that RESB or ORG may need before it comes to them."""
        section, name = self.section, self.unit.name
        named = [each for each in self.unit.statements if each.mnemonic not in ("START", "CSECT")]
        uses = Counter(each.label.name for each in named if each.label)
        section.later_labels, section.names = set(uses), list(uses)
        if name and name.name not in uses:  # `SUM START 0` often has a `SUM RESW 1`
            section.label(name).binding = "global"
            section.names.append(name.name)
        for each in named:
            is_only_definition = each.mnemonic == "EQU" and each.label and uses[each.label.name] == 1
            if is_only_definition and not re.search(_USES_THE_COUNTER, each.operand):
                self._attempt(Walk._equ, each)

    def _check_comment(self, statement: Statement) -> None:
        """A stray blank turns the rest of an operand into a comment."""
        term = re.match(r"[-+*/]\s*(\w+)", statement.rest)
        if term and (term[1].isdigit() or term[1] in self.section.later_labels):
            cut, help = term[0], "close up the blanks, or put a dot before the comment"
        elif statement.rest.partition(".")[0].strip() == "X" and "," not in statement.operand:
            cut, help = "X", f"to index, write `{statement.operand},X`"
        else:
            return
        message = f"the operand ends here, so `{cut}` is part of the comment"
        self.section.report.add(warning("cut-operand", message, statement.operand_span, help=help))

    def _expression(self, statement: Statement) -> Expression:
        cursor = operands.tokens_of(statement)
        expression = operands.expression(cursor, self.section.here)
        operands.expect_end(cursor)
        return expression

    def _label(self, statement: Statement) -> None:
        if statement.label:
            self.section.label(_valid(statement.label))

    def _instruction(self, statement: Statement) -> None:
        if not statement.mnemonic:
            raise _unknown(statement, self.section.context.mnemonics)
        encoding.instruction(self.section, statement)
        if self.section.low + self.section.offset > self.section.context.memory_size:
            self._check_room(0, statement.span)

    # Storage

    def _define(self, statement: Statement) -> None:
        data.define(self.section, statement)
        self._check_room(0, statement.span)

    def _reserve(self, statement: Statement) -> None:
        size = self.section.number(self._expression(statement)) * _ITEM_SIZES[statement.mnemonic]
        self._check_room(size, statement.span)
        self.section.reserve(size, statement.span)

    def _check_room(self, size: int, span: Span) -> None:
        context = self.section.context
        if self.section.low + self.section.offset + size > context.memory_size:
            message = f"this takes the program past the end of memory, which is {context.memory_size:,} bytes"
            raise Mistake(error("too-large", message, span, help=context.memory_help))

    def _flush_pool(self, statement: Statement | None = None) -> None:
        section = self.section
        for literal in section.pool.values():
            literal.address, first = section.here, section.offset
            data.place(section, literal.value, 3, literal.span)
            self.entries.append(Entry(literal, self.block, first, section.offset - first))
        section.pool.clear()

    # The location counter

    def _use(self, statement: Statement) -> None:
        if statement.operand and not re.fullmatch(r"[\w$]+", statement.operand):
            raise Mistake(error("syntax", "expected the name of a block", statement.operand_span))
        self._enter(statement.operand)
        self.section.reserve(0, statement.span)  # it ends a text record

    def _enter(self, block: str) -> None:
        self.counters[self.block] = self.section.section, self.section.offset
        if block not in self.counters:
            self.homes[block] = Section(block, "code")
            self.counters[block] = self.homes[block], 0
        self.block = block
        self._go(*self.counters[block])

    def _go(self, home: Section, offset: int) -> None:
        self.section.switch(home)
        self.section.offset, home.size = offset, max(home.size, offset)

    def _org(self, statement: Statement) -> None:
        section = self.section
        here = section.section, section.offset
        if statement.operand:
            target = self._place_of(section.value(self._expression(statement)), statement.operand_span)
            if self.before_org.setdefault(self.block, here) == target:
                del self.before_org[self.block]
        else:
            target = self.before_org.pop(self.block, here)
        self._go(*target)
        section.reserve(0, statement.span)

    def _place_of(self, value: Sum, span: Span) -> tuple[Section, int]:
        section, home = self.section, value.base
        if value.terms and not isinstance(home, Section):
            raise Mistake(
                error("address-arithmetic", "ORG needs a number or an address in this section", span)
            )
        address = section.numeric(value)
        if not section.low <= address <= section.context.memory_size:
            raise Mistake(error("out-of-range", f"there is no address {address} to go to", span))
        self.has_fixed_parts |= home is None
        if home is None or home is section.main:
            if address < self.unit.start and section.dialect.start_radix == 16:
                message = f"this goes back to {address:X}, before the program's start at {self.unit.start:X}"
                section.report.add(
                    warning("org-before-start", message, span, help="only START is hexadecimal")
                )
            self.lowest = min(self.lowest, address)
        if isinstance(home, Section):
            return home, value.number
        is_apart = self.is_measuring and self.block  # a fixed address is no part of the block's length
        return Section("", "code") if is_apart else section.main, address - section.low

    # Symbols

    def _equ(self, statement: Statement) -> None:
        if statement.label is None:
            raise Mistake(error("missing-label", "EQU needs a label to define", statement.span))
        if statement not in self.equates:
            self.equates[statement] = self._expression(statement)
            symbol = self.section.equate(_valid(statement.label), self.equates[statement])
            symbol.is_label = statement.operand == "*"

    def _base(self, statement: Statement) -> None:
        self.section.base = base = self._expression(statement) if statement.mnemonic == "BASE" else None
        if base:  # its symbols must exist even if nothing needs it
            self.equates[statement] = base

    def _link(self, statement: Statement) -> None:
        cursor = operands.tokens_of(statement)
        while True:
            if cursor.peek().kind != "name":
                raise cursor.unexpected("a symbol")
            name = Name(*cursor.take()[1:])
            (self.exports if statement.mnemonic == "EXTDEF" else self.imports).append(name)
            if statement.mnemonic == "EXTREF":
                self.section.declare(name)
                self.section.names.append(name.name)
            if not cursor.accept(","):
                return operands.expect_end(cursor)

    def _end(self, statement: Statement) -> None:
        self._flush_pool()
        if statement.operand:
            self.entry_point = self._expression(statement)

    def _nothing(self, statement: Statement) -> None:
        """START and CSECT were dealt with when the file was cut into sections."""

    def _stray_mend(self, statement: Statement) -> None:
        raise Mistake(error("macro-syntax", "this MEND has no MACRO", statement.span))

    # Pass 2

    def finish(self) -> None:
        section = self.section
        section.finish()
        for statement, expression in self.equates.items():
            try:
                section.checked(section.value(expression), statement.operand_span)
            except Mistake as mistake:
                section.report.add(mistake.diagnostic)
        self._settle_linkage()
        if self.entry_point:
            try:
                section.module.entry = self._entry_symbol(self.entry_point)
            except Mistake as mistake:
                section.report.add(mistake.diagnostic)
        is_control_section = any(each.mnemonic == "CSECT" for each in self.unit.statements[:1])
        is_whole = not (self.exports or self.imports or is_control_section)
        if not section.is_movable or section.is_pinned or (self.has_fixed_parts and is_whole):
            section.main.address = section.low

    def _settle_linkage(self) -> None:
        """Symbols are put in the order of EXTDEF and EXTREF, which the D and R records keep."""
        section, linked = self.section, dict[str, Symbol]()
        for name in self.exports:
            if symbol := section.symbol(name.name):
                linked[name.name], symbol.binding = symbol, "global"
            else:
                message = f"EXTDEF names `{name.name}`, which this section does not define"
                help = did_you_mean(name.name, section.names) or "EXTREF names what another section defines"
                section.report.add(error("undefined-symbol", message, name.span, help=help))
        for name in self.imports:
            if symbol := section.symbol(name.name):
                message = f"EXTREF names `{name.name}`, which this section defines itself"
                section.report.add(
                    error("duplicate-symbol", message, name.span).also(symbol.span, "defined here")
                )
            section.external(name)
            linked[name.name] = section.module.symbols[name.name]
        section.module.symbols = {**linked, **section.module.symbols}

    def _entry_symbol(self, expression: Expression) -> Symbol:
        section, span = self.section, expression.span
        value = section.value(expression)
        if value.terms and value.base is not section.main:
            raise Mistake(error("bad-entry", "END must name an address in the first section", span))
        first = self.unit.statements[0]
        repeats_start = not value.terms and first.mnemonic == "START" and span.text in (first.operand, "0")
        offset = (self.unit.start if repeats_start else section.numeric(value)) - section.low
        if not 0 <= offset <= section.main.size:
            message = f"the program would start at {offset + section.low:X}, which is outside it"
            section.report.add(warning("bad-entry", message, span, help="name its first instruction"))
        return Symbol(span.text, section.main, offset, span=span)


_DIRECTIVES: dict[str, Callable[[Walk, Statement], None]] = {
    **dict.fromkeys(data.SIZES, Walk._define),
    **dict.fromkeys(_ITEM_SIZES, Walk._reserve),
    "START": Walk._nothing,
    "CSECT": Walk._nothing,
    "END": Walk._end,
    "LTORG": Walk._flush_pool,
    "USE": Walk._use,
    "ORG": Walk._org,
    "EQU": Walk._equ,
    "BASE": Walk._base,
    "NOBASE": Walk._base,
    "EXTDEF": Walk._link,
    "EXTREF": Walk._link,
    "MEND": Walk._stray_mend,
}


def _valid(label: Name) -> Name:
    if label.name[0].isdigit() or "&" in label.name or ">" in label.name or label.name[0] == "+":
        message = f"`{label.name}` cannot be a label"
        raise Mistake(error("bad-label", message, label.span, help="use a letter, then letters and digits"))
    return label


def _unknown(statement: Statement, mnemonics: list[str]) -> Mistake:
    word, span, label = statement.word.upper(), statement.word_span, statement.label
    help = _FROM_OTHER_MACHINES.get(word) or did_you_mean(word, mnemonics)
    if word[0] == "+" and word[1:] in mnemonics:
        help = "only instructions that take an address have a format 4"
    elif word in IN_MACROS:
        help = f"{word} works only between MACRO and MEND"
    elif label and not help and (guess := closest(label.name.upper(), mnemonics)):
        help = f"`{label.name}` was taken as a label; did you mean `{guess}`?"
    return Mistake(
        error("unknown-mnemonic", f"`{statement.word}` is not an instruction or directive", span, help=help)
    )

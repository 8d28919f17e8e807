"""One MIPS file on its way to an object: its sections, its names, and the modes that `.set` changes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepdown.assembler.assembly import Assembly
from stepdown.assembler.expressions import Expression, Grammar, Known, Name, Sum
from stepdown.assembler.tokens import Cursor, Token
from stepdown.isa.cpu import DELAY_SLOTS
from stepdown.machines.mips.dialects import BYTE_ORDER, PSEUDO, Choice, bare_code, fills_own_slots
from stepdown.machines.mips.instructions import ARCHITECTURE, HARDWARE
from stepdown.machines.mips.layout import MEMORY, SELF_MODIFYING
from stepdown.machines.mips.syntax.literals import Literals
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile, Reference, Section, SectionKind, Symbol
from stepdown.source.diagnostics import Mistake, Report, error
from stepdown.source.text import Source, Span

if TYPE_CHECKING:
    from stepdown.machines.mips.syntax.strict import Strictness

REGISTERS = {
    name: register
    for register in ARCHITECTURE.registers
    for name in (register.name, *register.aliases)
    if name[0] == "$"
}
REGISTERS |= {name.upper(): register for name, register in REGISTERS.items()}


def _precedence(*levels: str) -> dict[str, int]:
    return {operator: rank for rank, level in enumerate(levels, 1) for operator in level.split()}


_C_ORDER = _precedence("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_GNU_ORDER = _precedence("||", "&&", "== != <> < <= > >=", "+ -", "| & ^", "* / % << >>")


def _chosen(names: dict[str, bool]) -> frozenset[str]:
    return frozenset(name for name, is_chosen in names.items() if is_chosen)


class Unit(Assembly):
    def __init__(self, source: Source, choice: Choice, settings: Settings, report: Report) -> None:
        self.dialect = dialect = choice.dialect
        self.literals = Literals(choice, report)
        self.grammar = Grammar(_GNU_ORDER if dialect.shifts_bind_tightest else _C_ORDER, self._atom)
        self.registers = dict(REGISTERS)
        self.strict: Strictness | None = None
        self.takes_pseudos = PSEUDO.flag(settings) or bool(source.origins)

        # An author who knows of delay slots says so. Then `reorder` mode fills them for the rest.
        self.expects_slots = dialect.has_delay_slots or (
            "noreorder" in source.text.lower() and fills_own_slots(bare_code(source))
        )
        self.fills_slots = self.expects_slots and dialect.honours_noreorder
        self.has_slots = self.fills_slots or settings.delay_slots
        self._code_traits = _chosen({DELAY_SLOTS: self.has_slots, HARDWARE: dialect.runs_as_hardware})
        self._has_writable_code = SELF_MODIFYING.flag(settings) and not source.origins
        self.switches = {"reorder": True, "at": True}
        self.saved_switches: list[dict[str, bool]] = []
        self.saved_gp = 0  # where `.cprestore` put it

        is_big = BYTE_ORDER.text(settings) == "big"
        module = ObjectFile(source.name, "mips", "big" if is_big else "little", dialect.name)
        module.source, module.dialect_evidence = source, choice.evidence
        is_compact = MEMORY.text(settings).startswith("compact") and not dialect.has_pic
        self.modes = _chosen(  # they select rows of the pseudo-instruction table
            {dialect.name or "default": True, "fixed": dialect.has_pic, "big": is_big, "compact": is_compact}
        )

        self.sections: dict[str, Section] = {}
        super().__init__(module, ARCHITECTURE, self.new_section(".text", "code"), report)
        self.previous_section = self.section
        self.section_stack: list[Section] = []
        self.is_discarding = False  # in a section of debugging data
        self.aligns_data = True
        self.loose_labels: list[Symbol] = []  # those with nothing after them yet

        self.string_labels: set[str] = set()
        self.constants: dict[str, int] = {}
        self.sizes: list[tuple[Name, Expression]] = []
        self.externs: list[tuple[Name, int]] = []
        self.locals: set[str] = set()
        self._is_address: dict[str, bool] = {}
        self._unread: list[Source] = [source]
        self._constants_ahead: set[str] = set()
        self._numbered: dict[str, int] = {}
        self._is_pass_1 = True

    # Sections

    def new_section(self, name: str, kind: SectionKind, address: int | None = None) -> Section:
        traits = self._code_traits if kind == "code" else frozenset()
        section = self.sections[name] = Section(name, kind, address, 4, traits)
        if kind == "code" and self._has_writable_code:
            section.permissions = "rwx"
        return section

    def enter(self, section: Section) -> None:
        self.previous_section = self.section
        self.switch(section)
        self.loose_labels.clear()
        self.aligns_data = True
        self.is_discarding = False

    def align_with_labels(self, multiple: int, span: Span) -> None:
        """Labels name what comes after them, so they move with it."""
        start = self.offset
        self.align(multiple, span)
        for symbol in self.loose_labels if self.offset != start else ():
            symbol.value = self.offset

    # Names

    def name(self, cursor: Cursor) -> Name:
        token = cursor.peek()
        if token.kind != "name" or token.text in self.registers:
            raise cursor.unexpected("a name")
        return Name(cursor.take().text, token.span)

    def place_label(self, token: Token) -> None:
        name = token.text
        if token.kind == "number" and name.isdecimal():
            self._numbered[name] = self._numbered.get(name, 0) + 1
            name = f".L{name}@{self._numbered[name]}"
        elif token.kind != "name" or name in self.registers:
            help = "a label is letters, digits, `_` and `.`, and does not begin with a digit"
            help = "that is a register's name" if name in self.registers else help
            raise Mistake(error("bad-label", f"`{name}` cannot be a label", token.span, help=help))
        self.loose_labels.append(self.label(Name(name, token.span)))

    def assign(self, name: Name, cursor: Cursor) -> None:
        """`name = expression`, which may be repeated with other values, or `name = $register`."""
        if cursor.peek().text in self.registers:
            self.registers[name.name] = self.registers[cursor.take().text]
            return
        expression = self.grammar.parse(cursor)
        is_address = self.is_address(expression)
        number = None if is_address else self.known(expression)
        self.forget(name.name)
        self.equate(name, expression if number is None else Known(Sum(number), expression.span))
        self._is_address[name.name] = is_address
        self.constants.pop(name.name, None)
        if number is not None:
            self.constants[name.name] = number

    def look_ahead_in(self, source: Source) -> None:
        """Note that `source` too may define constants after their use."""
        self._unread.append(source)

    def is_address(self, expression: Expression) -> bool:
        """Judged by its form, since pass 1 must choose an instruction before every name is defined."""
        return self._addresses_in(expression) != 0

    def _addresses_in(self, expression: Expression) -> int:
        if isinstance(expression, Known):
            return len(expression.value.terms)
        if not isinstance(expression, Name):
            sign = {"+": 1, "-": -1}.get(expression.operator)
            return (
                self._addresses_in(expression.left) + sign * self._addresses_in(expression.right)
                if sign
                else 0
            )
        while self._unread:
            text = self._unread.pop().text
            if "=" in text:
                self._constants_ahead.update(re.findall(r"(?m)^[ \t]*+([\w.$]++)[ \t]*=(?![ \t]*\.$)", text))
            if ".equ" in text or ".set" in text:
                self._constants_ahead.update(re.findall(r"\.(?:equ|equiv|set)[ \t]+([\w.$]++)[ \t]*,", text))
        name = expression.name
        return self._is_address.get(name, name not in self._constants_ahead)

    # Values

    def known(self, expression: Expression) -> int | None:
        """The expression's value, if it is a number that can be worked out already."""
        uses = len(self.module.references)
        try:
            value = self.value(expression)
            if not value.terms:
                return value.number
        except _NotYet:
            pass
        del self.module.references[uses:]  # pass 2 will count them
        return None

    def number_now(self, cursor: Cursor) -> int:
        """Read an expression that decides sizes, and so cannot wait for pass 2."""
        expression = self.grammar.parse(cursor)
        try:
            return self.number(expression)
        except _NotYet as missing:
            name: Name = missing.args[0]
            message = f"`{name.name}` must be a number that is defined before this line"
            raise Mistake(error("undefined-symbol", message, name.span)) from None

    def undefined(self, name: Name) -> Sum:
        """Any name may come from another file, but for those that cannot be exported."""
        if self._is_pass_1:
            raise _NotYet(name)
        if name.name.startswith(".L") and "@" in name.name:
            number = name.name[2:].partition("@")[0]
            raise Mistake(error("undefined-symbol", f"there is no `{number}:` in that direction", name.span))
        if name.name[0] == "$":
            from stepdown.machines.mips.syntax.advice import unknown_dollar_name

            raise Mistake(unknown_dollar_name(name))
        return self.external(name)

    def external(self, name: Name) -> Sum:
        if self._is_pass_1:
            raise _NotYet(name)
        return super().external(name)

    def finish(self) -> ObjectFile:
        self._is_pass_1 = False
        return super().finish()

    def _atom(self, cursor: Cursor) -> Expression:
        """atom = number | character | name | "." | digits ("b" | "f")"""
        kind, text, span = token = cursor.peek()
        value: Expression
        if kind == "number" and text[-1] in "bf" and text[:-1].isdecimal():
            value = Name(f".L{text[:-1]}@{self._numbered.get(text[:-1], 0) + (text[-1] == 'f')}", span)
        elif kind == "number":
            value = Known(Sum(self.literals.integer(token)), span)
        elif kind == "character":
            value = Known(Sum(self.literals.character(token)), span)
        elif text in self.constants:
            self.module.references.append(Reference(text, span))
            value = Known(Sum(self.constants[text]), span)
        elif kind == "name" and text not in self.registers:
            value = Known(self.here, span) if text == "." else Name(text, span)
        else:
            from stepdown.machines.mips.syntax.advice import not_a_value

            raise Mistake(not_a_value(cursor))
        cursor.position += 1
        return value


class _NotYet(Exception):
    """Pass 1 met a name that is not defined so far."""

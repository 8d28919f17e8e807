"""Choose how an instruction reaches its operand in memory.

Addresses have 20 bits but the instruction has room for 12, so it holds a distance. We try the
distance from the next instruction (-2048..2047), then from the address promised by BASE (0..4095):

    0020  J LOOP    LOOP is at 0010; 0010 - 0023 = -13 hex  ->  3F2FED

If neither fits we report it and suggest `+J`. Widening it ourselves would move every label that
pass 1 has already placed. SicTools first tries a direct address and then the SIC form.
"""

from __future__ import annotations

import re

from stepdown.assembler.assembly import Site
from stepdown.assembler.expressions import Binary, Expression, Known, Name, Sum
from stepdown.isa.table import Instruction
from stepdown.machines.sic.instructions import XE
from stepdown.machines.sic.instructions.forms import IMMEDIATE, INDIRECT, SIMPLE
from stepdown.machines.sic.registers import SIC_MEMORY, XE_MEMORY
from stepdown.machines.sic.relocations import SIC_ADDRESS, modification
from stepdown.machines.sic.syntax import data, operands
from stepdown.machines.sic.syntax.lines import Statement
from stepdown.machines.sic.syntax.section import ControlSection, Literal
from stepdown.objects.model import Symbol
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.tuples import NamedTuple

SIC_FORM, DIRECT, FROM_PC, FROM_BASE = range(4)  # the order of a mnemonic's rows

_MODES = {"#": IMMEDIATE, "@": INDIRECT}
_USUAL = re.compile(r"([#@]?(\(B\)\+)?)(?:([A-Za-z_$][\w$]*)|([0-9]{1,9}))(, ?X)?")


class Reach(NamedTuple):
    """The rule that was used, with the addresses of the operand, the next instruction and any BASE."""

    rule: str
    target: int
    pc: int
    base: int | None


class MemoryOperand:
    """An instruction with a memory operand: [# | @] [(B)+] expression [,X], or a literal."""

    __slots__ = ("base", "is_from_b", "ni", "rows", "section", "statement", "target", "x")

    def __init__(self, section: ControlSection, statement: Statement, rows: list[Instruction]) -> None:
        self.section, self.statement, self.rows = section, statement, rows
        self.base, self.is_from_b = section.base, False
        self.target: Expression | Literal
        self.ni = _MODES.get(statement.operand[:1], SIMPLE)
        if usual := _USUAL.fullmatch(statement.operand):  # nearly every operand: no need for tokens
            _, from_b, name, digits, index = usual.groups()
            self.is_from_b = bool(from_b)
            first = statement.operand_at + usual.end(1)
            span = statement.line.span(first, first + len(name or digits))
            self.target, self.x = Name(name, span) if name else Known(Sum(int(digits)), span), bool(index)
        else:
            self._parse()
        if self.ni != SIMPLE:
            self._check_mode()

    def _parse(self) -> None:
        section, statement = self.section, self.statement
        if statement.operand.startswith("="):
            self.target, cursor = data.literal(section, statement)
        else:
            cursor = operands.tokens_of(statement, self.ni != SIMPLE)
            self.is_from_b = [each.text for each in cursor.tokens[:4]] == ["(", "B", ")", "+"]
            cursor.position += 4 * self.is_from_b
            self.target = operands.expression(cursor, section.here)
            first = cursor.tokens[0]
            if section.dialect.drops_tails and isinstance(self.target, Binary) and first.kind != "mark":
                message = f"this is evaluated whole, where SicTools takes only `{first.text}`"
                section.differs_from_peer(message, self.target.span)
        self.x = cursor.accept(",")
        if self.x and not (cursor.accept("X") or cursor.accept("x")):
            raise cursor.unexpected(
                "`X`", "only X can index; the instruction's name says which register it uses"
            )
        operands.expect_end(cursor)

    def _check_mode(self) -> None:
        span, context = self.statement.operand_span, self.section.context
        if self.x and not (self.ni == INDIRECT and context.allows_indexed_indirect):
            mode = "immediate" if self.ni == IMMEDIATE else "indirect"
            help = "add X yourself, as with `ADDR X,A`"
            if self.ni == INDIRECT:
                help += ", or allow this with `--set indexed-indirect=true`"
            raise Mistake(error("bad-mode", f"{mode} addressing cannot be indexed", span, help=help))
        if self.ni == IMMEDIATE and self.rows[0].group == "store":
            message = "a store cannot be immediate, so the `#` has no effect"
            context.report.add(warning("bad-mode", message, span))

    def encode(self, site: Site) -> int:
        section, target = self.section, self.target
        value = target.address if isinstance(target, Literal) else self._value(target)
        if self.statement.mnemonic[0] == "+":
            return self._format_4(site, value)
        if value.terms and value.base is not section.main:
            name = next(base.name for base, _ in value.terms if isinstance(base, Symbol))
            message = f"`{name}` is external, so it may be anywhere in memory and needs format 4"
            raise Mistake(error("needs-format-4", message, target.span, help=self._use_format_4()))
        if section.context.is_plain:
            return self._sic_form(site, value)
        return self._format_3(site, value)

    def _value(self, target: Expression) -> Sum:
        section = self.section
        try:
            return section.checked(section.value(target), target.span)
        except Mistake as mistake:
            if isinstance(target, Name) and section.context.architecture.register(target.name):
                twin = f"{self.statement.mnemonic}R"
                way = f"{twin} works on registers" if twin in XE.by_mnemonic else "RMO copies one to another"
                help = f"{target.name} is a register, but {self.statement.word} needs an address; {way}"
                raise Mistake(mistake.diagnostic._replace(help=help)) from None
            raise

    def _record(self, site: Site, rule: str, target: int, size: int = 3) -> None:
        section = self.section
        base = section.numeric(section.base_value(self.base)) if self.base else None
        site.section.choices[site.offset] = Reach(rule, target, section.low + site.offset + size, base)

    def _sic_form(self, site: Site, value: Sum) -> int:
        address = self.section.numeric(value)
        if not 0 <= address < SIC_MEMORY:
            help = "SIC/XE has more memory: use `-m sicxe`" if address > 0 else ""
            message = f"the address {address} is outside plain SIC's memory, 0 to {SIC_MEMORY - 1}"
            raise Mistake(error("out-of-range", message, self.target.span, help=help))
        self.section.move_with_section(site, SIC_ADDRESS, value, self.target.span)
        self._record(site, "sic", address)
        return self.rows[SIC_FORM].encode(x=self.x, address=address)

    def _format_4(self, site: Site, value: Sum) -> int:
        number, span = self.section.numeric(value), self.target.span
        if self.is_from_b:
            raise Mistake(error("bad-mode", "format 4 cannot be base-relative", span))
        if not value.terms:
            self._check_sign(number, XE_MEMORY)
        lowest = -XE_MEMORY // 2 if value.terms or self.ni == IMMEDIATE else 0
        if not lowest <= number < XE_MEMORY:
            help = f"a literal holds a whole word: `={number}`" if self.ni == IMMEDIATE else ""
            raise Mistake(error("out-of-range", f"{number} does not fit in 20 bits", span, help=help))
        self.section.modify(site, 1, 5, value, span)
        self._record(site, "format 4", number, 4)
        return self.rows[0].encode(ni=self.ni, x=self.x, address=number)

    def _check_sign(self, number: int, limit: int) -> None:
        if -limit // 2 <= number < 0 and self.ni == IMMEDIATE:
            message = f"an immediate operand has no sign, so this is {number + limit}"
            help = f"for {number}, use the literal `={number}`"
            self.section.report.add(warning("negative-immediate", message, self.target.span, help=help))

    def _format_3(self, site: Site, value: Sum) -> int:
        section, rows, ni, x = self.section, self.rows, self.ni, self.x
        number, reaches_anywhere = section.numeric(value), section.dialect.reaches_anywhere
        if not value.terms and (-2048 if ni == IMMEDIATE else 0) <= number < 4096:
            self._check_sign(number, 4096)
            self._record(site, "number", number)
            return rows[FROM_BASE if self.is_from_b else DIRECT].encode(ni=ni, x=x, disp=number)
        if self.is_from_b:
            raise Mistake(error("out-of-range", "a distance from B is a number, 0 to 4095", self.target.span))
        # Reaching a plain number from an address, or the reverse, works only where the section is now.
        distance = number - (section.low + site.offset + 3)
        is_address = bool(value.terms) or (reaches_anywhere and isinstance(self.target, Name))
        if is_address and -2048 <= distance < 2048:
            section.is_pinned |= not value.terms
            self._record(site, "pc", number)
            return rows[FROM_PC].encode(ni=ni, x=x, disp=distance)
        base = section.base_value(self.base) if self.base else None
        if base and all(each is section.main for each, _ in base.terms) and (is_address or ni != IMMEDIATE):
            from_base = number - section.numeric(base)
            if 0 <= from_base < 4096:
                section.is_pinned |= base.terms != value.terms
                self._record(site, "base", number)
                return rows[FROM_BASE].encode(ni=ni, x=x, disp=from_base)
        if reaches_anywhere and 0 <= number < (2048 if ni == IMMEDIATE else 4096):
            self._warn_of_fallback("a direct address, which works only in the first 4096 bytes")
            section.move_with_section(site, modification(3, 1, True), value, self.target.span)
            self._record(site, "direct", number)
            return rows[DIRECT].encode(ni=ni, x=x, disp=number)
        may_fall_back = reaches_anywhere or isinstance(self.target, Literal)
        if may_fall_back and ni == SIMPLE and 0 <= number < SIC_MEMORY:
            self._warn_of_fallback("the plain SIC form, which works only in the first 32768 bytes")
            return self._sic_form(site, value)
        raise self._out_of_reach(value, distance, base)

    def _warn_of_fallback(self, form: str) -> None:
        message = f"this is out of reach of PC and BASE, so it is assembled with {form}"
        self.section.report.add(warning("out-of-reach", message, self.target.span, help=self._remedy()))

    def _out_of_reach(self, value: Sum, distance: int, base: Sum | None) -> Mistake:
        span, number = self.target.span, self.section.numeric(value)
        if not value.terms:
            message = f"{number} does not fit in the 12 bits of format 3"
            help = (
                self._use_format_4()
                if 0 <= number < XE_MEMORY
                else f"a literal holds a whole word: `={number}`"
            )
            return Mistake(error("out-of-range", message, span, "the range is 0 to 4095", help))
        label = (
            f"{abs(distance)} bytes {'ahead' if distance > 0 else 'back'}; PC-relative spans -2048 to 2047"
        )
        far = error("out-of-reach", "format 3 cannot reach this address", span, label, self._remedy())
        if self.base is None or base is None:
            return Mistake(far.noting("no BASE is in effect"))
        gap = number - self.section.numeric(base)
        return Mistake(
            far.also(self.base.span, f"it is {gap} bytes from this; base-relative spans 0 to 4095")
        )

    def _remedy(self) -> str:
        if isinstance(self.target, Literal):
            return "put an LTORG nearer, after a J or an RSUB"
        return f"{self._use_format_4()}, or load B with an address just before it and say so with BASE"

    def _use_format_4(self) -> str:
        return f"use format 4, `+{self.statement.word} {self.statement.operand}`"

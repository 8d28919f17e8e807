"""Assemble one instruction, from its rows in the table."""

from __future__ import annotations

import re

from stepdown.assembler.assembly import Site
from stepdown.assembler.expressions import Expression
from stepdown.assembler.tokens import Cursor
from stepdown.isa.operands import Bank, Selector
from stepdown.isa.table import Instruction
from stepdown.machines.sic.instructions import SIC, XE
from stepdown.machines.sic.syntax import operands
from stepdown.machines.sic.syntax.addressing import MemoryOperand
from stepdown.machines.sic.syntax.dialects import xe_feature
from stepdown.machines.sic.syntax.lines import Statement
from stepdown.machines.sic.syntax.section import ControlSection
from stepdown.source.diagnostics import Mistake, error


def instruction(section: ControlSection, statement: Statement) -> None:
    rows = XE.by_mnemonic.get(statement.mnemonic) or SIC.by_mnemonic[statement.mnemonic]
    row, is_plain = rows[0], section.context.is_plain
    if not row.written and not is_plain:
        row = rows[-1]  # RSUB in format 3, not the SIC form
    size, span = row.width // 8, statement.span
    try:
        if is_plain and (feature := xe_feature(statement)):
            help = "plain SIC was asked for; `-m sicxe` assembles this"
            raise Mistake(error("needs-sicxe", f"{feature} exists only on SIC/XE", span, help=help))
        if "address" in row.fields:
            section.defer(size, span, "instruction", MemoryOperand(section, statement, rows).encode)
        else:
            _register_form(section, statement, row)
    except Mistake:
        section.reserve(size, span, "instruction")  # so that later addresses, and errors, are right
        raise


def _register_form(section: ControlSection, statement: Statement, row: Instruction) -> None:
    """Formats 1 and 2."""
    cursor = operands.tokens_of(statement) if row.written else Cursor([])
    numbers: dict[str, int] = {}
    expressions: dict[str, Expression] = {}
    for name in row.written:
        if (numbers or expressions) and not cursor.accept(","):
            raise cursor.unexpected("`,`", f"the form is `{re.sub('[{}]', '', row.syntax)}`")
        kind = row.operands[name]
        if isinstance(kind, Bank):
            numbers[name] = _register(cursor, kind, statement)
        else:
            expressions[name] = operands.expression(cursor, section.here)
    operands.expect_end(cursor)

    def encode(site: Site) -> int:
        for name, expression in expressions.items():
            field, kind, number = row.fields[name], row.operands[name], section.number(expression)
            bias = 1 if isinstance(kind, Selector) and kind.names else 0  # a count is stored less one
            if not field.lowest <= number - bias <= field.highest:
                message = (
                    f"{row.mnemonic} takes {field.lowest + bias} to {field.highest + bias}, not {number}"
                )
                raise Mistake(error("out-of-range", message, expression.span))
            numbers[name] = number - bias
        return row.encode(**numbers)

    section.defer(row.width // 8, statement.span, "instruction", encode)


def _register(cursor: Cursor, bank: Bank, statement: Statement) -> int:
    wanted = cursor.peek().text.upper()
    for number, register in bank.registers.items():
        if register.name == wanted:
            cursor.take()
            return number
    help = "the registers are " + ", ".join(register.name for register in bank.registers.values())
    twin = statement.mnemonic.removesuffix("R")
    if twin != statement.mnemonic and twin in SIC.by_mnemonic:
        help += f"; {twin} takes a number or an address"
    raise cursor.unexpected("a register", help)

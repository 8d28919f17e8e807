"""Assemble one instruction: choose among its real and pseudo forms, and look after delay slots."""

from __future__ import annotations

from stepdown.machines.mips.instructions import INSTRUCTIONS
from stepdown.machines.mips.instructions.table import PAIR, REGISTER, SINGLE
from stepdown.machines.mips.registers import AT
from stepdown.machines.mips.syntax.encoding import RealForm, emit, real_form
from stepdown.machines.mips.syntax.expansion import Bindings, PseudoForm, pseudo_form, steps
from stepdown.machines.mips.syntax.operands import Operand, read_operands
from stepdown.machines.mips.syntax.pseudo import (
    ADDRESSING,
    INTEGER_ADDRESSING,
    NEVER_LONGER,
    PSEUDOS,
    Pseudo,
    parse,
)
from stepdown.machines.mips.syntax.scanner import Statement, span_of
from stepdown.machines.mips.syntax.unit import REGISTERS, Unit
from stepdown.objects.model import Choice
from stepdown.source.diagnostics import Mistake, error, warning
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

_FIRST_OPERANDS: dict[object, str] = {REGISTER: "rt", SINGLE: "fs", PAIR: "fs"}  # else a hint


class Forms(NamedTuple):
    """One mnemonic's forms, in the order in which they are tried."""

    overriding: list[PseudoForm]
    real: list[RealForm]
    pseudo: list[PseudoForm]


class FilledSlot(NamedTuple):
    """The reason for a `nop` that the source did not write. A `Pseudo` is the reason for its expansion."""


def is_mnemonic(name: str) -> bool:
    return name in INSTRUCTIONS.by_mnemonic or name in PSEUDOS


def pseudo_names() -> list[str]:
    """The mnemonics that a source can write and that have rows in the table."""
    return [name for name in PSEUDOS if name[0] != "." and name[-1] not in "=!"]


def pseudo_rows(mnemonic: str) -> list[Pseudo]:
    """The table's rows for a mnemonic, and the ways to address memory if it is a load or a store."""
    rows = list(PSEUDOS.get(mnemonic, ()))
    for real in INSTRUCTIONS.by_mnemonic.get(mnemonic, ()):
        if real.written[1:] == ("offset", "base"):
            first = _FIRST_OPERANDS.get(real.operands[real.written[0]], "u5")
            forms = INTEGER_ADDRESSING if first == "rt" else ADDRESSING
            summary = "Reach any address, by building it in $at if need be."
            rows += [parse(form.format(op=f"{mnemonic} {first}"), summary) for form in forms]
    return rows


class Instructions:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._forms: dict[tuple[str, frozenset[str]], Forms] = {}
        self._seen: dict[tuple[object, ...], tuple[bytes, bool, Choice | None]] = {}  # most lines recur
        self._owes_slot = False  # the last word was a branch, in code that has delay slots
        self._uses_at = False

    def forms(self, mnemonic: str) -> Forms:
        modes = self.unit.modes
        forms = self._forms.get((mnemonic, modes))
        if forms is None:
            overriding, pseudo = (
                [pseudo_form(row) for row in rows if not row.modes or modes.intersection(row.modes.split())]
                for rows in (PSEUDOS.get(f"{mnemonic}!", ()), pseudo_rows(mnemonic))
            )
            real = [real_form(row) for row in INSTRUCTIONS.by_mnemonic.get(mnemonic, ())]
            forms = self._forms[mnemonic, modes] = Forms(overriding, real, pseudo)
        return forms

    def assemble(self, mnemonic: str, tokens: Statement) -> None:
        unit, span = self.unit, span_of(tokens)
        if unit.offset & 3:
            unit.align_with_labels(4, span)
        unit.loose_labels.clear()
        key = (unit.modes, *[token.text for token in tokens])
        if key in self._seen:
            word, self._owes_slot, choice = self._seen[key]
            if choice:
                unit.section.choices[unit.offset] = choice
            unit.emit(word, span, "instruction")
        else:
            start = unit.offset
            self._assemble_afresh(mnemonic, tokens, span)
            is_one_whole_word = len(unit.section.data) == unit.offset == start + 4
            if is_one_whole_word and not unit.strict and mnemonic[0] != "." and _is_literal(tokens):
                choice = unit.section.choices.get(start)
                self._seen[key] = bytes(unit.section.data[-4:]), self._owes_slot, choice
        if self._owes_slot and unit.fills_slots and unit.switches["reorder"]:
            self._fill_slot(span)

    def _assemble_afresh(self, mnemonic: str, tokens: Statement, span: Span) -> None:
        unit, operands = self.unit, read_operands(self.unit, tokens)
        start, is_in_slot = unit.offset, self._owes_slot
        self._owes_slot = self._uses_at = False
        overriding = self.forms(mnemonic).overriding
        try:
            form = self._expand_first(overriding, operands, span) or self._choose(mnemonic, operands, span)
        except _NoForm as failure:
            from stepdown.machines.mips.syntax.misfits import bad_operands

            step, given = failure.args
            unfit = bad_operands(tokens, self.forms(mnemonic), operands, self.forms(step), given)
            raise Mistake(unfit) from None
        if unit.strict:
            unit.strict.instruction(form.row, operands, span)
        if mnemonic == "syscall" and operands and not unit.dialect.takes_syscall_codes:
            message = "this number does not choose the service; only a handler could read it"
            help = f"write `li $v0, {operands[0].span.text}` before a plain `syscall`"
            unit.report.add(warning("syscall-code", message, operands[0].span, help=help))
        if isinstance(form, PseudoForm):
            for offset in range(start, unit.offset, 4):
                unit.section.choices.setdefault(offset, form.row)
            self._review(form.row, operands, span, unit.offset - start, is_in_slot)
        if mnemonic == ".cprestore" and "pic" in unit.modes:
            unit.saved_gp = operands[0].number or 0
            unit.modes |= {"restoring"}

    def _choose(self, mnemonic: str, operands: list[Operand], span: Span) -> RealForm | PseudoForm:
        forms = self.forms(mnemonic)
        for real in forms.real:
            if emit(self.unit, real, operands, span):
                self._owes_slot = real.is_branch and self.unit.has_slots
                return real
        if found := self._expand_first(forms.pseudo, operands, span):
            return found
        raise _NoForm(mnemonic, operands)

    def _expand_first(
        self, forms: list[PseudoForm], operands: list[Operand], span: Span
    ) -> PseudoForm | None:
        for form in forms:
            bound = form.bind(operands)
            if bound is not None:
                self._expand(form.row.expansion, bound, span)
                return form
        return None

    def _expand(self, expansion: str, bound: Bindings, span: Span) -> None:
        self._uses_at |= "$at" in expansion
        for mnemonic, makers in steps(expansion):
            self._fill_slot(span)
            self._choose(mnemonic, [make(self.unit, bound, span) for make in makers], span)

    def _fill_slot(self, span: Span) -> None:
        if self._owes_slot:
            self.unit.section.choices[self.unit.offset] = FilledSlot()
            self._choose("nop", [], span)

    def _review(self, row: Pseudo, operands: list[Operand], span: Span, size: int, is_in_slot: bool) -> None:
        """Say what is surprising about a pseudo-instruction just here."""
        unit, mnemonic = self.unit, row.syntax.partition(" ")[0]
        if not unit.takes_pseudos and (size > 4 or not _is_respelling(row)):
            message = "this is a pseudo-instruction, and those are switched off"
            raise Mistake(error("pseudo-instruction", message, span, help=f"it stands for: {row.expansion}"))
        if is_in_slot and size > 4:
            message = "this is several instructions, and only the first is in the delay slot"
            unit.report.add(warning("split-delay-slot", message, span))
        if mnemonic in ("div!", "divu!") and operands[1].register:
            message = f"this also puts the quotient in {operands[0].span.text}"
            unit.literals.remark(
                "div-macro", message, span, "write `$0` as a first operand for the bare instruction"
            )
        if operands and operands[-1].is_address and not operands[-1].part:
            self._review_label_as_number(row, operands[-1])
        if self._uses_at:
            is_load = mnemonic[0] == "l"
            for position, operand in enumerate(operands):
                if operand.base is AT or (operand.register is AT and (position or not is_load)):
                    message = "this pseudo-instruction needs $at for itself, so it may spoil this operand"
                    unit.report.add(warning("at-in-use", message, operand.span, help="use another register"))
            if unit.dialect.guards_at and not unit.switches["at"]:
                unit.report.add(
                    warning("at-in-use", "this changes $at, although `.set noat` is in force", span)
                )

    def _review_label_as_number(self, row: Pseudo, label: Operand) -> None:
        """mipsy's users mean the address. To MARS it is an error, and they mostly meant what is there."""
        unit, help = self.unit, "load the value with `lw`, or the address with `la`"
        mnemonic = row.syntax.partition(" ")[0]
        if not row.syntax.endswith(("imm", "any", "symbol")):
            return
        if unit.dialect.cuts_addresses and mnemonic in NEVER_LONGER:
            message = "as in GNU as, this is only the low 16 bits of the label's address"
            unit.report.add(warning("label-as-number", message, label.span, help=help))
        elif unit.strict:
            unit.strict.require("", "a label in place of a number", label.span)
        elif unit.dialect.questions_labels:
            message = "this is the label's address, not the value stored there"
            unit.report.add(warning("label-as-number", message, label.span, help=help))


def _is_respelling(row: Pseudo) -> bool:
    """Whether it is only another way to write the operands of a real instruction, as `$0` is for `$f0`."""
    shapes = [(mnemonic, len(makers)) for mnemonic, makers in steps(row.expansion)]
    return shapes == [(row.syntax.partition(" ")[0].removesuffix("!"), len(pseudo_form(row).holes))]


def _is_literal(tokens: Statement) -> bool:
    """Whether the operands are only registers and numbers, and so mean the same on any line."""
    return all(text in REGISTERS or (kind != "name" and text[-1] not in "bf") for kind, text, _ in tokens[1:])


class _NoForm(Exception):
    """No form of a mnemonic takes these operands. It may be a step of the one that the source wrote."""

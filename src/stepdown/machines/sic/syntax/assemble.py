"""From a source file to its modules, one for each control section."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from stepdown.isa.architecture import Architecture
from stepdown.machines.settings import Settings
from stepdown.machines.sic import options, traits
from stepdown.machines.sic.syntax import dialects, operands
from stepdown.machines.sic.syntax.addressing import Reach
from stepdown.machines.sic.syntax.dialects import DIALECTS, SICTOOLS, XE_DIRECTIVES, Dialect, Parsed
from stepdown.machines.sic.syntax.directives import Unit, Walk
from stepdown.machines.sic.syntax.lines import Statement
from stepdown.machines.sic.syntax.section import Context, Module
from stepdown.objects.model import ObjectFile, Symbol
from stepdown.source.diagnostics import BuildError, Diagnostic, Mistake, Report, error, note, warning
from stepdown.source.text import Source, Span

MAX_FILE_SIZE = 16 << 20


def assemble(sources: Sequence[Source], architecture: Architecture, settings: Settings) -> list[ObjectFile]:
    modules: list[ObjectFile] = []
    failures: list[Diagnostic] = []
    for source in sources:
        try:
            modules += _assemble_file(source, architecture, settings)
        except BuildError as failure:
            failures += failure.diagnostics
    if failures:
        raise BuildError(*failures)
    return modules


def _assemble_file(source: Source, architecture: Architecture, settings: Settings) -> list[Module]:
    report = Report()
    parsed = dialects.parse(source, report)
    given = DIALECTS.get(parsed.pragma("dialect") or settings.dialect or "")
    dialect, reason = (given, "") if given else dialects.infer(parsed)
    could_be_plain = settings.machine is None and not dialects.uses_xe(parsed)
    is_plain = architecture.name == "sic" or (could_be_plain and dialect.has_plain_sic)
    floats = traits.FLOATS.get(parsed.pragma("floats") or options.FLOATS.text(settings))
    context = Context(
        architecture,
        dialect,
        is_plain,
        settings.strict,
        floats == traits.BOOK_FLOATS if floats else dialect.has_book_floats,
        options.RECORDS.text(settings) == "masks",
        options.INDEXED_INDIRECT.flag(settings),
        parsed.mnemonics,
        report,
        {},
    )
    if settings.strict:
        _refuse_other_dialect(parsed, dialect, report)
    if could_be_plain and is_plain == dialect.has_plain_sic:
        context.differences[f"it is assembled for {'plain SIC' if is_plain else 'SIC/XE'}"] = None
    modules, size = [], 0
    for unit in _cut_into_units(parsed, context):
        modules.append(_assemble_unit(unit, parsed, context))
        size += modules[-1].sections[0].size
        if size > MAX_FILE_SIZE:
            message = f"a file's sections may come to {MAX_FILE_SIZE >> 20} MiB"
            raise BuildError(error("too-large", message, unit.statements[0].span))
    if not parsed.statements and not report.errors:
        report.add(error("empty-program", "there is nothing to assemble", Span(source, 0, 0)))
    report.raise_if_failed()
    _check_base_is_loaded(parsed, modules, report)
    if reason and context.differences:
        message = f"{source.name} is read with --dialect {dialect.name}, since {reason}"
        report.add(note("dialect", f"{message}: {', and '.join(context.differences)}"))
    _default_entry(modules)
    if floats:
        modules[0].traits |= {floats}
    if context.allows_indexed_indirect:
        modules[0].traits |= {traits.INDEXED_INDIRECT}
    modules[0].diagnostics = report.diagnostics
    return modules


def _check_base_is_loaded(parsed: Parsed, modules: list[Module], report: Report) -> None:
    """BASE is only a promise. In a program that stands alone, something here must keep it."""
    promise = next((each for each in parsed.statements if each.mnemonic == "BASE"), None)
    if promise is None or any(map(_may_load_b, parsed.statements)):
        return
    reaches = (each for module in modules for each in module.sections[0].choices.values())
    if any(isinstance(each, Reach) and each.rule == "base" and each.base for each in reaches):
        message = "instructions count from this BASE, but nothing ever loads B"
        help = f"BASE only tells the assembler; put `+LDB #{promise.operand}` before them"
        report.add(warning("base-not-loaded", message, promise.span, help=help))


def _may_load_b(statement: Statement) -> bool:
    """In format 2 the register that changes is the last. With EXTDEF or EXTREF, another file may load it."""
    if statement.mnemonic.removeprefix("+") in ("LDB", "LPS", "EXTDEF", "EXTREF"):
        return True
    return statement.operand.rpartition(",")[2].strip().upper() == "B" and statement.mnemonic.endswith(
        ("R", "RMO")
    )


def _refuse_other_dialect(parsed: Parsed, dialect: Dialect, report: Report) -> None:
    marks = dialects.book_marks(parsed) if dialect is SICTOOLS else dialects.sictools_marks(parsed)
    for what, span in marks:
        if what not in dialects.ONLY_HABITS:
            report.add(error("not-in-dialect", f"{dialect.title} does not allow {what}", span))


def _cut_into_units(parsed: Parsed, context: Context) -> list[Unit]:
    """END belongs to the first section of its program. Another START may follow it."""
    units = [Unit(None, 0, [])]
    first = current = units[0]
    by_name: dict[str, Unit] = {}
    has_ended = has_warned = False
    for statement in _with_labels_joined(parsed.statements):
        mnemonic, label = statement.mnemonic, statement.label
        if mnemonic == "START" and (has_ended or all(each.mnemonic == "EQU" for each in current.statements)):
            start = _start_address(statement, parsed, context)
            first = current = Unit(label, start, [] if has_ended else units.pop().statements)
            units.append(current)
            by_name, has_ended = {label.name: first} if label else {}, False
        elif has_ended and not context.dialect.reads_after_end:
            if not has_warned:
                context.report.add(warning("after-end", "what follows END is ignored", statement.span))
            has_warned = True
            continue
        elif mnemonic == "START":
            help = "CSECT begins another control section"
            context.report.add(error("misplaced-start", "START must come first", statement.span, help=help))
        elif mnemonic == "CSECT":
            if label and label.name not in by_name:
                units.append(by_name.setdefault(label.name, Unit(label, 0, [])))
            current = by_name[label.name] if label else first
        elif mnemonic == "END":
            current, has_ended = first, True
        if context.is_plain and mnemonic in XE_DIRECTIVES:
            context.report.add(error("needs-sicxe", f"{mnemonic} exists only on SIC/XE", statement.span))
        current.statements.append(statement)
    return [unit for unit in units if unit.statements] or units


def _with_labels_joined(statements: list[Statement]) -> list[Statement]:
    """A label alone on its line names the next statement. That matters only where it is not an address."""
    joined: list[Statement] = []
    for statement in statements:
        wants_name = statement.label is None and statement.mnemonic in ("EQU", "START", "CSECT")
        if wants_name and joined and not joined[-1].word:
            statement.label = joined.pop().label
        joined.append(statement)
    return joined


def _start_address(statement: Statement, parsed: Parsed, context: Context) -> int:
    text, span, radix = statement.operand or "0", statement.operand_span, context.dialect.start_radix
    try:
        if re.fullmatch(r"\d\w*" if radix == 10 else r"\w+", text):
            start = operands.number(text, span, radix)
        else:
            scratch = context._replace(report=Report())  # the real walk reports what is wrong with EQUs
            walk = Walk(Unit(None, 0, parsed.statements), Module("", "", "big"), scratch, 0, None)
            start = walk.constant(statement)
        if not 0 <= start < context.memory_size:
            message = f"memory ends at {context.memory_size - 1:X}"
            raise Mistake(error("out-of-range", message, span, help=context.memory_help))
    except Mistake as mistake:
        context.report.add(mistake.diagnostic)
        return 0
    if text.isdigit() and start > 9:
        context.differences[f"START {text} is {'hexadecimal' if radix == 16 else 'decimal'}"] = None
    return start


def _assemble_unit(unit: Unit, parsed: Parsed, context: Context) -> Module:
    def new_module() -> Module:
        name = unit.name.name if unit.name else os.path.splitext(os.path.basename(parsed.source.name))[0]
        module = Module(name, "sic" if context.is_plain else "sicxe", "big", context.dialect.name)
        module.source, module.lines = parsed.source, parsed.lines
        return module

    low, starts = unit.start, {"": 0}
    if any(each.mnemonic in ("USE", "ORG") for each in unit.statements):
        trial = Walk(unit, new_module(), context, 0, None)
        trial.run()
        low, starts = trial.measured()
    module = new_module()
    walk = Walk(unit, module, context, low, starts)
    walk.run()
    walk.finish()
    module.entries, module.blocks = walk.entries, starts
    return module


def _default_entry(modules: list[Module]) -> None:
    """A whole program starts at its start. A module that is to be linked says nothing unless END does."""
    first = modules[0]
    is_linked = any(
        isinstance(item, Statement) and item.mnemonic in ("EXTDEF", "EXTREF")
        for module in modules
        for item, *_ in module.entries
    )
    if first.entry is None and not is_linked:
        first.entry = Symbol(first.name, first.sections[0], first.blocks[""])

"""Directives about sections, symbols and modes; and the table of all directives."""

from __future__ import annotations

from functools import partial

from stepdown.assembler.expressions import Name
from stepdown.assembler.tokens import Cursor
from stepdown.machines.mips import relocations
from stepdown.machines.mips.syntax.data import DATA, MAX_ALIGNMENT_BITS, Directive, integers
from stepdown.machines.mips.syntax.scanner import span_of, text_of
from stepdown.machines.mips.syntax.unit import Unit
from stepdown.objects.model import Binding, SectionKind, Symbol
from stepdown.source.diagnostics import Mistake, error, warning

# By the start of a section's name. Those that match nothing go by their flags.
_KINDS: dict[str, SectionKind] = {
    **dict.fromkeys((".text", ".ktext"), "code"),
    **dict.fromkeys((".rodata", ".rdata"), "constants"),
    **dict.fromkeys((".bss", ".sbss"), "zeros"),
    **dict.fromkeys((".data", ".kdata", ".sdata"), "data"),
}
_DISCARDED = (
    ".debug",
    ".mdebug",
    ".note",
    ".comment",
    ".eh_frame",
    ".gnu.",
    ".llvm",
    ".stab",
    ".pdr",
    ".reginfo",
)
_LAST_SUBSECTION = 8192


def segment(name: str, unit: Unit, cursor: Cursor) -> None:
    """`.text`, `.data` and the like. Given an address, they start a section that stays there."""
    cursor.accept(":")  # MARS lets this pass, so it is common
    if not unit.dialect.has_elf_sections and name in (".rodata", ".sdata"):
        name = ".data"
    token = cursor.peek()
    is_placed = token.kind == "number" or token.text in unit.constants
    address = unit.number_now(cursor) if is_placed else None
    if address is None or (unit.dialect.has_elf_sections and address <= _LAST_SUBSECTION):
        unit.enter(unit.sections.get(name) or unit.new_section(name, _KINDS[name]))
        return
    if not 0 <= address <= 0xFFFF_FFFF or (_KINDS[name] == "code" and address % 4):
        message = "this is no address for code, which starts at a multiple of 4" if address % 4 else ""
        raise Mistake(error("out-of-range", message or "an address has 32 bits", token.span))
    unit.enter(unit.new_section(name, _KINDS[name], address))


def section(unit: Unit, cursor: Cursor) -> None:
    """`.section name, "flags", @type`"""
    if cursor.at_end:
        raise cursor.unexpected("a section's name")
    name, *details = (part.strip(' "') for part in text_of(cursor.tokens[cursor.position :]).split(","))
    cursor.position = len(cursor.tokens)
    flags = details[0] if details else "w"
    if "T" in flags or name.startswith((".tdata", ".tbss")):
        raise Mistake(error("unsupported", "thread-local data is not supported", span_of(cursor.tokens)))
    by_flags: SectionKind = "code" if "x" in flags else "data" if "w" in flags else "constants"
    kind = _KINDS.get("." + name[1:].partition(".")[0], "zeros" if "@nobits" in details else by_flags)
    if name.startswith(_DISCARDED):
        unit.enter(unit.section)
        unit.is_discarding = True
    else:
        unit.enter(unit.sections.get(name) or unit.new_section(name, kind))


def push_section(unit: Unit, cursor: Cursor) -> None:
    unit.section_stack.append(unit.section)
    section(unit, cursor)


def pop_section(unit: Unit, cursor: Cursor) -> None:
    if not unit.section_stack:
        raise Mistake(
            error("syntax", "`.popsection` has no `.pushsection` before it", span_of(cursor.tokens))
        )
    unit.enter(unit.section_stack.pop())


def _names(unit: Unit, cursor: Cursor) -> list[Name]:
    names = [unit.name(cursor)]
    while not cursor.at_end:
        if not cursor.accept(",") and not cursor.accept(":"):
            names.append(unit.name(cursor))
    return names


def declare(binding: Binding, unit: Unit, cursor: Cursor) -> None:
    for name in _names(unit, cursor):
        if binding == "weak" or not unit.is_declared(name.name):
            unit.declare(name, binding)


def local(unit: Unit, cursor: Cursor) -> None:
    unit.locals.update(name.name for name in _names(unit, cursor))


def extern(unit: Unit, cursor: Cursor) -> None:
    """SPIM and MARS make room for the name near $gp, unless some file defines it."""
    name = unit.name(cursor)
    cursor.accept(",")
    if cursor.at_end or (cursor.peek().kind == "name" and cursor.peek().text not in unit.constants):
        cursor.position = len(cursor.tokens)  # any name may be external, so this says nothing new
    elif (size := _size(unit, cursor)) and not unit.dialect.has_elf_sections:
        unit.externs.append((name, size))


def common(is_local: bool, unit: Unit, cursor: Cursor) -> None:
    """`.comm name, size, alignment`"""
    name = unit.name(cursor)
    cursor.accept(",")
    size = _size(unit, cursor)
    multiple = unit.number_now(cursor) if cursor.accept(",") else 8 if size >= 8 else 4
    if multiple & (multiple - 1) or not 0 < multiple <= 1 << MAX_ALIGNMENT_BITS:
        raise Mistake(error("out-of-range", "an alignment is a power of 2", span_of(cursor.tokens)))
    earlier = unit.symbol(name.name)
    if is_local or name.name in unit.locals:
        _make_room(unit, ".bss", name, size, multiple)
    elif earlier and earlier.binding == "common":
        earlier.size, earlier.value = max(size, earlier.size), max(multiple, earlier.value)
    else:
        unit.define(Symbol(name.name, None, multiple, "common", name.span, size=size))


def _size(unit: Unit, cursor: Cursor) -> int:
    span, size = cursor.peek().span, unit.number_now(cursor)
    if not 0 <= size <= 0x7FFF_FFFF:
        raise Mistake(error("out-of-range", f"{size} is not a size", span))
    return size


def _make_room(unit: Unit, section: str, name: Name, size: int, multiple: int) -> None:
    current = unit.section
    unit.switch(unit.sections.get(section) or unit.new_section(section, "zeros"))
    try:
        unit.align(multiple, name.span)
        unit.label(name).size = size
        unit.reserve(size, name.span)
    finally:
        unit.switch(current)


def size(unit: Unit, cursor: Cursor) -> None:
    name = unit.name(cursor)
    cursor.accept(",")
    unit.sizes.append((name, unit.grammar.parse(cursor)))


def settle_symbols(unit: Unit) -> None:
    """Do what had to wait until the whole file was read."""
    for name, size in unit.externs:
        try:
            if unit.symbol(name.name) is None:
                _make_room(unit, ".extern", name, size, 4)
                unit.declare(name, "weak")
            elif not unit.is_declared(name.name):
                unit.declare(name)
        except Mistake as mistake:
            unit.report.add(mistake.diagnostic)
    for name, expression in unit.sizes:
        try:
            if symbol := unit.symbol(name.name):
                symbol.size = (unit.known(expression) or 0) % (1 << 32)
        except Mistake as mistake:
            unit.report.add(mistake.diagnostic)


def equate(unit: Unit, cursor: Cursor) -> None:
    name = unit.name(cursor)
    cursor.accept(",")
    unit.assign(name, cursor)


def set_(unit: Unit, cursor: Cursor) -> None:
    """`.set name, value`, or `.set option`. Options that only steer warnings or timing are passed over."""
    if cursor.peek(1).text == ",":
        equate(unit, cursor)
        return
    option, span = cursor.peek().text.lower(), span_of(cursor.tokens)
    cursor.position = len(cursor.tokens)
    if option.removeprefix("no") in unit.switches:
        unit.switches[option.removeprefix("no")] = not option.startswith("no")
    if option == "push":
        unit.saved_switches.append(dict(unit.switches))
    elif option == "pop" and unit.saved_switches:
        unit.switches = unit.saved_switches.pop()
    elif option in ("mips16", "micromips", "mips32r6", "mips64r6"):
        raise Mistake(error("unsupported", f"{option} code is not supported, only MIPS32 release 2", span))
    elif option == "noreorder" and unit.expects_slots and not unit.has_slots:
        message = "`.set noreorder` is ignored and branches have no delay slots"
        unit.literals.remark("no-delay-slots", message, span, "for delay slots, use `--dialect gnu`")


def _set_pic(unit: Unit, is_on: bool) -> None:
    if unit.dialect.has_pic:
        unit.modes = unit.modes - {"pic", "fixed"} | {"pic" if is_on else "fixed"}
        unit.modes -= set() if is_on else {"restoring"}


def option(unit: Unit, cursor: Cursor) -> None:
    choice = cursor.take().text
    if choice in ("pic0", "pic2"):
        _set_pic(unit, choice == "pic2")


def gp_words(unit: Unit, cursor: Cursor) -> None:
    integers(4, True, unit, cursor, relocations.GPREL32 if "pic" in unit.modes else None)


def relocation(unit: Unit, cursor: Cursor) -> None:
    if not any(token.text.endswith(("_JALR", "_NONE")) for token in cursor.tokens):
        message = "`.reloc` is supported only for the hints R_MIPS_JALR and R_MIPS_NONE"
        raise Mistake(error("unsupported", message, span_of(cursor.tokens)))
    ignore(unit, cursor)


def complain(is_error: bool, unit: Unit, cursor: Cursor) -> None:
    message = cursor.take().text.strip('"') or "the source asks for this message"
    unit.report.add((error if is_error else warning)("requested", message, span_of(cursor.tokens)))


def ignore(unit: Unit, cursor: Cursor) -> None:
    cursor.position = len(cursor.tokens)


# These may have another statement after them on the same line.
SEGMENTS: dict[str, Directive] = {
    **{name: partial(segment, name) for name in _KINDS},
    ".rdata": partial(segment, ".rodata"),
}
SECTIONS: dict[str, Directive] = {
    **SEGMENTS,
    ".section": section,
    ".pushsection": push_section,
    ".popsection": pop_section,
    ".previous": lambda unit, cursor: unit.enter(unit.previous_section),
}
_IGNORED = """.ent .aent .end .frame .mask .fmask .file .loc .type .ident .module .nan .gnu_attribute .insn
    .hidden .protected .internal .addrsig .addrsig_sym .stabs .stabn .stabd .verstamp .livereg .vreg
    .bgnb .endb .lab .alias .noalias .asm0 .list .nolist .title .sbttl .print .cplocal .cpsetup .cpreturn"""
DIRECTIVES: dict[str, Directive] = {
    **DATA,
    **SECTIONS,
    **dict.fromkeys(_IGNORED.split(), ignore),
    **dict.fromkeys((".globl", ".global"), partial(declare, "global")),
    **dict.fromkeys((".equ", ".equiv", ".eqv"), equate),
    **dict.fromkeys((".err", ".error"), partial(complain, True)),
    ".warning": partial(complain, False),
    ".weak": partial(declare, "weak"),
    ".local": local,
    ".extern": extern,
    ".comm": partial(common, False),
    ".lcomm": partial(common, True),
    ".size": size,
    ".set": set_,
    ".abicalls": lambda unit, cursor: _set_pic(unit, True),
    ".option": option,
    ".gpword": gp_words,
    ".reloc": relocation,
}

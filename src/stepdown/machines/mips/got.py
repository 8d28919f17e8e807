"""The global offset table, and the stubs through which MIPS code reaches other code.

Position-independent code holds no addresses. It loads them from the GOT, a table that $gp points
into, so only that table changes when the code moves. The o32 ABI fixes its order:

    0        the loader's resolver
    1        reserved
    local    addresses within this file, and the 64 KiB pages that its private data lies in
    global   one for each name that the loader must look up, in the order of the dynamic symbols

A global slot that is only ever called starts out pointing at a stub in `.MIPS.stubs`, which asks the
resolver to fill it. Code that is not position-independent says `jal f`. That goes to a stub in `.plt`
if `f` is imported, or if `f` expects its own address in $t9.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from stepdown.isa.cpu import DELAY_SLOTS
from stepdown.linker.link import Addresses
from stepdown.linker.patch import place_name, target_name
from stepdown.linker.resolve import Resolution
from stepdown.machines.mips.layout import GP_BIAS, RESOLVER, TABLES
from stepdown.machines.mips.relocations import CALL16, GOT16, GPREL16, GPREL32, HI16, JUMP, LO16, PC16, WORD
from stepdown.objects.dynamic import Lazy
from stepdown.objects.model import Relocation, RelocationType, Section, Symbol
from stepdown.source.diagnostics import Report, error

Target = Symbol | Section | None

RESERVED_SLOTS = 2
MAX_SLOTS = (GP_BIAS + 0x8000) // 4

_LAZY_STUB = (
    0x8F998010,  # lw    $t9, -0x7ff0($gp)     the resolver
    0x03E07825,  # move  $t7, $ra
    0x0320F809,  # jalr  $t9
    0x34180000,  # ori   $t8, $0, index        of the dynamic symbol
)
_IMPORT_STUB = (
    0x3C1C0000,  # lui   $gp, %hi(_gp)
    0x279C0000,  # addiu $gp, $gp, %lo(_gp)
    0x8F990000,  # lw    $t9, %call16(f)($gp)
    0x03200008,  # jr    $t9
    0x00000000,  # nop
)
_PIC_STUB = (
    0x3C190000,  # lui   $t9, %hi(f)
    0x08000000,  # j     f
    0x27390000,  # addiu $t9, $t9, %lo(f)
)

# `_gp_disp` stands for the distance from a function's first instruction to $gp.
_DISTANCE_TO_GP = {
    HI16.name: HI16._replace(
        formula="(GP - P + 0x8000) >> 16", compute=lambda s, a, p: (s - p + 0x8000) >> 16
    ),
    LO16.name: LO16._replace(formula="GP - P + 4", compute=lambda s, a, p: s - p + 4),
}
_CAN_MOVE = {each.name for each in (WORD, LO16, PC16, GPREL16, GPREL32, GOT16, CALL16)}


def dynamic_symbols(exports: Mapping[str, Symbol], slots: Iterable[Symbol]) -> list[tuple[str, Symbol]]:
    """The dynamic symbol table from index 1, by key. It ends with the symbols of the global slots."""
    last = [(each.name, exports.get(each.name, each)) for each in slots]
    slotted = {key for key, _ in last}
    return [(key, symbol) for key, symbol in exports.items() if key not in slotted] + last


class Tables:
    """Making one sets the sizes. `settle` then points each relocation at its slot."""

    def __init__(self, resolution: Resolution) -> None:
        self.resolution = resolution
        self.module = next(each for each in resolution.modules if each.name == TABLES)
        self.got = self.module.sections[0]
        self.report = Report()
        self.pages: dict[Target, set[int]] = {}  # the addends that ask for a page
        self.local: dict[tuple[Target, int], int] = {}  # each with its offset in the table
        self.slots: dict[Symbol, int] = {}
        self.eager: set[Symbol] = set()
        self.stubs: dict[tuple[Target, int], Symbol] = {}
        self.plt, self.lazy_stubs = self._code_section(".plt"), self._code_section(".MIPS.stubs")
        self._exported = {(each.section, each.value, key): each for key, each in resolution.exports.items()}
        gp_disp = self.module.symbols["_gp_disp"]
        self._pic_entries = {
            (section, each.offset)
            for section, relocations in resolution.relocations.items()
            for each in relocations
            if each.target is gp_disp
        }
        for section, relocations in list(resolution.relocations.items()):
            if section not in self.module.sections:
                relocations[:] = [self._note(section, each) for each in relocations]
        self._refuse_small_data_with_imports()
        self.report.raise_if_failed()
        self._fill()

    def _code_section(self, name: str) -> Section:
        section = Section(name, "code", align=4, traits=frozenset([DELAY_SLOTS]))
        self.module.sections.append(section)
        self.resolution.adopt(self.module, section)
        return section

    # What each relocation needs

    def _note(self, section: Section, relocation: Relocation) -> Relocation:
        _, kind, target, addend, _ = relocation
        is_import = isinstance(target, Symbol) and not target.is_defined
        if target is self.module.symbols["_gp_disp"] and kind.name in _DISTANCE_TO_GP:
            return relocation._replace(type=_DISTANCE_TO_GP[kind.name])
        if kind is GOT16 or kind is CALL16:
            return self._note_slot(section, relocation)
        is_fixed = target is None or (isinstance(target, Symbol) and not is_import and not target.section)
        cannot_move = kind.name not in _CAN_MOVE or (is_import and kind is not WORD)
        if self.resolution.is_shared and cannot_move and not is_fixed:
            help = "compile with -fPIC; in assembly, load the address from the GOT with %got or %call16"
            why = f"this way of reaching {target_name(relocation)} does not work in a shared library"
            self._refuse(section, relocation, why, help)
        elif is_import and (kind is GPREL16 or kind is GPREL32):
            why = f"{target_name(relocation)} is in a shared library, out of the reach of $gp"
            self._refuse(section, relocation, why, "compile with -G0")
        elif kind is JUMP or kind is PC16:
            bias = 4 if kind is PC16 else 0
            if stub := self._stub_for(target, addend + bias):
                return relocation._replace(target=stub, addend=-bias)
        elif is_import and isinstance(target, Symbol):
            self.slots.setdefault(target, 0)
            self.eager.add(target)
        return relocation

    def _note_slot(self, section: Section, relocation: Relocation) -> Relocation:
        _, kind, target, addend, _ = relocation
        if isinstance(target, Symbol) and target.binding != "local":
            if self.resolution.is_shared and target.is_defined:
                target = self._preemptible(target)
            if not target.is_defined:
                if addend:
                    why = f"the GOT holds the address of {target_name(relocation)} itself, with nothing added"
                    self._refuse(section, relocation, why)
                self.slots.setdefault(target, 0)
                if kind is GOT16 or target.binding == "weak" or target.name in self.resolution.exports:
                    self.eager.add(target)
                return relocation._replace(target=target)
        elif kind is GOT16:
            self.pages.setdefault(target, set()).add(addend)
            return relocation
        self.local.setdefault((target, addend), 0)
        return relocation

    def _preemptible(self, symbol: Symbol) -> Symbol:
        """A library looks up even its own exports, so that the program's definition can win."""
        export = self._exported.get((symbol.section, symbol.value, symbol.name.partition("@@")[0]))
        if export is None or "@" in symbol.name.partition("@@")[0]:
            return symbol
        wanted = self.resolution.import_of(export.name, export)
        wanted.version = export.version
        return wanted

    def _stub_for(self, target: Target, addend: int) -> Symbol | None:
        is_import = isinstance(target, Symbol) and not target.is_defined
        place = (target.section, target.value + addend) if isinstance(target, Symbol) else (target, addend)
        if not is_import and (place not in self._pic_entries or self.resolution.is_shared):
            return None
        if (target, addend) not in self.stubs:
            name = f"{target.name if target else ''}@plt"
            stub = self._add_code(self.plt, name, _IMPORT_STUB if is_import else _PIC_STUB)
            fields = [(HI16, target), (JUMP, target), (LO16, target)]
            if is_import and isinstance(target, Symbol):
                gp = self.module.symbols["_gp"]
                fields = [(HI16, gp), (LO16, gp), (CALL16, target)]
                self.slots.setdefault(target, 0)
            self.resolution.relocations[self.plt] += [
                Relocation(stub.value + 4 * index, kind, each, 0 if is_import else addend)
                for index, (kind, each) in enumerate(fields)
            ]
            self.stubs[target, addend] = stub
        return self.stubs[target, addend]

    def _add_code(self, section: Section, name: str, words: Iterable[int]) -> Symbol:
        symbol = Symbol(name, section, section.size)
        self.module.symbols[name if name not in self.module.symbols else f"{name} {section.size}"] = symbol
        section.data += b"".join(word.to_bytes(4, self.module.byte_order) for word in words)
        section.size = len(section.data)
        return symbol

    def _refuse_small_data_with_imports(self) -> None:
        """A library leaves its own value in $gp, and only position-independent callers put theirs back."""
        if any(isinstance(target, Symbol) and not target.is_defined for target, _ in self.stubs):
            for section, relocations in self.resolution.relocations.items():
                for each in (each for each in relocations if each.type is GPREL16):
                    why = "this uses $gp, which a call into a shared library changes"
                    self._refuse(section, each, why, "compile with -fPIC or -G0")

    def _refuse(self, section: Section, relocation: Relocation, message: str, help: str = "") -> None:
        span, module = relocation.span, self.resolution.owners[section]
        problem = error("not-position-independent", message, span and (span.origin or span), help=help)
        where = f"{relocation.type.name} in {place_name(module, section, relocation.offset)}"
        self.report.add(problem if span else problem.noting(where))

    # The table

    def _fill(self) -> None:
        resolution, got = self.resolution, self.got
        entries = resolution.relocations[got]
        if resolution.is_dynamic:
            got.data += bytes(4) + (0x80000000).to_bytes(4, self.module.byte_order)
            got.size = 4 * RESERVED_SLOTS
            entries.append(Relocation(0, WORD, None, RESOLVER))
        self._first_page = got.size
        got.size += 4 * sum(
            min(len(each), ((max(each) - min(each)) >> 16) + 2) for each in self.pages.values()
        )
        for target, addend in self.local:
            self.local[target, addend] = self._new_slot()
            entries.append(Relocation(self.local[target, addend], WORD, target, addend))
        first = 1 + len(dynamic_symbols(resolution.exports, self.slots)) - len(self.slots)
        for number, symbol in enumerate(self.slots, first):
            self.slots[symbol] = offset = self._new_slot()
            if symbol in self.eager or number > 0xFFFF:
                entries.append(Relocation(offset, WORD, symbol))
            else:
                words = (*_LAZY_STUB[:-1], _LAZY_STUB[-1] | number)
                stub = self._add_code(self.lazy_stubs, f"{symbol.name}@stub", words)
                entries.append(Relocation(offset, WORD, stub))
                resolution.lazy.append(Lazy(got, Relocation(offset, WORD, symbol), number))
        if resolution.lazy:  # glibc finds a stub's file by the address after the stub, so that must be in it
            self.lazy_stubs.size += 4
        got.data += bytes(got.size - len(got.data))
        if got.size > 4 * MAX_SLOTS:
            message = f"the GOT needs {got.size // 4:,} slots, but $gp reaches only {MAX_SLOTS:,}"
            self.report.add(error("too-large", message, help="split the code into several libraries"))
            self.report.raise_if_failed()

    def _new_slot(self) -> int:
        self.got.size += 4
        return self.got.size - 4

    def settle(self, addresses: Addresses) -> None:
        gp = addresses[self.got] + GP_BIAS
        from_gp = {kind.name: _counting_from(gp, kind) for kind in (GPREL16, GPREL32, GOT16, CALL16)}
        page_slots: dict[int, int] = {}

        def slot_for(kind: RelocationType, target: Target, addend: int) -> int:
            if isinstance(target, Symbol) and target in self.slots:
                return self.slots[target]
            if kind is CALL16 or addend not in self.pages.get(target, ()):
                return self.local[target, addend]
            section, offset = (target.section, target.value) if isinstance(target, Symbol) else (target, 0)
            base = addresses[section] if section else 0
            page = (base + offset + addend + 0x8000) & ~0xFFFF
            if page not in page_slots:
                page_slots[page] = self._first_page + 4 * len(page_slots)
                new_entries.append(Relocation(page_slots[page], WORD, section, page - base))
            return page_slots[page]

        new_entries: list[Relocation] = []
        for relocations in self.resolution.relocations.values():
            for index, (offset, kind, target, addend, span) in enumerate(relocations):
                if kind is GOT16 or kind is CALL16:
                    name = f"{target.name if target else 0}@got"
                    target, addend = Symbol(name, self.got, slot_for(kind, target, addend)), 0
                if kind.name in from_gp:
                    relocations[index] = Relocation(offset, from_gp[kind.name], target, addend, span)
        self.resolution.relocations[self.got] += new_entries


def _counting_from(gp: int, kind: RelocationType) -> RelocationType:
    return kind._replace(formula=f"S + A - GP, GP = {gp:#x}", compute=lambda s, a, p: s + a - gp)

"""Compare an object file, as the machine's own reader understands it.

Text records are compared module by module, before linking, so that a wrong record can be named. Other
formats are linked first, as tools differ in what they leave to the linker.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from stepdown.explain.diff.case import Case, counted, difference
from stepdown.explain.diff.contents import Contents, Run, check_contents, check_nothing_else, summary
from stepdown.explain.diff.fields import wrong_address
from stepdown.explain.items import Item
from stepdown.objects.image import Placed
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol
from stepdown.source.diagnostics import Mistake, error, note
from stepdown.source.files import includer
from stepdown.source.text import Span
from stepdown.toolchain.build import link_files, translate
from stepdown.toolchain.inputs import Binary

Place = tuple[int, int, str]  # a field's offset and width, and the name that is added to it


def check(case: Case) -> str:
    reference = case.reference
    if case.guide.has_records:
        return _check_records(case, reference.machine.read_objects(case.name, case.data, reference.settings))
    file = Binary(case.name, case.data, reference.machine.name)
    theirs = translate([file], reference.machine, reference.settings, includer(roots=[]))
    sections = [section for module in theirs for section in module.sections]
    if any(section.address is None or section.relocations for section in sections):
        reference.loaded()
        placed = link_files([file], reference.settings).image.sections
        runs = [Run(each.address, each.data, None) for each in placed if not each.module.is_member]
    else:
        runs = [Run(each.address or 0, bytes(each.data), None) for each in sections]
    items, contents = reference.all_items(is_loaded=True), Contents(runs, case.architecture.unit_bytes)
    if runs and items and not any(contents.run_at(each.address) for each in items):
        ours, found = items[0].address, runs[0].address
        is_swapped = found == int.from_bytes(ours.to_bytes(case.architecture.address_bits // 8), "little")
        show, cause = case.architecture.hex, "the bytes of each word are in reverse order" * is_swapped
        raise Mistake(
            difference("wrong-address", "origin", show(ours), show(found), cause, items[0].span, None)
        )
    compared = check_contents(case, items, contents)
    check_nothing_else(case, items, contents)
    return summary(compared)


def _check_records(case: Case, theirs: Sequence[ObjectFile]) -> str:
    ours = case.reference.sections
    by_name = {_key(case, each.name): each for each in theirs}
    if len(ours) == len(theirs) == 1:
        by_name = {_key(case, ours[0].module.name): theirs[0]}
    compared = 0
    for placed in ours:
        module = by_name.pop(_key(case, placed.module.name), None)
        if module:
            compared += _Records(case, placed, module).check()
        else:
            case.incomplete(f"{case.name} has no section called {placed.module.name}")
    for module in by_name.values():
        raise Mistake(error("extra-code", f"the source has no section called {module.name}", _header(module)))
    relocations = sum(len(each.section.relocations) for each in ours)
    return f"{summary(compared)}, {counted(relocations, 'relocation')}"


def _key(case: Case, name: str) -> str:
    return name[: case.guide.name_length].upper()


def _header(module: ObjectFile) -> Span | None:
    own = module.symbols.get(module.name)
    return own.span if own else None


class _Records:
    """One section of ours, and the module that should match it."""

    def __init__(self, case: Case, placed: Placed, theirs: ObjectFile) -> None:
        self.case, self.ours, self.theirs = case, placed, theirs
        self.items = list(case.reference.items(placed, is_loaded=False))
        (self.section,) = theirs.sections
        self.start, self.show = placed.section.address or 0, case.architecture.hex

    def check(self) -> int:
        case, section, start = self.case, self.section, self.section.address or 0
        if start != self.start:
            raise wrong_address(case, "start address", None, self.start, start, [], _header(self.theirs))
        runs = [
            Run(start + offset, bytes(section.data[offset : offset + size]), span)
            for offset, size, span, _ in section.placements
        ]
        contents = Contents(runs, case.architecture.unit_bytes)
        compared = check_contents(case, self.items, contents)
        check_nothing_else(case, self.items, contents)
        self._check_header()
        self._check_exports()
        self._check_imports()
        self._check_relocations()
        self._check_entry()
        return compared

    def _check_header(self) -> None:
        own, size = self.theirs.symbols.get(self.theirs.name), self.ours.section.size
        found, header = own.size if own else self.section.size, _header(self.theirs)
        if found == size + self.start != size:
            cause = "the length is the last address less the first"
            raise Mistake(
                difference("wrong-length", "length", self.show(size), self.show(found), cause, None, header)
            )
        if found != size:
            ordered = sorted(self.items, key=lambda item: item.address)
            last = max((index for index, item in enumerate(ordered) if item.data), default=0)
            raise wrong_address(self.case, "length", None, size, found, ordered[last:], header)
        if _key(self.case, self.theirs.name) != _key(self.case, self.ours.module.name):
            message = f"the program is called `{self.theirs.name}` rather than `{self.ours.module.name}`"
            self.case.notes.append(note("equivalent", message))

    def _check_exports(self) -> None:
        theirs = {
            _key(self.case, each.name): each for each in self.theirs.symbols.values() if each.is_defined
        }
        for symbol in self.ours.module.symbols.values():
            if not symbol.is_defined or symbol.binding == "local" or symbol.name == self.ours.module.name:
                continue
            found = theirs.get(_key(self.case, symbol.name))
            if found is None:
                message = f"`{symbol.name}` is exported, but {self.case.name} does not define it"
                raise Mistake(error("missing-symbol", message, symbol.span))
            ours, value = symbol.value + self.start * bool(symbol.section), found.value + self.start
            if ours != value:
                shown = self.show(ours), self.show(value)
                raise Mistake(difference("wrong-symbol", symbol.name, *shown, "", symbol.span, found.span))

    def _check_imports(self) -> None:
        """A name that first appears in a relocation was never declared."""
        uses = {each.span for each in self.section.relocations}
        theirs = {
            _key(self.case, each.name) for each in self.theirs.symbols.values() if each.span not in uses
        }
        for each in self.ours.section.relocations:
            symbol = each.target
            if (
                isinstance(symbol, Symbol)
                and not symbol.is_defined
                and _key(self.case, symbol.name) not in theirs
            ):
                message = f"`{symbol.name}` is imported, but {self.case.name} does not declare it"
                raise Mistake(error("missing-symbol", message, symbol.span))

    def _place(self, relocation: Relocation) -> Place:
        name = _key(self.case, relocation.target.name) if isinstance(relocation.target, Symbol) else ""
        return relocation.offset, (relocation.type.bits + 3) // 4, name

    def _terms(self, section: Section) -> Counter[Place]:
        """How many times each name is added to each field, in whatever order."""
        terms: Counter[Place] = Counter()
        for each in section.relocations:
            terms[self._place(each)] += each.type.compute(1, 0, 0)
        return terms

    def _check_relocations(self) -> None:
        ours, theirs = self._terms(self.ours.section), self._terms(self.section)
        missing, extra = (
            [each for each in section.relocations if ours[self._place(each)] != theirs[self._place(each)]]
            for section in (self.ours.section, self.section)
        )
        if missing:
            wanted, item = missing[0], self._item_at(missing[0].offset)
            near = next((each for each in extra if item and item is self._item_at(each.offset)), None)
            found, cause = self._text(near) if near else "none", _relocation_cause(wanted, near)
            line, span = item.span if item else None, near.span if near else None
            raise Mistake(
                difference("wrong-relocation", "record", self._text(wanted), found, cause, line, span)
            )
        if extra:
            item = self._item_at(extra[0].offset)
            message = (
                f"the record {self._text(extra[0])} would spoil a field that is right wherever it is loaded"
            )
            help = "numbers, and distances from PC or a base register, do not change when a program moves"
            needless = error("wrong-relocation", message, extra[0].span, help=help)
            raise Mistake(needless.also(item.span if item else None, "the field is in this"))

    def _text(self, relocation: Relocation) -> str:
        return self.case.guide.relocation_text(relocation, self.start + relocation.offset)

    def _item_at(self, offset: int) -> Item | None:
        return next((each for each in self.items if 0 <= offset - each.offset < each.size), None)

    def _check_entry(self) -> None:
        """Starting at the start goes without saying."""
        ours, theirs = self.ours.module.entry, self.theirs.entry
        expected, found = (each.value if each else 0 for each in (ours, theirs))
        if expected != found:
            shown = self.show(self.start + expected), self.show(self.start + found) if theirs else "none"
            line, span = ours.span if ours else None, theirs.span if theirs else None
            cause = "it is the address of the first instruction to run"
            raise Mistake(difference("wrong-entry", "entry point", *shown, cause, line, span))


def _relocation_cause(wanted: Relocation, found: Relocation | None) -> str:
    if found is None:
        why = "only the loader knows" if isinstance(wanted.target, Symbol) else "moves with the program"
        return f"the field holds an address, which {why}"
    if found.offset != wanted.offset:
        return "it names the byte where the address field starts, not where the instruction does"
    if found.type.bits != wanted.type.bits:
        return f"its length counts half-bytes, and the field has {wanted.type.bits} bits"
    return "each term of the expression needs a record, with its sign and name"

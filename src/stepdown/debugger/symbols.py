"""Between addresses and the user's words for them: lines, labels, procedures and variables.

Only the user's own code has lines here. Library members and start-up code have none, which is what
makes `step` pass over them.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from stepdown.checker.atlas import ImageMap, Line, Routine
from stepdown.checker.instructions import delayed_by, plain_effects
from stepdown.debugger.errors import Refusal
from stepdown.debugger.types import Type, Types, raw
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.isa.effects import Effects, Jump
from stepdown.objects.debug import Variable
from stepdown.objects.image import Image, Located
from stepdown.objects.model import Placement
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Source, Span
from stepdown.tuples import NamedTuple


class Global(NamedTuple):
    variable: Variable
    type: Type
    located: Located


class Symbols:
    def __init__(self, process: Process[System]) -> None:
        self.process = process
        self.architecture = process.architecture
        self.types = Types(process.architecture)
        self._indexes: dict[Image, _Index] = {}

    def _all(self) -> Iterator[_Index]:
        """Libraries come and go as the program runs."""
        for image in self.process.images:
            if image not in self._indexes:
                self._indexes[image] = _Index(image, self.types)
            yield self._indexes[image]

    def _holding(self, address: int) -> _Index | None:
        return next((each for each in self._all() if each.image.section_at(address)), None)

    # From an address

    def span_at(self, address: int) -> Span | None:
        """What the user wrote for this address: C if there is any, else assembly."""
        index = self._holding(address)
        return index.span_at(address) if index else None

    def line_at(self, address: int) -> Line | None:
        span = self.span_at(address)
        return span and Line(span.source, span.line)

    def routine_at(self, address: int) -> Routine | None:
        index = self._holding(address)
        return index.routine(address) if index else None

    def label_at(self, address: int) -> str:
        """Such as `main+16`, or nothing."""
        index = self._holding(address)
        if index is None:
            return ""
        if routine := index.routine(address):
            name, start = routine.procedure.name, routine.start
        elif label := index.image.label_before(address):
            name, start = label.symbol.name, label.address
        else:
            return ""
        return f"{name}+{address - start}" if address > start else name

    def describe(self, address: int) -> str:
        """Such as `0x00400010 <main+16>`."""
        label = self.label_at(address)
        return self.architecture.hex(address) + (label and f" <{label}>")

    def starts_statement(self, address: int) -> bool:
        """Whether a line of assembly starts here, as opposed to the rest of a pseudo-instruction."""
        span = self.span_at(address)
        return span is not None and span != self.span_at(address - 1)

    def effects_at(self, address: int) -> Effects | None:
        """What the instruction here does, without any instrumentation."""
        found = plain_effects(self.process, address)
        return found[1] if found else None

    def delayed_by(self, address: int) -> Jump | None:
        """The jump whose delay slot this is."""
        return delayed_by(self.process, address)

    # From a name

    @property
    def sources(self) -> list[Source]:
        """The user's files that have code."""
        return [source for index in self._all() for source in index.lines]

    def find(self, name: str, near: int = 0) -> Located | None:
        """The module at `near` is asked first."""
        index = self._holding(near)
        if index and (placed := index.image.section_at(near)) and (own := index.located(placed.module, name)):
            return own
        return next(filter(None, (each.image.find(name) for each in self._all())), None)

    def find_loosely(self, name: str) -> Located | None:
        return next(filter(None, (each.by_lower_name.get(name.lower()) for each in self._all())), None)

    def names(self) -> list[str]:
        """Those that the user defined."""
        labels = [each for index in self._all() for each in index.image.symbols()]
        names = [each.symbol.name for each in labels if not (each.module.is_member or each.module.debug)]
        routines = [each for index in self._all() for each in index.routines if not each.module.is_member]
        names += [each.procedure.name for each in routines]
        return names + [each.variable.name for each in self.globals() if not each.located.module.is_member]

    def globals(self) -> Iterator[Global]:
        return (each for index in self._all() for each in index.globals)

    def global_named(self, name: str, near: int) -> Global | None:
        """The nearest: a static of this procedure, then one of this file, then any."""
        routine = self.routine_at(near)

        def distance(each: Global) -> int:
            if routine is None or each.located.module is not routine.module:
                return 3 + each.located.module.is_member
            if each.variable.symbol == each.variable.name or each.located.symbol.binding != "local":
                return 1
            declared = self.line_at(each.located.address)
            scopes = map(self.line_at, range(routine.start, routine.end, self.architecture.instruction_align))
            numbers = [line.number for line in scopes if line]
            return 0 if declared and numbers and min(numbers) <= declared.number <= max(numbers) else 2

        return min(
            (each for each in self.globals() if each.variable.name == name), key=distance, default=None
        )

    def routine_named(self, name: str, near: int) -> Routine | None:
        routines = (each for index in self._all() for each in index.routines if each.procedure.name == name)
        here = self.routine_at(near)
        module = here.module if here else None
        return min(
            routines, key=lambda each: (each.module is not module, each.module.is_member), default=None
        )

    def c_types(self, near: int) -> Iterator[Type]:
        """Every type that compiled code mentions, those of the file at `near` first."""
        routine = self.routine_at(near)
        modules = [module for index in self._all() for module in index.image.modules]
        for module in [routine.module, *modules] if routine else modules:
            yield from self.types.table(module.debug) if module.debug else ()

    def type_at_label(self, address: int) -> Type:
        """A guess at what a label in assembly language names, from the directives up to the next label."""
        index, types = self._holding(address), self.types
        first = index.image.placement_at(address) if index else None
        if first is None or index is None:
            return types.word
        if first.content == "instruction":
            return types.function
        size, bits = index.data_size(address), _item_size(first) * types.unit_bits
        element = types.char if _is_text(first) else raw(bits) if bits in (8, 16) else types.word
        if size < types.size(element):
            element = raw(types.unit_bits)
        length = size // types.size(element)
        return element if length == 1 else types.array_of(element, length)

    def source_named(self, name: str) -> Source:
        wanted = os.path.normcase(os.path.normpath(name))
        for source in self.sources:
            known = os.path.normcase(os.path.normpath(source.name))
            if known == wanted or known.endswith(os.sep + wanted):
                return source
        names = [os.path.basename(each.name) for each in self.sources]
        raise Refusal(f"the program has no source file `{name}`", did_you_mean(name, names))

    def addresses_of(self, line: Line) -> tuple[Line, list[int]]:
        """The first line from this one on that has code, and where each copy of that code starts."""
        lines = next((each.lines[line.source] for each in self._all() if line.source in each.lines), {})
        for number in sorted(each for each in lines if each >= line.number):
            routines = [self.routine_at(address) for address in lines[number]]
            starts: dict[int, int] = {}
            for address, routine in zip(lines[number], routines, strict=True):
                if routine is None:
                    starts[address] = address
                elif not self.delayed_by(address):
                    starts.setdefault(routine.start, max(address, routine.body))
            if starts:
                return Line(line.source, number), list(starts.values())
        raise Refusal(f"{line.source.name} has no code at or after line {line.number}")


def _item_size(placement: Placement) -> int:
    """A directive may list several numbers, or repeat one as in `0:10`."""
    items = re.sub(r"'.+?'", "0", placement.span.text).split(",") if placement.content == "data" else [""]
    count = sum(int(times[1]) if (times := re.search(r":\s*(\d{1,9})\s*$", each)) else 1 for each in items)
    return placement.size // count if count and placement.size % count == 0 else placement.size


def _is_text(placement: Placement) -> bool:
    """Whether its directive has a string, or one character in other quotes for each address that it takes."""
    pieces = placement.span.text.split("'")
    return placement.content == "data" and ('"' in pieces[0] or placement.size in map(len, pieces[1:2]))


class _Index(ImageMap):
    """What else the debugger knows about one image."""

    def __init__(self, image: Image, types: Types) -> None:
        super().__init__(image, types.size(types.word))
        self.types = types

    def span_at(self, address: int) -> Span | None:
        """A C macro counts as the line that uses it."""
        span = self.span(address)
        return span.written if span and self.origin(address) == "compiled" else span

    @cached_property
    def lines(self) -> dict[Source, dict[int, list[int]]]:
        """Where each run of a line's instructions starts. A macro's go under its call as well."""
        lines: defaultdict[Source, dict[int, list[int]]] = defaultdict(dict)
        before: tuple[Span, ...] = ()
        for address, _, written, content in self.image.placements:
            span = self.span_at(address) if content == "instruction" else None
            spans = (span, *span.calls()) if span else ()
            for each in spans:
                if each not in before or written.source.origins:
                    lines[each.source].setdefault(each.line, []).append(address)
            before = spans
        return lines

    @cached_property
    def by_lower_name(self) -> dict[str, Located]:
        return {each.symbol.name.lower(): each for each in reversed([*self.image.symbols()])}

    @cached_property
    def globals(self) -> list[Global]:
        return [
            Global(variable, self.types.table(module.debug)[variable.type], located)
            for module in self.image.modules
            if module.debug
            for variable in module.debug.variables
            if (located := self.located(module, variable.symbol or ""))
        ]

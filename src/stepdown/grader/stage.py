"""A built program as tests see it: its labels, its free memory, and versions of it that watch a run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from stepdown.debugger.calling import Caller
from stepdown.engine.code import Rewrite
from stepdown.engine.program import Program
from stepdown.engine.stops import LimitReached
from stepdown.isa.effects import Effects, Escape, Jump, register_value
from stepdown.isa.table import Decoded
from stepdown.isa.values import ALWAYS, Register, Value
from stepdown.objects.model import ObjectFile, Symbol
from stepdown.objects.space import Region
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span
from stepdown.toolchain.build import Build
from stepdown.toolchain.project import program_convention
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.checker.checker import Checker
    from stepdown.checker.profile import Profiler

_MNEMONIC = re.compile(r"\+?([\w.]*)")


class Watch(NamedTuple):
    """Where a run is to pause, and what it may not execute."""

    addresses: frozenset[int] = frozenset()
    routines: frozenset[int] = frozenset()  # it pauses at the calls to these addresses
    traps: frozenset[int] = frozenset()
    forbidden: frozenset[str] = frozenset()


class Variant(NamedTuple):
    program: Program
    checker: Checker | None
    profiler: Profiler | None


def find_label(modules: Iterable[ObjectFile], name: str) -> tuple[Symbol, ObjectFile] | None:
    """An exported one before others. Where letter case does not matter, keys are in capitals."""
    found = [
        (symbol, module)
        for module in modules
        if (symbol := module.symbols.get(name) or module.symbols.get(name.upper())) and symbol.is_defined
    ]
    return min(found, key=lambda each: each[0].binding == "local", default=None)


class Stage:
    def __init__(self, built: Build, students: list[ObjectFile], instructors: list[ObjectFile]) -> None:
        self.built = built
        self.students = students
        self.aliases: dict[int, list[int]] = {}  # for an instructor's routine, the labels that jump to it
        self.convention = program_convention(built)
        self.is_compiled = any(each.debug for each in (*students, *instructors))
        self._modules = [*students, *instructors]
        self._variants: dict[tuple[Watch | None, bool, bool], Variant] = {}

    def label(self, name: str) -> Symbol:
        """Never the library's, or `strlen` would pass without being written."""
        if found := find_label(self._modules, name):
            exported = self.built.image.find(name)
            return exported.symbol if exported and found[0].binding == "common" else found[0]
        names = (each.name for module in self.students for each in module.symbols.values())
        raise BuildError(
            error("no-label", f"the program has no label `{name}`", help=did_you_mean(name, names))
        )

    def address(self, name: str) -> int:
        return self.built.image.address_of(self.label(name))

    def entries(self, name: str) -> list[int]:
        """Where calls to a routine may arrive, be it the library's; nowhere if there is none."""
        image = self.built.image
        if find_label(self._modules, name):
            return [self.address(name), *self.aliases.get(self.address(name), ())]
        return [found.address] if (found := image.find(name)) else []

    def require_room(self, label: Symbol, size: int) -> None:
        image = self.built.image
        start = image.address_of(label)
        room = next((each - start for each in self._boundaries if each > start), size)
        if room < size:
            message = f"the test's data for `{label.name}` has size {size:,}, but there is room for {room:,}"
            raise BuildError(error("no-room", message, label.span, help="reserve more after the label"))

    @cached_property
    def _boundaries(self) -> list[int]:
        image = self.built.image
        labels = (each.address for each in image.symbols() if each.symbol.is_label and each.symbol.section)
        return sorted({*labels, *(each.address for each in image.sections if each.section.size)})

    def gaps(self, regions: Iterable[Region]) -> Iterator[range]:
        """The stretches of ordinary memory that hold none of the program."""
        taken = [each for each in self.built.image.sections if each.section.size]
        for region in regions:
            if "w" in region.permissions and not region.is_device:
                starts = [region.start, *(max(each.end, region.start) for each in taken)]
                ends = [*(min(each.address, region.end) for each in taken), region.end]
                yield from filter(None, map(range, starts, ends))

    @cached_property
    def instructions(self) -> dict[str, Span]:
        """The first use of each mnemonic in the student's code, both as written and as assembled."""
        architecture, found = self.built.machine.architecture, dict[str, Span]()
        for placed in self.built.image.sections:
            for offset, size, span, content in (
                placed.section.placements if placed.module in self.students else ()
            ):
                if content == "instruction":
                    data = placed.data[
                        offset * architecture.unit_bytes : (offset + size) * architecture.unit_bytes
                    ]
                    decoded = architecture.decode(data, placed.address + offset, placed.module.byte_order)
                    for name in (span.text, decoded.instruction.mnemonic if decoded else ""):
                        found.setdefault(_plain(name), span.origin or span)
        return found

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.built.program, self.convention)

    def variant(self, watch: Watch | None, *, checked: bool, profiled: bool) -> Variant:
        """Tests that ask for the same share its translations."""
        key = watch, checked, profiled
        if key not in self._variants:
            program = self.built.program if watch is None else self.caller.program
            checker = profiler = None
            if checked:
                from stepdown.checker.checker import Checker

                checker = Checker(self.built)
                program = checker.instrument(program)
            if profiled:
                from stepdown.checker.profile import Profiler

                profiler = Profiler(self.built)
                program = profiler.instrument(program)
            if watch and any(watch):
                program = program.instrumented(self._watching(watch))
            self._variants[key] = Variant(program, checker, profiler)
        return self._variants[key]

    def _watching(self, watch: Watch) -> Rewrite:
        """Pauses come only while the caller's controls are armed."""

        def rewrite(decoded: Decoded, effects: Effects) -> Effects:
            if _plain(decoded.instruction.mnemonic) in watch.forbidden:  # it was written as data
                placed = self.built.image.section_at(decoded.address)
                if placed and placed.module in self.students:
                    return Effects(checks=(Escape(ALWAYS, _refuse, ()),))
            number = self.built.machine.trap_number(decoded) if watch.traps else None
            first = [ALWAYS] * (decoded.address in watch.addresses or number in watch.traps)
            first += map(register_value(number).eq, watch.traps) if isinstance(number, Register) else ()
            last = _calls_to(watch.routines, effects.jump)  # after any load of the jump's target
            return effects._replace(checks=pauses(first) + effects.checks + pauses(last))

        def pauses(conditions: Iterable[Value]) -> tuple[Escape, ...]:
            return tuple(pause for when in conditions for pause in self.caller.controls.trap(when))

        return rewrite


def _calls_to(routines: frozenset[int], jump: Jump | None) -> Iterator[Value]:
    if jump and jump.kind == "call":
        yield from (
            jump.when & jump.target.eq(each) for each in routines if jump.target.known in (None, each)
        )


def _plain(statement: str) -> str:
    match = _MNEMONIC.match(statement)
    return match[1].lower() if match else ""


def _refuse(*_: object) -> NoReturn:
    raise LimitReached("forbidden", "the program runs an instruction that is not allowed in this assignment")

"""Breakpoints, watchpoints and steps as a rewrite of the effects, so that fast code runs until one is near.

A trap need only be a good guess. It pauses before an instruction that may matter, and the scanner
then looks properly. So a condition that cannot be compiled is simply left out of its trap.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from stepdown.checker.atlas import Line
from stepdown.debugger.controls import Controls
from stepdown.debugger.errors import Refusal
from stepdown.debugger.events import Breakpoint, Watch
from stepdown.debugger.expressions import Evaluator
from stepdown.debugger.inspector import Inspector
from stepdown.debugger.state import Future, InMemory, InRegisters, Unknowable, overlaps, read
from stepdown.debugger.syntax import Node
from stepdown.engine.calls import innermost_stack_pointer
from stepdown.isa.architecture import View
from stepdown.isa.effects import Effects, Escape, Load, register_value
from stepdown.isa.table import Decoded
from stepdown.isa.values import ALWAYS, NEVER, Value, constant
from stepdown.tuples import NamedTuple

ANY_LINE, ANY_INSTRUCTION = 0, 0xFFFF_FFFF
ANY_DEPTH = 0xFFFF_FFFF


class Goal(NamedTuple):
    """Stop fewer than `ceiling` calls deep, on any line but `line` at depth `level`."""

    ceiling: int
    level: int = 0
    line: int = ANY_LINE


class Stepping:
    """Where steps stop. Assembly stops at each statement. C stops when the line or the frame changes."""

    def __init__(self, inspector: Inspector) -> None:
        self.symbols = inspector.symbols
        self._numbers: dict[Line, int] = {}

    def line_number(self, address: int) -> int:
        """A number for the line of C here, outside prologues; else `ANY_LINE`."""
        routine, line = self.symbols.routine_at(address), self.symbols.line_at(address)
        if routine is None or line is None or address < routine.body:
            return ANY_LINE
        return self._numbers.setdefault(line, len(self._numbers) + 1)

    def reached(self, address: int, depth: Value, ceiling: Value, level: Value, line: Value) -> Value:
        jump = self.symbols.delayed_by(address)
        if jump:  # which has counted its call or return already
            depth += {"call": -1, "return": 1, "jump": 0}[jump.kind]
        if self.symbols.routine_at(address):
            number = ANY_LINE if jump else self.line_number(address)
            is_stop = line.eq(ANY_INSTRUCTION) if number == ANY_LINE else line.ne(number) | depth.ne(level)
        else:
            is_stop = ALWAYS if self.symbols.starts_statement(address) else line.eq(ANY_INSTRUCTION)
        return depth.ltu(ceiling) & is_stop


class Traps:
    """Equal `key`s make equal code."""

    def __init__(
        self,
        inspector: Inspector,
        controls: Controls,
        breakpoints: Iterable[Breakpoint],
        steps: Stepping | None,
    ) -> None:
        self.inspector = inspector
        self.controls = controls
        self.steps = steps
        self.tests: dict[int, list[Node | None]] = {}
        self.watches: list[tuple[Watch, Node | None]] = []
        for each in breakpoints:
            self.watches += [(each.watch, each.test)] if each.watch else []
            for address in each.addresses:
                self.tests.setdefault(address, []).append(each.test)
        self.key = (*((address, *tests) for address, tests in self.tests.items()), *self.watches, bool(steps))
        self._types = inspector.symbols.types

    def rewrite(self, decoded: Decoded, effects: Effects) -> Effects:
        controls, address = self.controls, decoded.address
        before: list[Load | Escape] = []
        after: list[Load | Escape] = []  # these may use what the instruction loads
        if self.steps:
            goal = map(register_value, (controls.depth, controls.ceiling, controls.level, controls.line))
            before += controls.trap(self.steps.reached(address, *goal))
        for test in self.tests.get(address, ()):
            before += self._breakpoint(address, test)
        for watch, test in self.watches:
            after += self._watchpoint(watch, test, effects)
        return effects._replace(checks=(*before, *effects.checks, *after))

    def _breakpoint(self, address: int, test: Node | None) -> Sequence[Load | Escape]:
        bits = self._types.address_bits
        base = innermost_stack_pointer(self.controls.depth).zext(bits)
        future = Future(self._types.unit_bits, constant(address, bits), base, None)
        is_unsure = self.inspector.symbols.routine_at(address) and self.inspector.symbols.delayed_by(address)
        when = _may_hold(self.inspector.evaluator(address, future), None if is_unsure else test)
        return [*future.loads, *self.controls.trap(when)]

    def _watchpoint(self, watch: Watch, test: Node | None, effects: Effects) -> Sequence[Load | Escape]:
        when = NEVER
        for does, _ in accesses(watch, effects, self._types.unit_bits, len(self.inspector.process.registers)):
            when |= does
        if when.known == 0:
            return []
        item, place, store, is_partial = watch.item, watch.item.holder, effects.store, NEVER
        if isinstance(place, InMemory) and store and watch.trigger == "change" and item.type.is_scalar:
            # Every store pays for this test, so it looks closely only at one that fits the place exactly.
            if store.value.width != item.type.bits:
                return self.controls.trap(when)
            if store.align == self._types.size(item.type) and not place.address.number % store.align:
                when = store.address.eq(place.address)
            else:
                is_partial = store.address.ne(place.address)
            effects = effects._replace(store=store._replace(address=place.address))
        base = constant(watch.base, self._types.address_bits)
        past, future = (Future(self._types.unit_bits, None, base, each) for each in (None, effects))
        holds = _may_hold(self.inspector.evaluator(watch.pc, future), test)
        if watch.trigger == "change" and item.type.is_scalar and not isinstance(place, View):
            holds &= read(past, item).ne(read(future, item))
        if watch.owner:
            when &= register_value(self.controls.depth).geu(watch.depth - 1)
        return [*past.loads, *future.loads, *self.controls.trap(when & (holds | future.doubt | is_partial))]


def accesses(
    watch: Watch, effects: Effects, unit_bits: int, register_count: int
) -> Iterator[tuple[Value, Value]]:
    """Each way in which an instruction may trigger the watch: whether it does, and at what address."""
    place = watch.item.holder
    if isinstance(place, InMemory):
        store, size = effects.store, watch.item.type.bits // unit_bits
        stores = [(store.address, store.value.width)] if store and watch.trigger != "read" else []
        loads = [(each.address, each.result.width) for each in effects.checks if isinstance(each, Load)]
        for address, width in stores + loads * (watch.trigger in ("read", "access")):
            yield overlaps(address, width // unit_bits, place.address, size), address
    elif isinstance(place, InRegisters | View):
        slots = _slots(place, register_count)
        yield from ((ALWAYS, NEVER) for register, _ in effects.writes if register.slot in slots)


def _slots(place: InRegisters | View, register_count: int) -> frozenset[int]:
    if isinstance(place, View):
        return _slots_behind(place, register_count)
    return frozenset(each.slot for each in place.registers)


@cache
def _slots_behind(view: View, register_count: int) -> frozenset[int]:
    """A view is made of the registers that writing to it changes."""
    registers = [0] * register_count
    view.write(registers, (1 << view.width) - 1)
    return frozenset(slot for slot, number in enumerate(registers) if number)


def _may_hold(evaluator: Evaluator, test: Node | None) -> Value:
    """False only where the condition surely is."""
    if test is None:
        return ALWAYS
    if test[:2] == ("binary", "&&"):
        return _may_hold(evaluator, test.operands[0]) & _may_hold(evaluator, test.operands[1])
    try:
        return evaluator.truth(test)
    except (Unknowable, Refusal):
        return ALWAYS

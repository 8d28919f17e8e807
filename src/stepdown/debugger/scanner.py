"""Go forward and notice things: fast up to each trap, then one careful step with the traps off."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice

from stepdown.debugger.errors import Refusal
from stepdown.debugger.events import Breakpoint, Cause, Change, Hit, Watch
from stepdown.debugger.inspector import Inspector
from stepdown.debugger.showing import show
from stepdown.debugger.state import InMemory, InRegisters, Item, Present, Viewpoint, read
from stepdown.debugger.timeline import Timeline
from stepdown.debugger.traps import Goal, Stepping, Traps, accesses
from stepdown.engine.calls import call_depth, frames
from stepdown.engine.stepper import evaluate
from stepdown.engine.stops import Stop
from stepdown.isa.effects import Load
from stepdown.isa.values import Value, constant


class Scanner:
    def __init__(
        self,
        timeline: Timeline,
        inspector: Inspector,
        stepping: Stepping,
        breakpoints: Sequence[Breakpoint],
        goal: Goal | None,
    ) -> None:
        self.timeline = timeline
        self.inspector = inspector
        self.process = timeline.process
        self.stepping = stepping
        self.breakpoints = breakpoints
        self.goal = goal
        self.traps = Traps(inspector, timeline.controls, breakpoints, stepping if goal else None)
        self.watches = [(each, each.watch) for each in breakpoints if each.watch]
        self.is_careful = True

    def hits_here(self) -> list[Hit]:
        """The breakpoints on the instruction that is to run next."""
        here = [each for each in self.breakpoints if self.process.pc in each.addresses]
        return [hit for each in here for hit in self._tested(Hit(each), self.inspector.viewpoint())]

    def is_at_goal(self) -> bool:
        if self.goal is None:
            return False
        numbers = (self.process[self.timeline.controls.depth], *self.goal)
        return bool(self.stepping.reached(self.process.pc, *(constant(each, 32) for each in numbers)).number)

    def stride(self, limit: int) -> tuple[list[Hit], Stop | None]:
        """Go some way, passing nothing that matters. Gives the watchpoints that the last step triggered."""
        process, timeline = self.process, self.timeline
        step, pc = process.steps, process.pc
        hits: list[Hit] = []
        if self.is_careful:
            before, touched = self._contents(), self._touched()
            stop = timeline.run(step + 1)
            if process.steps > step:
                hits = self._changes(before, touched, step, pc, "instruction")
            self.is_careful = process.steps == step or process.pending is not None
        else:
            stop, self.is_careful = timeline.run(limit, self.traps, self.goal), True
        before, pc, is_edit = self._contents(), process.pc, timeline.is_at_edit
        stop = timeline.settle(stop)
        cause: Cause = "edit" if is_edit else "interrupt"
        return hits + self._changes(before, {}, process.steps - 1, pc, cause), stop

    def _contents(self) -> list[bytes]:
        return [self._content(watch.item) for _, watch in self.watches]

    def _content(self, item: Item) -> bytes:
        if isinstance(item.holder, InMemory) and not item.holder.bit_width:
            return self.process.memory.peek(item.holder.address.number, self.process.units(item.type.bits))
        return read(Present(self.process, Viewpoint(0, 0, {}, {})), item).number.to_bytes(8)

    def _touched(self) -> dict[Breakpoint, int]:
        """Where the next instruction touches the places of those watches that need no change."""
        process, symbols = self.process, self.inspector.symbols
        watches = [(each, watch) for each, watch in self.watches if watch.trigger != "change"]
        effects = symbols.effects_at(process.pc) if watches else None
        if effects is None:
            return {}
        known: dict[Value, int] = {}
        number = partial(evaluate, process=process, known=known)
        for check in effects.checks:
            if isinstance(check, Load):
                known[check.result] = process.peek(number(check.address), check.result.width)
            elif number(check.when):
                return {}
        return {
            each: number(address)
            for each, watch in watches
            for does, address in accesses(watch, effects, symbols.types.unit_bits, len(process.registers))
            if number(does)
        }

    def _changes(
        self, before: list[bytes], touched: dict[Breakpoint, int], step: int, pc: int, cause: Cause
    ) -> list[Hit]:
        hits: list[Hit] = []
        for (each, watch), old, new in zip(self.watches, before, self._contents(), strict=True):
            if (each in touched or (old != new and watch.trigger != "read")) and self._is_alive(watch):
                viewpoint = Viewpoint(watch.pc, watch.base, {}, {})
                for hit in self._tested(Hit(each), viewpoint):
                    name, parts = self._parts(watch.item, old, new, touched.get(each, 0))
                    shown = (
                        show(self.inspector.present(viewpoint), part, each.text + name) for part in parts
                    )
                    hits.append(hit._replace(change=Change(step, pc, cause, *shown)))
        return hits

    def _parts(self, item: Item, old: bytes, new: bytes, address: int) -> tuple[str, list[Item]]:
        """The first scalar in the item that differs, or else the one at `address`: before and after."""
        type, types = item.type, self.inspector.symbols.types
        if not isinstance(item.holder, InMemory) or item.holder.bit_width:
            return "", [Item(type, constant(int.from_bytes(each), type.bits)) for each in (old, new)]
        unit = types.unit_bits // 8
        offset = _first_difference(old, new) // unit if old != new else address - item.holder.address.number
        name, start, type = types.part_at(type, max(0, offset))
        pieces = (each[start * unit :][: type.bits // 8] for each in (old, new))
        numbers = (int.from_bytes(each, self.process.byte_order) for each in pieces)
        return name, [Item(type, constant(each, type.bits)) for each in numbers]

    def _is_alive(self, watch: Watch) -> bool:
        if watch.owner is None:
            return True
        above = call_depth(self.process) - watch.depth
        if above < 0 or (above and isinstance(watch.item.holder, InRegisters)):
            return False
        return next(islice(frames(self.process), above, None), None) == watch.owner

    def _tested(self, hit: Hit, viewpoint: Viewpoint) -> list[Hit]:
        if hit.breakpoint.test is None:
            return [hit]
        evaluator = self.inspector.evaluator(
            viewpoint.pc, Present(self.process, viewpoint._replace(pc=self.process.pc))
        )
        try:
            return [hit] * evaluator.truth(hit.breakpoint.test).number
        except Refusal as refusal:
            return [hit._replace(problem=str(refusal))]


def _first_difference(old: bytes, new: bytes) -> int:
    return len(old) - 1 - ((int.from_bytes(old) ^ int.from_bytes(new)).bit_length() - 1) // 8

"""A session's breakpoints and watchpoints, and the user's ways of saying where they go."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from stepdown.checker.atlas import Line
from stepdown.debugger.errors import Refusal
from stepdown.debugger.events import Breakpoint, Trigger, Watch
from stepdown.debugger.inspector import Inspector
from stepdown.debugger.state import Future, InMemory, InRegisters, Item, ProgramCounter, Unknowable
from stepdown.debugger.syntax import Node
from stepdown.engine.calls import call_depth
from stepdown.isa.effects import register_value
from stepdown.isa.values import Register

MAX_WATCHED_UNITS = 1 << 20

_LINE = re.compile(r"(?:(?P<file>.+):)?(?P<sign>[-+]?)(?P<number>[1-9][0-9]{0,8})")


class Breakpoints:
    def __init__(self, inspector: Inspector) -> None:
        self.inspector = inspector
        self._all: dict[int, Breakpoint] = {}
        self._count = 0

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter([*self._all.values()])

    def __getitem__(self, number: int) -> Breakpoint:
        if number not in self._all:
            raise Refusal(f"there is no breakpoint {number}")
        return self._all[number]

    @property
    def enabled(self) -> list[Breakpoint]:
        return [each for each in self if each.is_enabled]

    def add(self, where: str | int, condition: str = "", *, level: int = 0) -> Breakpoint:
        """At an address, or as `locate` reads it."""
        if isinstance(where, int):
            where = f"*{where}"
        return self._keep(Breakpoint(where, self.locate(where, level)), condition)

    def watch(
        self, expression: str, condition: str = "", trigger: Trigger = "change", *, level: int = 0
    ) -> Breakpoint:
        """On the place that the expression names now."""
        return self._keep(self.watchpoint(expression, trigger, level), condition)

    def delete(self, number: int) -> None:
        del self._all[self[number].number]

    def set_condition(self, breakpoint: Breakpoint, condition: str) -> None:
        """An empty one makes it unconditional. A mistake in it is refused now, not at the first hit."""
        test, types = None, self.inspector.symbols.types
        unknown = register_value(Register("", 0, types.address_bits))
        for address in (breakpoint.watch.pc,) if breakpoint.watch else breakpoint.addresses:
            evaluator = self.inspector.evaluator(address, Future(types.unit_bits, unknown, unknown, None))
            if condition.strip():
                test = evaluator.parse(condition)
                with suppress(Unknowable):
                    evaluator.truth(test)
        breakpoint.condition, breakpoint.test = condition.strip(), test

    def _keep(self, breakpoint: Breakpoint, condition: str) -> Breakpoint:
        self.set_condition(breakpoint, condition)
        self._count += 1
        breakpoint.number, self._all[self._count] = self._count, breakpoint
        return breakpoint

    def locate(self, where: str, level: int = 0) -> tuple[int, ...]:
        """`LINE`, `FILE:LINE`, `+LINES`, a label or procedure, or `*ADDRESS`. Nothing means here."""
        symbols, viewpoint, where = self.inspector.symbols, self.inspector.viewpoint(level), where.strip()
        near = viewpoint.pc
        if not where:
            return (near,)
        if line := self.line_named(where, level):
            return tuple(symbols.addresses_of(line)[1])
        if named := re.fullmatch(r"(.+\.\w+):(\w+)", where):  # FILE:NAME
            source, where = symbols.source_named(named[1]), named[2]
            near = symbols.addresses_of(Line(source, 1))[1][0]
        if routine := symbols.routine_named(where, near):
            return (routine.body,)
        if (located := symbols.find(where, near)) and located.symbol.is_label:
            address = located.address
        else:
            evaluator = self.inspector.present(viewpoint)
            address = evaluator.address(evaluator.parse(where.removeprefix("*")))
        region = self.inspector.process.memory.region_at(address)
        if (
            region is None
            or "x" not in region.permissions
            or address % symbols.architecture.instruction_align
        ):
            raise Refusal(
                f"there is no code at {symbols.describe(address)}", "to stop when data changes, use `watch`"
            )
        return (address,)

    def line_named(self, where: str, level: int = 0) -> Line | None:
        symbols, match = self.inspector.symbols, _LINE.fullmatch(where)
        if match is None:
            return None
        here = symbols.line_at(self.inspector.viewpoint(level).pc)
        if not (here or symbols.sources):
            raise Refusal("this program has no source lines", "give a label, or an address as in `*0x3000`")
        source = here.source if here else symbols.sources[0]
        source = symbols.source_named(match["file"]) if match["file"] else source
        number = int(match["sign"] + match["number"])
        return Line(source, number + (here.number if here and match["sign"] else 0))

    def watchpoint(self, expression: str, trigger: Trigger, level: int) -> Breakpoint:
        """One that is not kept."""
        inspector, activation = self.inspector, self.inspector.activation(level)
        evaluator = inspector.present(activation.viewpoint)
        node = evaluator.parse(expression)
        item = evaluator.place(node)
        if isinstance(item.holder, ProgramCounter):
            raise Refusal("every instruction changes the program counter", "use `break` or `stepi`")
        if isinstance(item.holder, InMemory):
            if not 0 < inspector.symbols.types.size(item.type) <= MAX_WATCHED_UNITS:
                raise Refusal(f"a watched place must have from 1 to {MAX_WATCHED_UNITS:,} addresses")
            evaluator.state.load(item.holder.address, inspector.symbols.types.unit_bits)
        elif trigger in ("read", "access"):
            raise Refusal("only memory can be watched for reads")
        owner = activation.call if self._is_local(node, item, level) else None
        depth = call_depth(inspector.process) - level
        watch = Watch(
            item._replace(is_label=False), trigger, activation.pc, activation.viewpoint.base, depth, owner
        )
        return Breakpoint(expression.strip(), watch=watch)

    def _is_local(self, node: Node, item: Item, level: int) -> bool:
        for _, value in self.inspector.variables(self.inspector.viewpoint(level)):
            if isinstance(item.holder, InRegisters) and node == Node("name", value.name):
                return True
            addresses = (
                range(0) if value.address is None else range(value.address, value.address + value.size)
            )
            if isinstance(item.holder, InMemory) and item.holder.address.number in addresses:
                return True
        return False

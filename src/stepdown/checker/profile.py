"""Counts how often each instruction runs, natively, and sums that up by kind, procedure and line."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import TypeVar

from stepdown.checker.atlas import Atlas, Line
from stepdown.checker.services import with_escapes
from stepdown.checker.shadow import COUNTERS, MAX_COUNTERS, Run, word_at
from stepdown.engine.program import Program
from stepdown.engine.stops import Exit, LimitReached
from stepdown.isa.effects import SIDE_INDEX_BITS, Action, Effects
from stepdown.isa.table import Decoded, Instruction
from stepdown.isa.values import constant
from stepdown.machines.settings import OTHER_INSTRUCTIONS
from stepdown.objects.tables import Table
from stepdown.toolchain.build import Build
from stepdown.tuples import NamedTuple

K = TypeVar("K", bound=Hashable)

MAX_ROWS = 20
MAX_TEXT = 48


class Count(NamedTuple):
    instructions: int
    cycles: int


class Profile(NamedTuple):
    """The costliest come first. A procedure's count leaves out what it calls."""

    instructions: int
    cycles: int
    kinds: dict[str, Count]
    procedures: dict[str, Count]
    lines: dict[Line, Count]
    never_run: list[Line]

    def as_json(self) -> dict[str, object]:
        def rows(counts: Mapping[K, Count]) -> dict[str, object]:
            return {str(name): count._asdict() for name, count in counts.items()}

        tables = {"kinds": rows(self.kinds), "procedures": rows(self.procedures), "lines": rows(self.lines)}
        totals = Count(self.instructions, self.cycles)._asdict()
        return {**totals, **tables, "never_run": [*map(str, self.never_run)]}

    def tables(self) -> Iterator[Table]:
        columns = (
            ("instructions", "cycles", "share")
            if self.cycles != self.instructions
            else ("instructions", "share")
        )

        def cells(count: Count) -> tuple[str, ...]:
            shown = [
                f"{each:,}".rjust(max(len(name), len(f"{self.cycles:,}")))
                for each, name in zip(count, columns[:-1], strict=False)
            ]
            return (*shown, f"{count.cycles / max(1, self.cycles):6.1%}")

        total = (*cells(Count(self.instructions, self.cycles)), "in all")
        yield Table(
            "By kind",
            (*columns, "kind"),
            [*((*cells(count), kind) for kind, count in self.kinds.items()), total],
        )
        rows = [(*cells(count), name) for name, count in self.procedures.items()]
        yield Table(_title("By procedure", len(rows)), (*columns, "procedure"), rows[:MAX_ROWS])
        rows = [(*cells(count), str(line), _text(line)) for line, count in [*self.lines.items()][:MAX_ROWS]]
        yield Table(_title("By line", len(self.lines)), (*columns, "line", ""), rows)
        by_source = groupby(self.never_run, lambda line: line.source)
        yield Table(
            "Lines never run",
            (),
            [(source.name, _ranges([each.number for each in lines])) for source, lines in by_source],
        )


def _title(title: str, rows: int) -> str:
    return f"{title} (the top {MAX_ROWS} of {rows:,})" if rows > MAX_ROWS else title


def _text(line: Line) -> str:
    return " ".join(line.text.split())[:MAX_TEXT]


def _ranges(numbers: list[int]) -> str:
    runs = (
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def weight(instruction: Instruction, cycles: Mapping[str, int]) -> int:
    """The cycles for its mnemonic, or else for its kind, or else for all others, or else 1."""
    names = (
        instruction.mnemonic.lower(),
        instruction.mnemonic.lower().lstrip("+"),
        instruction.group,
        OTHER_INSTRUCTIONS,
    )
    return next((cycles[name] for name in names if name in cycles), 1)


class Profiler:
    """Each process keeps its own counts, so one profiler serves many. A rewind leaves them."""

    def __init__(self, built: Build) -> None:
        self._built = built
        self._counters: dict[tuple[int, Instruction], int] = {}
        self._called: set[int] = set()

    def instrument(self, program: Program) -> Program:
        return program.instrumented(self._rewrite)

    def _rewrite(self, decoded: Decoded, effects: Effects) -> Effects:
        counter = self._counters.setdefault(
            (decoded.address, decoded.instruction), COUNTERS + len(self._counters)
        )
        if len(self._counters) > MAX_COUNTERS:
            self._counters.popitem()
            raise LimitReached(
                "profile-limit", f"a profile has room for {MAX_COUNTERS:,} different instructions"
            )
        if effects.jump and effects.jump.kind == "call" and effects.jump.target.known is not None:
            self._called.add(effects.jump.target.known)
        count = (constant(counter, SIDE_INDEX_BITS), word_at(counter) + 1)
        return with_escapes(
            effects._replace(side_writes=(*effects.side_writes, count)), partial(_count_escape, counter)
        )

    def profile(self, process: Run, cycles: Mapping[str, int] | None = None) -> Profile:
        """`cycles` is as in `Settings`, whose own are the default."""
        cycles, side = self._built.settings.cycles if cycles is None else cycles, process.memory.arena.side
        ran = [
            (address, row, Count(side[counter], side[counter] * weight(row, cycles)))
            for (address, row), counter in self._counters.items()
            if side[counter]
        ]
        atlas = Atlas(process.images, process.architecture.word_units)
        entries = sorted({process.program.space.entry, *self._called})

        def procedure(address: int) -> str:
            entry = entries[max(0, bisect_right(entries, address) - 1)]
            name = atlas.procedure_name(address, entry) if entry <= address else ""
            label = atlas.label(address)
            return name or (
                label.symbol.name
                if label and not atlas.is_users(address)
                else process.architecture.hex(min(entry, address))
            )

        def summed(key: Callable[[int, Instruction], K | None]) -> dict[K, Count]:
            runs, costs = Counter[K](), Counter[K]()
            for address, row, count in ran:
                if (name := key(address, row)) is not None:
                    runs[name] += count.instructions
                    costs[name] += count.cycles
            return {name: Count(runs[name], cost) for name, cost in costs.most_common()}

        kinds, lines = summed(lambda _, row: row.group), summed(lambda address, _: _line(atlas, address))
        code = (
            each.offset
            for image in process.images
            for each in image.placements
            if each.content == "instruction"
        )
        idle = {line for address in code if (line := _line(atlas, address)) and line not in lines}
        return Profile(
            sum(each.instructions for each in kinds.values()),
            sum(each.cycles for each in kinds.values()),
            kinds,
            summed(lambda address, _: procedure(address)),
            lines,
            sorted(idle, key=lambda line: (line.source.name, line.number)),
        )


def _line(atlas: Atlas, address: int) -> Line | None:
    span = atlas.span(address)
    return span and Line(span.source, span.line)


def _count_escape(counter: int, action: Action, process: Run, *arguments: int) -> int | None:
    """An instruction that faults or waits has not run."""
    try:
        target = action(process, *arguments)
    except Exit:
        process.memory.arena.side[counter] += 1
        raise
    process.memory.arena.side[counter] += 1
    return target

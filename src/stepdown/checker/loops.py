"""Proves that a loop never ends, by running a few turns of it on paper.

If a turn leaves everything as it was, that is proof enough. But a loop whose author forgot to step its
counter usually changes something else. So we take what a turn changed, add all that is computed from it,
and ask whether any of that can reach a branch. If not, every turn takes the same path.

Input, a device, a system service or an interrupt that is due could change anything, and ends the attempt.
"""

from __future__ import annotations

from collections.abc import Iterable

from stepdown.checker.instructions import plain_effects
from stepdown.checker.reports import Finding, Mark
from stepdown.checker.shadow import Run
from stepdown.engine.stepper import evaluate
from stepdown.engine.tiering import NEVER
from stepdown.isa.effects import Effects, Escape, Load, leaves, registers_read
from stepdown.isa.operations import REGISTER
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register, Value
from stepdown.tuples import NamedTuple

TURNS_STUDIED = 4
MAX_TESTS_SHOWN = 3

Location = int  # an address, or the complement of a register's slot


class Done(NamedTuple):
    """One instruction as it ran on paper."""

    address: int
    effects: Effects
    loaded: dict[Value, range]
    stored: range


class Paper:
    """Runs instructions on a copy of memory, but on the process's own registers. Put those back."""

    def __init__(self, process: Run) -> None:
        self.process = process
        self.pc, self.pending = process.pc, process.pending
        self.trace: list[Done] = []
        self._first = list(process.registers)
        self._stored: dict[int, bytes] = {}
        self._changed: set[int] = set()
        self._decoded: dict[int, tuple[Decoded, Effects] | None] = {}
        self._code: set[int] = set()

    def changes(self) -> set[Location]:
        now = self.process.registers
        return self._changed | {~slot for slot, value in enumerate(self._first) if value != now[slot]}

    def step(self) -> bool:
        """False if the next instruction does anything that cannot be foreseen."""
        if self.pc not in self._decoded:
            self._decoded[self.pc] = plain_effects(self.process, self.pc)
        found = self._decoded[self.pc]
        if found is None:
            return False
        (decoded, effects), known, loaded = found, dict[Value, int](), {}
        self._code.update(range(self.pc, self.pc + decoded.size))

        def number(value: Value) -> int:
            return +evaluate(value, self.process, known)

        for check in effects.checks:
            if isinstance(check, Load):
                loaded[check.result] = place = self._place(
                    number(check.address), check.result.width, check.align, "r"
                )
                if not place:
                    return False
                known[check.result] = int.from_bytes(
                    b"".join(map(self._unit, place)), self.process.byte_order
                )
            elif number(check.when):
                return False
        if effects.takes_input is not None and number(effects.takes_input):
            return False
        stored, store = range(0), effects.store
        if store:
            stored = self._place(number(store.address), store.value.width, store.align, "w")
            if not stored:
                return False
            self._store(stored, number(store.value))
        self.trace.append(Done(self.pc, effects, loaded, stored))
        jump = effects.jump if self.pending is None else None
        target = number(jump.target) if jump and number(jump.when) else None
        for register, value in [(register, number(value)) for register, value in effects.writes]:
            self.process[register] = value
        following = self.pc + decoded.size if self.pending is None else self.pending
        if jump and jump.delay != "none" and target is not None:
            self.pc, self.pending = following, target
        else:
            following += decoded.size if jump and jump.delay == "likely" else 0
            self.pc, self.pending = following if target is None else target, None
        return self._code.isdisjoint(stored)

    @property
    def has_patched_code(self) -> bool:
        return not self._code.isdisjoint(self._stored)

    def _place(self, address: int, width: int, align: int, permission: str) -> range:
        region, end = self.process.memory.region_at(address), address + self.process.units(width)
        is_plain = region and not region.is_device and permission in region.permissions and end <= region.end
        return range(address, end) if is_plain and not address % align else range(0)

    def _unit(self, address: int) -> bytes:
        return self._stored.get(address) or self.process.memory.peek(address, 1)

    def _store(self, place: range, value: int) -> None:
        unit = self.process.architecture.unit_bytes
        data = value.to_bytes(len(place) * unit, self.process.byte_order)
        for index, address in enumerate(place):
            self._stored[address] = data[index * unit : (index + 1) * unit]
            is_same = self._stored[address] == self.process.memory.peek(address, 1)
            (self._changed.discard if is_same else self._changed.add)(address)


def endless_loop(process: Run, most_steps: int, *, may_fault: bool = False) -> Finding | None:
    """With `may_fault`, it counts as endless even if some day a sum could overflow or an address go bad."""
    paper, saved, turns = Paper(process), list(process.registers), 0
    try:
        while len(paper.trace) < most_steps and paper.step():
            if (paper.pc, paper.pending) == (process.pc, process.pending):
                turns += 1
                changes = paper.changes()
                if not changes or (
                    turns <= TURNS_STUDIED and _never_turns_aside(paper.trace, changes, may_fault)
                ):
                    break
        else:
            return None
    finally:
        process.registers[:] = saved
    if paper.has_patched_code or process.snapshot().attend_at != NEVER:
        return None
    return _finding(process, paper.trace)


def _never_turns_aside(turn: list[Done], varying: set[Location], may_fault: bool) -> bool:
    while True:
        now = set(varying)
        if not all(_follow(done, now, may_fault) for done in turn):
            return False
        if now <= varying:
            return True
        varying = varying | now


def _follow(done: Done, varying: set[Location], may_fault: bool) -> bool:
    """Update what may differ from turn to turn. False if the path or a store's address is among it."""
    effects, loose = done.effects, set[Value]()

    def varies(*values: Value) -> bool:
        return any(
            ~each.number in varying if each.operation is REGISTER else each in loose
            for each in leaves(*values)
        )

    for check in effects.checks:
        if isinstance(check, Escape):
            if varies(check.when) and (effects.prints or not may_fault):
                return False
        elif varies(check.address) and not may_fault:
            return False
        elif varies(check.address) or not varying.isdisjoint(done.loaded[check.result]):
            loose.add(check.result)
    if (effects.jump and varies(*effects.jump[:2])) or (effects.store and varies(effects.store.address)):
        return False
    updates: list[tuple[Iterable[Location], bool]] = [
        ([~each.slot], varies(value)) for each, value in effects.writes
    ]
    if effects.store:
        updates.append((done.stored, varies(effects.store.value)))
    for locations, is_varying in updates:
        (varying.update if is_varying else varying.difference_update)(locations)
    return True


def _finding(process: Run, turn: list[Done]) -> Finding:
    """It points at the outermost jump back, and at the tests that could have left the loop."""
    jumps = {done.address: done.effects.jump for done in turn if done.effects.jump}
    back = {
        address: address - jump.target.known
        for address, jump in jumps.items()
        if jump.kind == "jump" and jump.target.known is not None and jump.target.known <= address
    }
    last = max(back, key=back.__getitem__, default=turn[-1].address)
    tests = [address for address, jump in jumps.items() if jump.when.known is None]
    slots = registers_read(*(jumps[address].when for address in tests))
    same = "this test comes out the same way on every turn"
    marks = [Mark(address, same) for address in tests if address != last][:MAX_TESTS_SHOWN]
    registers = tuple(process.architecture.registers[slot] for slot in sorted(slots))
    help = "it has no way out; to stop a program, halt or exit"
    if tests:
        help = "does the loop change what it tests?"
    if len(tests) == 1:
        marks += _flag_setter(turn, tests[0], [each for each in registers if each.is_hidden])
    hurt = Mark(last, "this goes round again, every time")
    return Finding(
        "endless-loop",
        "this loop never ends",
        hurt,
        marks[0] if marks else None,
        help,
        tuple(marks[1:]),
        registers,
    )


def _flag_setter(turn: list[Done], test: int, flags: list[Register]) -> list[Mark]:
    """A branch on condition codes does not say what it tests, and it may not be what its author thinks."""
    index = next(index for index, done in enumerate(turn) if done.address == test)
    for done in reversed(turn[index:] + turn[:index]):
        if any(register in flags for register, _ in done.effects.writes):
            return [Mark(done.address, "this is the last to set the condition codes before the test")]
    return []

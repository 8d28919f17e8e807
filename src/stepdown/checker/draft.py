"""What the checks share: the facts of one program, and one instruction's effects while they add to them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import partial

from stepdown.checker.atlas import Atlas
from stepdown.checker.reports import Finding, Reporter
from stepdown.checker.shadow import MAX_MUTES, MUTES, Cells, Run, word_at
from stepdown.isa import operations as op
from stepdown.isa.architecture import Architecture, Convention
from stepdown.isa.effects import SIDE_INDEX_BITS, STEP_NUMBER, Effects, Load, Probe, register_value
from stepdown.isa.table import Decoded
from stepdown.isa.values import NEVER, Register, Value, constant, select
from stepdown.machines.machine import Machine
from stepdown.tuples import NamedTuple

Judge = Callable[..., Finding | None]
"""Called with the process and its arguments' numbers, when a check's quick test has gone off."""

ONCE = constant(1, 64)


class Context:
    """`convention` is what hand-written code is held to, and `standard` what compiled code keeps."""

    def __init__(
        self,
        machine: Machine,
        convention: Convention,
        checks: frozenset[str],
        cells: Cells,
        reporter: Reporter,
        first_slot: int,
    ) -> None:
        self.machine = machine
        self.architecture: Architecture = machine.architecture
        self.convention = convention
        is_compiled = reporter.atlas.has_code("compiled", "library")
        self.standard = (machine.compiled_convention if is_compiled else None) or machine.convention
        self.checks = checks
        self.cells = cells
        self.reporter = reporter
        self.atlas: Atlas = reporter.atlas
        self.registers: list[Register] = []
        self._first_slot = first_slot
        self._mutes: dict[Hashable, int] = {}

    def new_register(self, name: str, width: int) -> Register:
        self.registers.append(Register(name, self._first_slot + len(self.registers), width, is_hidden=True))
        return self.registers[-1]

    def is_own(self, action: object) -> bool:
        """Whether a probe is one of the checks, rather than another tool's."""
        return isinstance(action, partial) and action.func == self.judge

    def mute(self, key: Hashable) -> int:
        return self._mutes.setdefault(key, MUTES + len(self._mutes) % MAX_MUTES)

    def judge(self, judge: Judge, mute: int, process: Run, step: int, token: int, *arguments: int) -> None:
        process.memory.arena.side[mute] = token
        if finding := judge(process, *arguments):
            self.reporter.report(process, step, finding)


class Access(NamedTuple):
    """`loaded` is None for a store."""

    address: Value
    width: int
    loaded: Value | None


class Draft:
    """`draft[register]` is what the register will hold afterwards, going by what has been added so far."""

    def __init__(self, context: Context, decoded: Decoded, effects: Effects) -> None:
        self.context = context
        self.address = decoded.address
        self.end = decoded.address + decoded.size
        self.effects = effects
        self.origin = context.atlas.origin(decoded.address)
        self.convention = context.convention if self.origin == "written" else context.standard
        known = len(context.architecture.registers)
        self.guest_writes = [(each, value) for each, value in effects.writes if each.slot < known]
        self.accesses = [
            Access(each.address, each.result.width, each.result)
            for each in effects.checks
            if isinstance(each, Load)
        ]
        if effects.store:
            self.accesses.append(Access(effects.store.address, effects.store.value.width, None))
        self._checks = list(effects.checks)
        self._writes = dict(effects.writes)
        self._side_writes = list(effects.side_writes)
        self._probes = list(effects.probes)

    def __getitem__(self, register: Register) -> Value:
        return self._writes[register] if register in self._writes else register_value(register)

    def __setitem__(self, register: Register, value: Value | int) -> None:
        self._writes[register] = constant(value, register.width) if isinstance(value, int) else value

    def change(self, register: Register, value: Value | int, when: Value) -> None:
        self[register] = select(when, value, self[register])

    def keep(self, index: Value | int, word: Value | int) -> None:
        """Write a side word."""
        index = constant(index, 32) if isinstance(index, int) else index
        word = constant(word, 64) if isinstance(word, int) else word
        self._side_writes.append((index.zext(SIDE_INDEX_BITS), word.zext(64)))

    def peek(self, address: Value) -> Value:
        """The word there, read without the guest's knowing."""
        architecture = self.context.architecture
        word, align = Value(op.LOADED, architecture.word_bits), self.context.cells.units
        self._checks.append(Load(word, address.zext(architecture.address_bits), align, is_peek=True))
        return word

    def probe(self, when: Value, action: Callable[..., object], *arguments: Value) -> None:
        if when.known != 0:
            self._probes.append(Probe(when, action, arguments))

    def check(self, when: Value, judge: Judge, *arguments: Value, token: Value = ONCE) -> None:
        """Ask `judge` when the test holds. It is not asked again while `token` stays the same.

        So a mistake in a loop costs one trip to Python, rather than one for each turn.
        """
        if when.known != 0:
            mute, token = self.context.mute((self.address, len(self._probes))), token.zext(64)
            is_news = select(when, word_at(mute).ne(token), NEVER)
            self.probe(is_news, partial(self.context.judge, judge, mute), STEP_NUMBER, token, *arguments)

    def finish(self) -> Effects:
        writes = [(each, value) for each, value in self._writes.items() if value is not register_value(each)]
        return self.effects._replace(
            checks=tuple(self._checks),
            writes=tuple(writes),
            side_writes=tuple(self._side_writes),
            probes=tuple(self._probes),
        )


class Check:
    """One family of checks. The checker calls these in the order in which it lists the families."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def rewrite(self, draft: Draft) -> None:
        """Add to one instruction's effects."""

    def start(self, process: Run, *, is_fresh: bool) -> None:
        """Set up for a process. Unless it `is_fresh` from the loader, nothing is known of its past."""

    def before_service(self, process: Run, reads: list[Register]) -> Iterator[Finding | None]:
        """An escape is about to do an instruction's work, so none of the added effects will happen."""
        return iter(())

    def service_stores(self, process: Run, reads: list[Register], start: int, end: int) -> Finding | None:
        return None

    def after_service(self, process: Run, written: list[Register]) -> None:
        """The escape has written these registers."""


def offset_from(register: Register | None, value: Value) -> int | None:
    """The signed constant in `register + constant`, if the value has that form."""
    if register is None:
        return None
    if value is register_value(register):
        return 0
    if value.operation in (op.ADD, op.SUB) and value.operands[0] is register_value(register):
        number, sign = value.operands[1].known, 1 << (value.width - 1)
        if number is not None:
            return ((number ^ sign) - sign) * (1 if value.operation is op.ADD else -1)
    return None


def amount(count: int, architecture: Architecture) -> str:
    return f"{count:,} {'byte' if architecture.unit_bytes == 1 else 'word'}{'s' * (count != 1)}"


def number_text(number: int, register: Register, architecture: Architecture) -> str:
    """Small numbers in decimal; the rest, which are mostly addresses, in hexadecimal."""
    signed = number - (number >> (register.width - 1) << register.width)
    return str(signed) if abs(signed) < 10_000 else architecture.hex(number)

"""What one instruction does, as data. Both tiers, the checker and `explain` read this and nothing else.

An instruction is a transaction. First come its `checks`, in order: loads, which may fault, and
escapes, which hand the whole instruction to Python. Then it stores or prints, and only then writes
registers and jumps. Every value is in terms of the state before the instruction. So fast code can
give up at any check, having changed nothing, and leave the instruction to the careful stepper.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

from stepdown.isa import operations as op
from stepdown.isa.values import Register, Value, apply
from stepdown.tuples import NamedTuple

Action = Callable[..., int | None]
"""Called with the process and the arguments' numbers. Gives the next address, or None to go on."""

JumpKind = Literal["jump", "call", "return"]
PrintKind = Literal["byte", "decimal", "string", "buffer", "error_buffer"]

NO_INPUT = 0x100
SIDE_INDEX_BITS = 23


class Load(NamedTuple):
    result: Value
    address: Value
    align: int  # in address units
    is_peek: bool = False  # for instrumentation: it never faults or reaches a device


class Escape(NamedTuple):
    """If `when` holds, `action` does the instruction's whole work, or raises a fault."""

    when: Value
    action: Action
    arguments: tuple[Value, ...]


class Store(NamedTuple):
    address: Value
    value: Value
    align: int


class Print(NamedTuple):
    """Console output: the low byte of `value`, its signed decimal, or the zero-ended string it points at.

    Only shortcuts print a buffer, whose length and address are the high and low 32 bits of `value`.
    """

    when: Value
    kind: PrintKind
    value: Value


class Probe(NamedTuple):
    """Instrumentation. Calls `action` like an escape, but only to look: the instruction goes on.

    It runs once the checks have passed, and sees memory and registers as they were before the
    instruction. `process.pc` and `process.steps` may lag, so it takes what it needs as arguments.
    """

    when: Value
    action: Callable[..., object]
    arguments: tuple[Value, ...]


class Jump(NamedTuple):
    """A delayed jump waits for the next instruction, which a `likely` one skips when not taken."""

    when: Value
    target: Value
    kind: JumpKind = "jump"
    delay: Literal["none", "slot", "likely"] = "none"


class Effects(NamedTuple):
    """At most one of the store and the prints happens. `takes_input` counts the console bytes consumed."""

    checks: tuple[Load | Escape, ...] = ()
    store: Store | None = None
    prints: tuple[Print, ...] = ()
    takes_input: Value | None = None
    writes: tuple[tuple[Register, Value], ...] = ()
    jump: Jump | None = None
    probes: tuple[Probe, ...] = ()
    side_writes: tuple[tuple[Value, Value], ...] = ()  # index and word; see `side_word`

    @property
    def always_escapes(self) -> bool:
        return any(isinstance(check, Escape) and check.when.known for check in self.checks)

    def values(self) -> Iterator[Value]:
        """The root of every expression in it."""
        for check in self.checks:
            yield from (check.address,) if isinstance(check, Load) else (check.when, *check.arguments)
        if self.store:
            yield from self.store[:2]
        for output in self.prints:
            yield from (output.when, output.value)
        if self.takes_input is not None:
            yield self.takes_input
        yield from (value for _, value in self.writes)
        if self.jump:
            yield from self.jump[:2]
        for probe in self.probes:
            yield from (probe.when, *probe.arguments)
        for pair in self.side_writes:
            yield from pair

    def given(self, registers: dict[int, Value], later: int = 0) -> Effects:
        """These effects with values in place of some register slots, as seen from `later` steps before."""
        done = {STEP_NUMBER: STEP_NUMBER + later}

        def new(value: Value) -> Value:
            if value.operation is op.REGISTER:
                return registers.get(value.number, value)
            if value.operands and value not in done:
                done[value] = apply(value.operation, value.width, *map(new, value.operands))
            return done.get(value, value)

        store, jump = self.store, self.jump
        return Effects(
            tuple(
                check._replace(address=new(check.address))
                if isinstance(check, Load)
                else Escape(new(check.when), check.action, tuple(map(new, check.arguments)))
                for check in self.checks
            ),
            store and Store(new(store.address), new(store.value), store.align),
            tuple(Print(new(when), kind, new(value)) for when, kind, value in self.prints),
            None if self.takes_input is None else new(self.takes_input),
            tuple((register, new(value)) for register, value in self.writes),
            jump and jump._replace(when=new(jump.when), target=new(jump.target)),
            tuple(Probe(new(when), action, tuple(map(new, given))) for when, action, given in self.probes),
            tuple((new(index), new(word)) for index, word in self.side_writes),
        )


def leaves(*roots: Value) -> list[Value]:
    """The registers, loaded values and constants that these values are computed from."""
    seen, waiting = dict.fromkeys(roots), list(roots)
    while waiting:
        for operand in waiting.pop().operands:
            if operand not in seen:
                seen[operand] = None
                waiting.append(operand)
    return [value for value in seen if not value.operands]


def registers_read(*roots: Value) -> set[int]:
    """The slots of the registers that these values depend on."""
    return {leaf.number for leaf in leaves(*roots) if leaf.operation is op.REGISTER}


@cache
def register_value(register: Register) -> Value:
    """What the register holds before the instruction."""
    return Value(op.REGISTER, register.width, (), register.slot)


def side_word(index: Value) -> Value:
    """For instrumentation: one of the 64-bit words that a process keeps out of the guest's sight."""
    return Value(op.SIDE_WORD, 64, (index.zext(SIDE_INDEX_BITS),))


STEP_NUMBER = Value(op.STEP_NUMBER, 64)
"""For probes: how many instructions ran before this one."""

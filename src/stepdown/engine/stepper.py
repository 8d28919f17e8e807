"""Runs one instruction by reading its effects. This is the reference that fast code must agree with.

It is also the only place where an instruction faults, reaches a device or calls the system, and it
runs cold code, which is not worth compiling.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from stepdown.isa import operations as op
from stepdown.isa.effects import Action, Effects, Load, PrintKind
from stepdown.isa.values import Value

if TYPE_CHECKING:
    from stepdown.engine.process import Process

Escaping = tuple[Action, Sequence[int], int]
"""An escape that is ready for `hand_over`."""


def evaluate(value: Value, process: Process[Any], known: dict[Value, int]) -> int:
    """`known` holds what has been loaded, and remembers what has been worked out."""
    operation = value.operation
    if operation is op.CONSTANT:
        return value.number
    if operation is op.REGISTER:
        return process.registers[value.number]
    number = known.get(value)
    if number is None:
        if not value.operands:
            return process.steps if operation is op.STEP_NUMBER else process.host.next_byte()
        if operation is op.SIDE_WORD:
            return process.memory.arena.side[evaluate(value.operands[0], process, known)]
        function = op.evaluator(operation, value.width, value.operands[0].width)
        number = known[value] = function(*[evaluate(each, process, known) for each in value.operands])
    return number


def text_of(kind: PrintKind, number: int, width: int) -> bytes:
    if kind == "byte":
        return bytes([number & 0xFF])
    return b"%d" % (number - (number >> (width - 1) << width))


def hand_over(process: Process[Any], action: Action, arguments: Sequence[int], following: int) -> None:
    """Let an escape do the instruction's work."""
    process.enter_system()
    target = action(process, *arguments)
    process.go_to(following if target is None else target)


def step(process: Process[Any], size: int, effects: Effects) -> None:
    """Carry out the instruction at `process.pc` and move on. The caller counts it."""
    known: dict[Value, int] = {}
    wrap = process.address_mask
    following = (process.pc + size) & wrap if process.pending is None else process.pending
    for check in effects.checks:
        if isinstance(check, Load):
            address = evaluate(check.address, process, known)
            width = check.result.width
            known[check.result] = (
                process.peek(address, width) if check.is_peek else process.load(address, width, check.align)
            )
        elif evaluate(check.when, process, known):
            hand_over(
                process, check.action, [evaluate(each, process, known) for each in check.arguments], following
            )
            return

    writes = [(register.slot, +evaluate(value, process, known)) for register, value in effects.writes]
    side_writes = [[evaluate(each, process, known) for each in pair] for pair in effects.side_writes]
    jump = effects.jump if process.pending is None else None  # in a delay slot, the earlier jump wins
    pending = None
    if jump:
        taken = evaluate(jump.when, process, known)
        target = evaluate(jump.target, process, known) if taken else None
        if jump.delay == "none":
            following = following if target is None else target
        elif target is None and jump.delay == "likely":
            following = (following + size) & wrap
        else:
            pending = (following + size) & wrap if target is None else target

    store = effects.store
    if store:
        address, stored = evaluate(store.address, process, known), evaluate(store.value, process, known)
        if effects.probes:
            process.memory.admit("store", address, process.units(store.value.width), store.align)
    for when, kind, value in effects.prints:
        if evaluate(when, process, known):
            number = evaluate(value, process, known)
            process.host.write(
                process.read_string(number) if kind == "string" else text_of(kind, number, value.width)
            )
    for when, action, arguments in effects.probes:
        if evaluate(when, process, known):
            action(process, *[evaluate(each, process, known) for each in arguments])
    if effects.takes_input is not None and evaluate(effects.takes_input, process, known):
        process.host.position += 1
    if store:
        process.store(address, store.value.width, stored, store.align)

    for index, word in side_writes:
        process.memory.arena.side[index] = word
    for slot, number in writes:
        process.registers[slot] = number
    process.came_from = process.pc if process.pending is None else process.came_from
    process.pc, process.pending = following, pending

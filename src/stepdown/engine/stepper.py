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
        operands = value.operands
        if not operands:
            return process.steps if operation is op.STEP_NUMBER else process.host.next_byte(value.number)
        first = evaluate(operands[0], process, known)
        if operation is op.SIDE_WORD:
            return process.memory.arena.side[first]
        function = op.evaluator(operation, value.width, operands[0].width)
        if len(operands) == 2:
            number = function(first, evaluate(operands[1], process, known))
        else:
            number = function(first, *[evaluate(each, process, known) for each in operands[1:]])
        known[value] = number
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
    checks, store, prints, takes_input, writes, jump, probes, side_writes = effects
    known: dict[Value, int] = {}
    wrap = process.address_mask
    following = (process.pc + size) & wrap if process.pending is None else process.pending
    for check in checks:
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

    numbers, words = [], []
    for register, value in writes:
        numbers.append((register.slot, +evaluate(value, process, known)))
    for index, word in side_writes:
        words.append((evaluate(index, process, known), evaluate(word, process, known)))
    pending = None
    if jump and process.pending is None:  # in a delay slot, the earlier jump wins
        taken = evaluate(jump.when, process, known)
        target = evaluate(jump.target, process, known) if taken else None
        if jump.delay == "none":
            following = following if target is None else target
        elif target is None and jump.delay == "likely":
            following = (following + size) & wrap
        else:
            pending = (following + size) & wrap if target is None else target

    if store:
        address, stored = evaluate(store.address, process, known), evaluate(store.value, process, known)
        if probes:
            process.memory.admit("store", address, process.units(store.value.width), store.align)
    for when, kind, value in prints:
        if evaluate(when, process, known):
            number = evaluate(value, process, known)
            process.host.write(
                process.read_string(number) if kind == "string" else text_of(kind, number, value.width)
            )
    for when, action, arguments in probes:
        if evaluate(when, process, known):
            action(process, *[evaluate(each, process, known) for each in arguments])
    if takes_input is not None:
        process.host.position += evaluate(takes_input, process, known)
    if store:
        process.store(address, store.value.width, stored, store.align)

    for place, number in words:
        process.memory.arena.side[place] = number
    for slot, number in numbers:
        process.registers[slot] = number
    process.came_from = process.pc if process.pending is None else process.came_from
    process.pc, process.pending = following, pending

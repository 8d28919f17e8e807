"""An escape does its instruction's whole work in Python, so a tool has to wrap it to see what it does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from stepdown.checker.shadow import Run
from stepdown.isa.effects import Action, Effects, Escape
from stepdown.isa.values import Register


def with_escapes(effects: Effects, wrapper: Action) -> Effects:
    """Each escape becomes a call of `wrapper(action, process, *arguments)`."""
    checks = (
        each._replace(action=partial(wrapper, each.action)) if isinstance(each, Escape) else each
        for each in effects.checks
    )
    return effects._replace(checks=tuple(checks))


def perform(
    process: Run, action: Action, arguments: Sequence[int], on_store: Callable[[int, int], None]
) -> tuple[int | None, list[Register]]:
    """The action's result, and the registers it changed. `on_store` hears each address and size first."""
    registers, memory = process.architecture.registers, process.memory
    before, outer = process.registers[: len(registers)], memory.on_poke

    def on_poke(address: int, size: int) -> None:
        on_store(address, size)
        if outer:
            outer(address, size)

    memory.on_poke = on_poke
    try:
        target = action(process, *arguments)
    finally:
        memory.on_poke = outer
    return target, [
        each for each, old, new in zip(registers, before, process.registers, strict=False) if old != new
    ]

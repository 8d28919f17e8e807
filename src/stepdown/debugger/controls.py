"""Registers that the guest cannot see, through which the debugger steers code that is already compiled."""

from __future__ import annotations

from typing import NoReturn

from stepdown.engine.calls import depth_register, track_calls
from stepdown.engine.program import Program
from stepdown.engine.stops import Pause
from stepdown.isa.architecture import Convention
from stepdown.isa.effects import Effects, Escape, register_value
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register, Value
from stepdown.tuples import NamedTuple


class Controls(NamedTuple):
    """No trap fires unless `armed`. So the same fast code can step over a breakpoint, or replay the past."""

    depth: Register
    armed: Register
    call: Register  # which of our own calls is under way, or 0
    ceiling: Register  # these three are a `Goal`
    level: Register
    line: Register

    def trap(self, when: Value) -> tuple[Escape, ...]:
        return () if when.known == 0 else (Escape(when & register_value(self.armed), _pause, ()),)


def _pause(*_: object) -> NoReturn:
    raise Pause


def with_controls(program: Program, convention: Convention) -> tuple[Program, Controls]:
    """The program with a call stack, and a trap for the return from a routine that we have called.

    Such a routine is told to return to the program's entry point, where no other return goes.
    """
    program = track_calls(program, convention.stack_pointer)
    depth, first = depth_register(program), program.free_slot
    assert depth
    registers = tuple(
        Register(f"debugger-{name}", slot, 1 if name == "armed" else 32, is_hidden=True)
        for slot, name in enumerate(Controls._fields[1:], first)
    )
    controls = Controls(depth, *registers)

    def rewrite(decoded: Decoded, effects: Effects) -> Effects:
        jump = effects.jump
        if jump is None or jump.kind == "call" or jump.target.known is not None:
            return effects
        returns = jump.when & jump.target.eq(program.space.entry) & register_value(controls.call).ne(0)
        return effects._replace(checks=effects.checks + controls.trap(returns))

    return program.instrumented(rewrite, registers), controls

"""A shadow call stack, kept at native speed by rewriting the effects of calls and returns.

Hand-written assembly has no frame descriptions, so the only sure record of who called whom is the
one made at the time. A call pushes two side words. A return pops them, and so does any other
computed jump to the innermost return address, such as SIC's `J @RETADR`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from stepdown.isa.effects import SIDE_INDEX_BITS, Effects, register_value, side_word
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register, concat, constant, select

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.engine.program import Program

DEPTH = "call-depth"
MAX_DEPTH = (1 << (SIDE_INDEX_BITS - 1)) - 2  # deeper calls share the last frame


class Frame(NamedTuple):
    """One call that has not returned. `stack_pointer` is as it was before the call instruction."""

    call_site: int
    entry: int
    return_address: int
    stack_pointer: int


def track_calls(program: Program, stack_pointer: Register | None) -> Program:
    """The program with a call stack, which stays through any further instrumentation."""
    if depth_register(program):
        return program
    register = Register(
        DEPTH, len(program.architecture.registers) + len(program.code.extra_registers), 32, is_hidden=True
    )
    depth = register_value(register)
    stack = register_value(stack_pointer).zext(32) if stack_pointer else constant(0, 32)

    def rewrite(decoded: Decoded, effects: Effects) -> Effects:
        jump = effects.jump
        if jump is None or (jump.kind != "call" and jump.target.known is not None):
            return effects
        top = select(depth.ltu(MAX_DEPTH), depth, MAX_DEPTH) << 1
        target = jump.target.zext(32)
        if jump.kind == "call":
            back = decoded.address + decoded.size * (1 if jump.delay == "none" else 2)
            words = concat(target, constant(decoded.address, 32)), concat(stack, constant(back, 32))
            above = select(jump.when, top + 2, 0)  # frame 0 is a bin for calls that are not taken
            pushes = tuple(((above + n).zext(SIDE_INDEX_BITS), word) for n, word in enumerate(words))
            return effects._replace(
                writes=(*effects.writes, (register, depth + jump.when.zext(32))), side_writes=pushes
            )
        returns = jump.when & depth.ne(0)
        if jump.kind == "jump":
            returns &= side_word(top + 1).zext(32).eq(target)
        return effects._replace(writes=(*effects.writes, (register, depth - returns.zext(32))))

    return program.instrumented(rewrite, (register,))


def depth_register(program: Program) -> Register | None:
    """It counts the calls that have not returned. A rewrite can test it, to step over or out natively."""
    return next((each for each in program.code.extra_registers if each.name == DEPTH), None)


def call_depth(process: Process[Any]) -> int:
    register = depth_register(process.program)
    return process[register] if register else 0


def frames(process: Process[Any]) -> Iterator[Frame]:
    """Innermost first."""
    side = process.memory.arena.side
    for level in range(min(call_depth(process), MAX_DEPTH + 1), 0, -1):
        (entry, site), (stack, back) = (divmod(side[2 * level + n], 1 << 32) for n in (0, 1))
        yield Frame(site, entry, back, stack)


def side_words_in_use(process: Process[Any]) -> int:
    depth = call_depth(process)
    return 2 * min(depth, MAX_DEPTH + 1) + 2 if depth else 0

"""A shadow call stack, kept at native speed by rewriting the effects of calls and returns.

Hand-written assembly has no frame descriptions, so the only sure record of who called whom is the
one made at the time. A call pushes two side words. A return pops them, and so does any other
computed jump to the innermost return address, such as SIC's `J @RETADR`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from stepdown.isa.effects import SIDE_INDEX_BITS, Effects, register_value, side_word
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register, Value, concat, constant, select
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.engine.program import Program

DEPTH = "call-depth"
FLOOR = "handler-depth"  # the depth of the innermost handler, or 0; it is in the slot after DEPTH
NO_CALL_SITE = 0xFFFF_FFFF  # marks a handler's frame
CALL_WORDS = 1 << 21  # the side words beyond these are free for other tools
MAX_DEPTH = CALL_WORDS // 2 - 2  # deeper calls share the last frame


class Frame(NamedTuple):
    """One call that has not returned. `stack_pointer` is as it was before the call instruction."""

    call_site: int
    entry: int
    return_address: int
    stack_pointer: int
    is_handler: bool = False  # entered by an exception or interrupt, so no return instruction leaves it


def track_calls(program: Program, stack_pointer: Register | None) -> Program:
    """The program with a call stack, which stays through any further instrumentation."""
    if depth_register(program):
        return program
    register, floor = (
        Register(name, program.free_slot + n, 32, is_hidden=True) for n, name in enumerate((DEPTH, FLOOR))
    )
    depth = register_value(register)
    stack = register_value(stack_pointer).zext(32) if stack_pointer else constant(0, 32)

    def rewrite(decoded: Decoded, effects: Effects) -> Effects:
        jump = effects.jump
        if jump is None or (jump.kind != "call" and jump.target.known is not None):
            return effects
        top = _top(depth)
        target = jump.target.zext(32)
        if jump.kind == "call":
            back = decoded.address + decoded.size * (1 if jump.delay == "none" else 2)
            words = concat(target, constant(decoded.address, 32)), concat(stack, constant(back, 32))
            above = select(jump.when, top + 2, 0)  # frame 0 is a bin for calls that are not taken
            pushes = tuple(((above + n).zext(SIDE_INDEX_BITS), word) for n, word in enumerate(words))
            return effects._replace(
                writes=(*effects.writes, (register, depth + jump.when.zext(32))), side_writes=pushes
            )
        returns = jump.when & depth.ne(register_value(floor))
        if jump.kind == "jump":
            returns &= side_word(top + 1).zext(32).eq(target)
        return effects._replace(writes=(*effects.writes, (register, depth - returns.zext(32))))

    return program.instrumented(rewrite, (register, floor))


def depth_register(program: Program) -> Register | None:
    """It counts the calls that have not returned. A rewrite can test it, to step over or out natively."""
    return next((each for each in program.code.extra_registers if each.name == DEPTH), None)


def innermost_stack_pointer(register: Register) -> Value:
    """For rewrites: the innermost frame's `stack_pointer`, given the depth register."""
    return side_word(_top(register_value(register)) + 1).bits(63, 32)


def _top(depth: Value) -> Value:
    return select(depth.ltu(MAX_DEPTH), depth, MAX_DEPTH) << 1


def call_depth(process: Process[Any]) -> int:
    """How deep the instruction at `pc` is. A delay slot still belongs to the code around its jump."""
    depth = _counted(process)
    traced = process.code.traced.get(process.came_from) if process.pending is not None else None
    jump = traced.effects.jump if traced and depth_register(process.program) else None
    if jump and jump.kind == "call":
        return depth - (depth > 0 and _frame(process, depth)[:2] == (process.came_from, process.pending))
    if jump and jump.target.known is None:
        return depth + (_frame(process, depth + 1).return_address == process.pending)
    return depth


def frames(process: Process[Any]) -> Iterator[Frame]:
    """Innermost first."""
    return (_frame(process, level) for level in range(min(call_depth(process), MAX_DEPTH + 1), 0, -1))


def push_frame(
    process: Process[Any], entry: int, return_address: int, stack_pointer: int, *, is_handler: bool = False
) -> None:
    """For a system or a debugger that makes a call itself, from the instruction at `pc`."""
    if register := depth_register(process.program):
        process[register] += 1
        side, level = process.memory.arena.side, min(process[register], MAX_DEPTH + 1)
        side[2 * level] = entry << 32 | (NO_CALL_SITE if is_handler else process.pc)
        side[2 * level + 1] = stack_pointer << 32 | return_address
        if is_handler:
            process.registers[register.slot + 1] = process[register]


def leave_handler(process: Process[Any]) -> None:
    """Pop the innermost handler's frame, if there is one, and any calls that it left unfinished."""
    register = depth_register(process.program)
    if register and (floor := process.registers[register.slot + 1]):
        outer = (level for level in range(floor - 1, 0, -1) if _frame(process, level).is_handler)
        process[register], process.registers[register.slot + 1] = floor - 1, next(outer, 0)


def side_words_in_use(process: Process[Any]) -> int:
    return 2 * min(_counted(process) + 1, MAX_DEPTH + 1) + 2 if depth_register(process.program) else 0


def _counted(process: Process[Any]) -> int:
    register = depth_register(process.program)
    return process[register] if register else 0


def _frame(process: Process[Any], level: int) -> Frame:
    side, level = process.memory.arena.side, min(level, MAX_DEPTH + 1)
    (entry, site), (stack, back) = (divmod(side[2 * level + n], 1 << 32) for n in (0, 1))
    return Frame(back, entry, back, stack, True) if site == NO_CALL_SITE else Frame(site, entry, back, stack)

"""Picks the tier that runs a process next, and moves code up as it warms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stepdown.engine.blocks import Block, run_blocks
from stepdown.engine.code import MAX_RUN
from stepdown.engine.stepper import Escaping, hand_over, step
from stepdown.engine.stops import Exit, Fault
from stepdown.engine.tiering import INSTRUMENTED_COST, NEVER, ROUND_TRIP_COST

if TYPE_CHECKING:
    from stepdown.engine.native.tier import NativeTier
    from stepdown.engine.process import Process

PYTHON_SLICE = 25_000
PYTHON_STAY = 1_000


def advance(process: Process[Any], limit: int) -> None:
    """Make some progress, in the fastest tier that is ready, and stop no later than step `limit`."""
    if process.pending is not None or not (process.pc in process.code.blocks or _is_warm(process, limit)):
        _step(process)
        return
    native, start = _native_tier(process), process.steps
    if native and process.pc in native.entries:
        outcome = native.run(process, limit)
        if outcome == "starved":
            process.python_until = limit
        elif outcome == "careful":
            # Code that keeps needing Python is better off staying there for a while.
            is_needy = (process.steps - start) * (
                INSTRUMENTED_COST if process.code.rewrite else 1
            ) < ROUND_TRIP_COST
            process.python_until = process.steps + (PYTHON_STAY if is_needy else 1)
    elif process.pc in process.code.blocks:
        pause = min(start + PYTHON_SLICE, process.python_until if process.python_until > start else NEVER)
        careful = run_blocks(process, limit, pause, native.entries if native else {})
        if careful and process.steps < limit:
            _step(process, None if careful is True else careful)
    else:
        _step(process)


def _is_warm(process: Process[Any], limit: int) -> bool:
    """Count a visit to an address that starts no block, and say whether fast code starts there now."""
    code, pc = process.code, process.pc
    if limit - process.steps > MAX_RUN or process.policy.is_eager:  # else it is only the tail of a block
        visits = code.visits[pc] = code.visits.get(pc, 0) + 1
        if visits > process.policy.block_visits:
            code.read_ahead(pc, process.memory)
            if units := code.run_from(pc):
                code.blocks[pc] = Block(code, units)
                return True
    return bool(code.native and pc in code.native.entries)


def _native_tier(process: Process[Any]) -> NativeTier | None:
    """The native code, if this process may use it now. More is made whenever Python has earned it."""
    code, policy, memory = process.code, process.policy, process.memory
    if process.steps < process.python_until or policy.first_work == NEVER or memory.arena.whole is None:
        return None
    if code.native and not code.native.suits(memory):
        process.code = code = code.fork()
    if code.work >= (policy.later_work if code.native else policy.first_work):
        from stepdown.engine.native import open_tier

        native = code.native or open_tier(process)
        if native is None:
            process.policy = policy._replace(first_work=NEVER)
            return None
        code.native = None  # so that an exception cannot leave it half made
        native.compile_warm_blocks(process)
        code.native = native
    return code.native


def _step(process: Process[Any], escape: Escaping | None = None) -> None:
    """An instruction counts if it completes, ends the program, or is handed to the guest's handler."""
    try:
        if escape:
            hand_over(process, *escape)
        else:
            decoded, effects, _, _ = process.code.effects_at(process.pc, process.memory)
            step(process, decoded.size, effects)
    except Exit:
        process.steps += 1
        raise
    except Fault as fault:
        if fault.reason != "fault":
            raise
        process.enter_system()
        process.go_to(process.system.handle(process, fault))
    process.steps += 1

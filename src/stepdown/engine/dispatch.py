"""Picks the tier that runs a process next, and moves code up as it warms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stepdown.engine.blocks import Block, run_blocks
from stepdown.engine.code import MAX_RUN
from stepdown.engine.stepper import Escaping, hand_over, step
from stepdown.engine.stops import Exit, Fault
from stepdown.engine.tiering import BLOCK_COST, INSTRUMENTED_COST, NEVER, ROUND_TRIP_COST, STEPPER_COST

if TYPE_CHECKING:
    from stepdown.engine.native.tier import NativeTier
    from stepdown.engine.process import Process

PYTHON_SLICE = 25_000
PYTHON_STAY, SHORT_STAYS = 1_000, 8
NATIVE_PATIENCE = 4  # a new shortcut has fast code made again, and native code is dearer


def advance(process: Process[Any], limit: int) -> None:
    """Make some progress, in the fastest tier that is ready, and stop no later than step `limit`."""
    if process.pending is not None:
        _note_trip(process)
        _step(process)
        return
    native, pc, start = _native_tier(process), process.pc, process.steps
    if native and pc in native.entries:
        outcome = native.run(process, limit)
        if outcome == "starved":
            process.python_until = limit
        elif outcome == "careful":
            # Code that keeps needing Python is better off staying there for a while.
            done = (process.steps - start) * (INSTRUMENTED_COST if process.code.rewrite else 1)
            process.short_stays = process.short_stays + 1 if done < ROUND_TRIP_COST else 0
            process.python_until = process.steps + (PYTHON_STAY if process.short_stays > SHORT_STAYS else 1)
    elif pc in process.code.blocks or (not native and _has_warmed(process, limit)):
        pause = min(start + PYTHON_SLICE, process.python_until if process.python_until > start else NEVER)
        careful = run_blocks(process, limit, pause, native.entries if native else {})
        if careful and process.steps < limit:
            _note_trip(process)
            _step(process, None if careful is True else careful)
    else:
        is_due = native is not None and _awaits_native(process, limit)
        _step_straight_on(process, limit)
        process.code.work += STEPPER_COST * (process.steps - start) * is_due


def _count_visit(process: Process[Any], limit: int) -> int:
    """Just before a limit, an address may be only the tail of a block, so it does not count."""
    visits = process.code.visits
    if limit - process.steps <= MAX_RUN and not process.policy.is_eager:
        return 0
    count = visits[process.pc] = visits.get(process.pc, 0) + 1
    return count


def _has_warmed(process: Process[Any], limit: int) -> bool:
    """Count a visit to an address that starts no block, and say whether one starts there now."""
    code, pc = process.code, process.pc
    if _count_visit(process, limit) > process.policy.block_visits:
        code.read_ahead(pc, process.memory)
        if units := code.run_from(pc):
            code.blocks[pc] = block = Block(code, units)
            code.work += BLOCK_COST * block.steps
    return pc in code.blocks


def _awaits_native(process: Process[Any], limit: int) -> bool:
    """Once LLVM is loaded, a block would cost as much to make as native code, so warm code waits for that.

    Lukewarm code is taken along, or the arms of one loop would be scattered over many functions.
    """
    code, visits, enough = process.code, _count_visit(process, limit), process.policy.block_visits
    if visits > enough // 2 and process.pc not in code.warm:
        code.read_ahead(process.pc, process.memory)
        code.warm.add(process.pc)
    return visits > enough


def _step_straight_on(process: Process[Any], limit: int) -> None:
    """Step through cold code, up to a jump or anything else that the process must hear about."""
    end = min(limit, process.steps + MAX_RUN)
    while not _step(process) and process.steps < end:
        if (
            process.steps >= process.attend_at
            or process.memory.overwritten_code
            or process.host.is_interrupted
        ):
            return


def _native_tier(process: Process[Any]) -> NativeTier | None:
    """The native code, if this process may use it now. More is made whenever Python has earned it."""
    code, policy, memory = process.code, process.policy, process.memory
    if process.steps < process.python_until or policy.first_work == NEVER or memory.arena.whole is None:
        return None
    if code.native and not code.native.suits(memory):
        process.code = code = code.fork()
    if code.work >= (policy.later_work if code.native else policy.first_work):
        from stepdown.engine.native import open_tier

        code.native = code.native or open_tier(process)
        if code.native is None:
            process.policy = policy._replace(first_work=NEVER)
            return None
        code.native.compile_warm_blocks(process)
    return code.native


def _note_trip(process: Process[Any]) -> None:
    """Ask the system, ever less often, for a shortcut through an instruction that keeps needing Python."""
    code, policy, pc = process.code, process.policy, process.pc
    trips = code.trips[pc] = code.trips.get(pc, 0) + 1
    patience = policy.shortcut_trips * (NATIVE_PATIENCE if code.native and not policy.is_eager else 1)
    if trips < patience or trips & (trips - 1):
        return
    # An instrumented program, or one whose system calls are rationed, must take the long way.
    traced, is_rationed = code.traced.get(pc), process.system_entries_left < NEVER // 2
    if traced and traced.data and not code.rewrite and not is_rationed:
        code.set_shortcut(pc, process.system.shortcut(process))


def _step(process: Process[Any], escape: Escaping | None = None) -> bool:
    """Run one instruction, and say whether that ended a straight run.

    An instruction counts if it completes, ends the program, or is handed to the guest's handler.
    """
    ends_run = True
    try:
        if escape:
            hand_over(process, *escape)
        else:
            decoded, effects, _, _ = process.code.effects_at(process.pc, process.memory)
            is_slot = process.pending is not None
            step(process, decoded.size, effects)
            ends_run = is_slot or (effects.jump is not None and process.pending is None)
    except Exit:
        process.steps += 1
        raise
    except Fault as fault:
        if fault.reason != "fault":
            raise
        process.enter_system()
        process.go_to(process.system.handle(process, fault))
    process.steps += 1
    return ends_run

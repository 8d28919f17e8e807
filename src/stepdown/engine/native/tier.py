"""The native code of one program: making more of it, and running a process in it for a slice of time.

Python handles no signal during a foreign call, so a slice is a few milliseconds at most.
"""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any, Literal

from stepdown.engine.arena import OUTPUT_BYTES
from stepdown.engine.code import Code
from stepdown.engine.memory import Memory
from stepdown.engine.native import abi
from stepdown.engine.native.graph import Run
from stepdown.engine.native.optimiser import Optimiser
from stepdown.engine.native.profile import Profile
from stepdown.engine.native.regions import quick_graphs
from stepdown.engine.native.table import FunctionTable, address_of
from stepdown.engine.tiering import ROUND_TRIP_COST

if TYPE_CHECKING:
    from stepdown.engine.process import Process

LONG_SLICE = 1 << 24

_WORDS = struct.Struct(f"{(abi.WORDS_END - abi.WORDS) // 8}Q")


class NativeTier:
    def __init__(self, process: Process[Any]) -> None:
        self._profile = Profile()
        self._optimiser = Optimiser(self._profile)
        self._table = table = FunctionTable(process.code, process.memory, self._profile)
        self.entries = table.entries
        self._neighbours: dict[int, frozenset[int]] = {}  # the runs in each run's quick function
        cells = "".join({32: "I", 64: "Q"}[abi.cell_bits(each.width)] for each in reversed(table.registers))
        self._cells = struct.Struct(f"={cells}")
        assert abi.register_places(table.registers)[-1] == -self._cells.size >= abi.WORDS_END

    def suits(self, memory: Memory) -> bool:
        """Whether all that optimised code reads without asking can still be read."""
        start, end = self._table.target.window
        return start == end or memory.window[0] <= start < end <= memory.window[1]

    def compile_warm_blocks(self, process: Process[Any]) -> None:
        code, known = process.code, self._profile.runs
        code.work, policy = 0, process.policy
        waiting = [*code.blocks.keys() - known.keys()]
        if not code.warm and all(code.blocks[address].runs < policy.warm_runs for address in waiting):
            return
        # Each gap in native code costs a trip to Python, so lukewarm blocks come along too.
        waiting = [address for address in waiting if code.blocks[address].runs >= policy.warm_runs // 8]
        waiting += code.warm
        code.warm.clear()
        if self._compile_quickly(code, waiting, set()):
            self._optimiser.note_new_code(policy)

    def renew(self, code: Code, address: int) -> None:
        """Make each function that holds this instruction again, since it has other effects now."""
        holders = self._profile.holders(address)
        outdated = {each for holder in holders for each in self._neighbours[holder]}
        self._compile_quickly(code, [*outdated], outdated)
        self._optimiser.note_outdated(holders)

    def _compile_quickly(self, code: Code, waiting: list[int], outdated: set[int]) -> bool:
        """Make runs from these addresses and what they fall into. False if all were there already."""
        code.native = None  # so that an exception cannot leave it half made
        known, runs = self._profile.runs, []
        leaders = {*known, *code.blocks, *waiting}
        for address in waiting:
            if (address not in known or address in outdated) and (units := code.run_from(address, leaders)):
                outdated.discard(address)
                runs.append(run := Run(units, code.architecture))
                self._profile.add(run)
                if run.jump is None and not run.is_dead_end:
                    waiting.append(run.end)
        if graphs := [*quick_graphs(runs)]:
            self._neighbours.update({each: graph.addresses for graph in graphs for each in graph.addresses})
            self._table.add_quick(graphs)
        code.native = self
        return bool(graphs)

    def run(self, process: Process[Any], limit: int) -> Literal["careful", "starved", "done"]:
        """`careful` asks for the stepper. `starved` means that too few steps are left for native code."""
        arena, host, registers = process.memory.arena, process.host, process.registers
        whole, base, allowed = arena.whole, arena.base, limit - process.steps
        assert whole is not None
        policy, optimiser, cells = process.policy, self._optimiser, base - self._cells.size
        budget = min(allowed, LONG_SLICE, max(policy.short_slice, optimiser.next_look - optimiser.steps))
        if typed := host.input[host.position : host.position + abi.INPUT_BYTES]:
            whole[base + abi.INPUT : base + abi.INPUT + len(typed)] = typed
        room = min(OUTPUT_BYTES, host.output_limit - host.printed)
        _WORDS.pack_into(
            whole, base + abi.WORDS, 0, room, 0, room, 0, len(typed), process.came_from, budget, 0
        )
        self._cells.pack_into(whole, cells, *registers[::-1])

        result = self._table.enter(address_of(whole) + base, process.pc, self.entries[process.pc])

        printed, _, errors_end, _, taken, _, came_from, left, _ = _WORDS.unpack_from(whole, base + abi.WORDS)
        registers[:] = self._cells.unpack_from(whole, cells)[::-1]
        reason = result >> abi.REASON_SHIFT & 0xFF
        done = (budget - left - (result >> abi.REFUND_SHIFT)) % (1 << 64)
        process.pc, process.came_from = result & 0xFFFFFFFF, came_from
        process.steps += done
        host.position += taken
        output = base + arena.plan.output
        if printed:
            host.write(bytes(whole[output : output + printed]))
        if errors_end:
            host.write(bytes(whole[output + printed : output + errors_end]), error=True)
        optimiser.note_progress(done + ROUND_TRIP_COST, policy, self._table.add_optimised)
        if reason == abi.SPENT:
            return "starved" if budget == allowed else "done" if done else "careful"
        if reason == abi.NO_CODE:
            process.code.work += ROUND_TRIP_COST
            return "done"
        if reason != abi.CAREFUL:
            optimiser.note_miss(reason, process.pc, process.memory.bytes_written)
        return "careful"

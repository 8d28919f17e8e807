"""The native code of one program: making more of it, and running a process in it for a slice of time.

Python handles no signal during a foreign call, so a slice is a few milliseconds at most.
"""

from __future__ import annotations

import ctypes
import mmap
import struct
from typing import TYPE_CHECKING, Any, Literal

from stepdown.engine.arena import OUTPUT_BYTES
from stepdown.engine.code import Code
from stepdown.engine.memory import Memory
from stepdown.engine.native import abi, runtime
from stepdown.engine.native.function import write_module
from stepdown.engine.native.graph import Graph, Run
from stepdown.engine.native.jit import Jit
from stepdown.engine.native.optimiser import Optimiser
from stepdown.engine.native.profile import Profile
from stepdown.engine.native.regions import quick_graphs
from stepdown.engine.tiering import ROUND_TRIP_COST

if TYPE_CHECKING:
    from stepdown.engine.process import Process

LONG_SLICE = 1 << 24

_WORDS = struct.Struct(f"{(abi.WORDS_END - abi.WORDS) // 8}Q")
_Enter = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p)


def address_of(buffer: memoryview | mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


class NativeTier:
    """`entries` has the function for each guest address at which native code can be entered."""

    def __init__(self, process: Process[Any]) -> None:
        code = process.code
        self.entries: dict[int, int] = {}
        self._registers = code.architecture.registers + code.extra_registers
        cells = "".join({32: "I", 64: "Q"}[abi.cell_bits(each.width)] for each in reversed(self._registers))
        self._cells = struct.Struct(f"={cells}")
        assert abi.register_places(self._registers)[-1] == -self._cells.size >= abi.WORDS_END
        self._table = memoryview(mmap.mmap(-1, 8 << abi.TABLE_BITS, access=mmap.ACCESS_COPY)).cast("Q")
        self.target = abi.Target(
            code.architecture,
            code.byte_order,
            process.memory.arena.plan,
            process.memory.window,
            address_of(self._table),
        )
        self._neighbours: dict[int, frozenset[int]] = {}  # the runs in each run's quick function
        self._profile = Profile()
        self._optimiser = Optimiser(self._profile)
        self._jit = Jit()
        self._enter = _Enter(self._jit.compile(runtime.dispatcher(self.target), ["enter"], optimise=False)[0])

    def suits(self, memory: Memory) -> bool:
        """Whether all that optimised code reads without asking can still be read."""
        start, end = self.target.window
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
        code.native = None  # so that an exception cannot leave it half made
        self._compile_quickly(code, [*outdated], outdated)
        code.native = self
        self._optimiser.note_outdated(holders)

    def _compile_quickly(self, code: Code, waiting: list[int], outdated: set[int]) -> bool:
        """Make runs from these addresses and what they fall into. False if all were there already."""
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
            self._install(graphs)
        return bool(graphs)

    def _install(self, graphs: list[Graph]) -> None:
        text = write_module(graphs, self.target, self._registers, self._profile)
        functions = self._jit.compile(text, [graph.name for graph in graphs], optimise=graphs[0].is_optimised)
        for graph, function in zip(graphs, functions, strict=True):
            for address in (node.run.address for node in graph.entries):
                if (
                    graph.is_optimised
                    or address not in self.entries
                    or not self._optimiser.has_entry(address)
                ):
                    self.entries[address] = self._table[self.target.table_index(address)] = function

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

        result = self._enter(address_of(whole) + base, process.pc, self.entries[process.pc])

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
        optimiser.note_progress(done + ROUND_TRIP_COST, policy, self._install)
        if reason == abi.SPENT:
            return "starved" if budget == allowed else "done" if done else "careful"
        if reason == abi.NO_CODE:
            process.code.work += ROUND_TRIP_COST
            return "done"
        if reason != abi.CAREFUL:
            optimiser.note_miss(reason, process.pc, process.memory.bytes_written)
        return "careful"

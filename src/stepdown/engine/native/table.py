"""One program's compiled functions, and the table through which they find one another."""

from __future__ import annotations

import ctypes
import mmap
import threading
from bisect import bisect_left
from itertools import accumulate

from stepdown.engine.code import Code
from stepdown.engine.memory import Memory
from stepdown.engine.native import abi, runtime
from stepdown.engine.native.function import write_module
from stepdown.engine.native.graph import Graph
from stepdown.engine.native.jit import Jit
from stepdown.engine.native.profile import Profile

HELPER_SHARE = 0.55  # of a batch; the other thread must also write all of it
LEAST_SHARE = 40  # instructions that take as long to compile as a second module takes to set up

_Enter = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_void_p, ctypes.c_uint64, ctypes.c_void_p)


def address_of(buffer: memoryview | mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


class FunctionTable:
    """`entries` has the function for each guest address at which native code can be entered."""

    def __init__(self, code: Code, memory: Memory, profile: Profile) -> None:
        self.entries: dict[int, int] = {}
        self.registers = code.architecture.registers + code.extra_registers
        self._optimised: set[int] = set()
        self._table = memoryview(mmap.mmap(-1, 8 << abi.TABLE_BITS, access=mmap.ACCESS_COPY)).cast("Q")
        self.target = abi.Target(
            code.architecture, code.byte_order, memory.arena.plan, memory.window, address_of(self._table)
        )
        self._profile = profile
        self._jit = Jit()
        self.enter = _Enter(self._jit.compile(runtime.dispatcher(self.target), ["enter"], "quick")[0])

    def add_optimised(self, graphs: list[Graph]) -> None:
        functions = self._jit.compile(*self._write(graphs), "optimised")
        for address, function in _by_entry(graphs, functions):
            self._optimised.add(address)
            self._set_entry(address, function)

    def add_quick(self, graphs: list[Graph]) -> None:
        for address, function in _by_entry(graphs, self._compile_quickly(graphs)):
            if address not in self._optimised:
                self._set_entry(address, function)

    def _compile_quickly(self, graphs: list[Graph]) -> list[int]:
        """The guest is waiting, so a helper compiles the first part of a batch while the rest is written."""
        sizes = [*accumulate(graph.steps for graph in graphs)]
        cut = min(len(graphs) - 1, bisect_left(sizes, HELPER_SHARE * sizes[-1]) + 1)
        if not cut or sizes[-1] - sizes[cut - 1] < LEAST_SHARE:
            return self._jit.compile(*self._write(graphs), "quick")
        module, first = self._write(graphs[:cut]), list[int]()
        helper = threading.Thread(None, lambda: first.extend(self._jit.compile(*module, "helper")))
        helper.start()
        rest = self._jit.compile(*self._write(graphs[cut:]), "quick")
        helper.join()
        return first + rest

    def _write(self, graphs: list[Graph]) -> tuple[str, list[str]]:
        text = write_module(graphs, self.target, self.registers, self._profile)
        return text, [graph.name for graph in graphs]

    def _set_entry(self, address: int, function: int) -> None:
        self.entries[address] = self._table[self.target.table_index(address)] = function


def _by_entry(graphs: list[Graph], functions: list[int]) -> list[tuple[int, int]]:
    pairs = zip(graphs, functions, strict=True)
    return [(node.run.address, function) for graph, function in pairs for node in graph.entries]

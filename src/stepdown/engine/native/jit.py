"""The compiler: LLVM IR goes in, and the addresses of callable functions come out.

LLVM keeps what a default pipeline or a removed module allocated, so passes are listed by hand,
each module has a context of its own, and code is freed by closing the engine that holds it.
"""

from __future__ import annotations

import sys
import threading
import weakref
from functools import cache
from typing import Literal

from stepdown.engine.native import llvm

Lane = Literal["quick", "helper", "optimised"]
"""Each lane compiles one module at a time. Only the last optimises."""

# The guest's own compiler has already optimised; what is left is to undo the translation's clumsiness.
PASSES = ("AlwaysInliner", "SROA", "InstCombine", "SimplifyCFG")

OPTIONS = (
    "-jump-table-density=1",  # the cases of a switch are guest addresses
    "-disable-lsr",  # every exit needs the guest's own induction variables, so new ones only cost registers
    "-disable-constant-hoisting",  # and so would the codes of exits that are never taken
    "-combiner-store-merging=false",  # a wide load of two recent narrow stores stalls the host
    "-tail-dup-size=12",  # an interpreter's dispatch predicts better when each case has its own copy
    "-tail-dup-placement-threshold=10",
)

_add_passes = [llvm.function(f"module_Add{name}Pass", "-", "p") for name in PASSES]


@cache
def _start() -> None:
    llvm.initialize_target()
    llvm.initialize_printer()
    if number := llvm.try_executable_memory():
        raise OSError(number, "the system allows no executable memory")
    for option in OPTIONS:
        llvm.set_option(b"stepdown", option.encode())


def _new_machine(level: int) -> int:
    triple = llvm.text_from(llvm.process_triple)
    target = llvm.checked(llvm.find_target, triple)
    triple += b"-elf" * (sys.platform == "win32")  # the only format that the engine loads there
    cpu, features = llvm.text_from(llvm.host_cpu), llvm.text_from(llvm.host_features)
    model = (b"pic", b"small") if sys.platform == "linux" else (b"default", b"jitdefault")
    if machine := llvm.new_machine(target, triple, cpu, features, level, *model, False, True, b""):
        return int(machine)
    raise RuntimeError(f"LLVM has no code generator for {triple.decode()}")


@cache
def _shared_machine(lane: Lane) -> tuple[int, bytes, threading.Lock]:
    """A machine, the lines that its modules start with, and the lock for using it."""
    machine = _new_machine(2 if lane == "optimised" else 0)
    with llvm.owning(llvm.new_layout(machine), llvm.dispose_layout) as layout:
        texts = llvm.text_from(llvm.machine_triple, machine), llvm.text_from(llvm.layout_text, layout)
    return machine, b'target triple = "%s"\ntarget datalayout = "%s"\n' % texts, threading.Lock()


def _optimise(module: int, machine: int) -> None:
    with (
        llvm.owning(llvm.new_tuning(), llvm.dispose_tuning) as tuning,
        llvm.owning(llvm.new_builder(machine, tuning), llvm.dispose_builder) as builder,
        llvm.owning(llvm.new_passes(), llvm.dispose_passes) as passes,
    ):
        for add_pass in _add_passes:
            add_pass(passes)
        llvm.run_passes(passes, module, builder)


class Jit:
    """Owns machine code, which lives as long as this does."""

    def __init__(self) -> None:
        _start()
        empty = llvm.checked(llvm.parse_shared, llvm.global_context(), b"")
        self._engine = llvm.checked(llvm.new_engine, empty, _new_machine(0), True)
        weakref.finalize(self, llvm.dispose_engine, self._engine).atexit = False

    def compile(self, text: str, names: list[str], lane: Lane) -> list[int]:
        machine, header, lock = _shared_machine(lane)
        with lock, llvm.owning(llvm.new_context(), llvm.dispose_context) as context:
            module = llvm.checked(llvm.parse, context, header + text.encode())
            if lane == "optimised":
                _optimise(module, machine)
            with llvm.owning(llvm.checked(llvm.emit, machine, module, True), llvm.dispose_buffer) as code:
                made = llvm.new_object(llvm.buffer_start(code), llvm.buffer_size(code))
        with llvm.owning(made, llvm.dispose_object):
            llvm.add_object(self._engine, made)
        llvm.finalize(self._engine)
        return [llvm.function_address(self._engine, name.encode()) for name in names]

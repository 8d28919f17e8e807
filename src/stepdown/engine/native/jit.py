"""All use of llvmlite: LLVM IR goes in, and the addresses of callable functions come out.

llvmlite keeps what a default pipeline or a removed module allocated, so passes are listed by hand,
each module has a context of its own, and code is freed by closing the engine that holds it.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite.binding import ffi

# The guest's own compiler has already optimised; what is left is to undo the translation's clumsiness.
PASSES = ("always_inliner", "sroa", "instruction_combine", "simplify_cfg")

OPTIONS = (
    "-jump-table-density=1",  # the cases of a switch are guest addresses
    "-disable-lsr",  # every exit needs the guest's own induction variables, so new ones only cost registers
    "-disable-constant-hoisting",  # and so would the codes of exits that are never taken
    "-combiner-store-merging=false",  # a wide load of two recent narrow stores stalls the host
    "-tail-dup-size=12",  # an interpreter's dispatch predicts better when each case has its own copy
    "-tail-dup-placement-threshold=10",
)


@cache
def _start() -> None:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.check_jit_execution()
    for option in OPTIONS:
        llvm.set_option("stepdown", option)


def _new_machine(level: int) -> Any:
    near = {"reloc": "pic", "codemodel": "small"} if sys.platform == "linux" else {}
    features = llvm.get_host_cpu_features().flatten()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        llvm.get_host_cpu_name(), features, level, jit=True, **near
    )


@cache
def _shared_machine(level: int) -> tuple[Any, threading.Lock]:
    return _new_machine(level), threading.Lock()


def _emit_object(machine: Any, module: Any) -> bytes:
    """`machine.emit_object(module)`, outside the one lock that llvmlite holds round every call.

    Under it, the guest would wait for the optimiser whenever it needed quick code. LLVM itself
    asks only that threads share no context and no target machine.
    """
    with ffi.OutputString() as problem:
        buffer = ffi.lib.LLVMPY_TargetMachineEmitToMemory._cfn(machine, module, 1, problem)
        if not buffer:
            raise RuntimeError(str(problem))
    code = ctypes.string_at(ffi.lib.LLVMPY_GetBufferStart(buffer), ffi.lib.LLVMPY_GetBufferSize(buffer))
    ffi.lib.LLVMPY_DisposeMemoryBuffer(buffer)
    return code


class Jit:
    """Owns machine code, which lives as long as this does."""

    def __init__(self) -> None:
        _start()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _new_machine(0), use_lmm=True)

    def compile(self, text: str, names: list[str], *, optimise: bool) -> list[int]:
        machine, lock = _shared_machine(2 if optimise else 0)
        header = f'target triple = "{machine.triple}"\ntarget datalayout = "{machine.target_data}"\n'
        with lock, llvm.create_context() as context, llvm.parse_assembly(header + text, context) as module:
            if optimise:
                with (
                    llvm.create_pipeline_tuning_options() as options,
                    llvm.create_pass_builder(machine, options) as builder,
                    llvm.create_new_module_pass_manager() as passes,
                ):
                    for name in PASSES:
                        getattr(passes, f"add_{name}_pass")()
                    passes.run(module, builder)
            code = _emit_object(machine, module)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        return [self._engine.get_function_address(name) for name in names]

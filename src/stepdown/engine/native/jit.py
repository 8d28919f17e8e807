"""The compiler: LLVM IR goes in, and the addresses of callable functions come out.

llvmlite keeps what a default pipeline or a removed module allocated, so passes are listed by hand,
each module has a context of its own, and code is freed by closing the engine that holds it.
"""

from __future__ import annotations

import sys
import threading
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from stepdown.engine.native import unlocked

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


class Jit:
    """Owns machine code, which lives as long as this does."""

    def __init__(self) -> None:
        _start()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _new_machine(0), use_lmm=True)

    def compile(self, text: str, names: list[str], *, optimise: bool) -> list[int]:
        machine, lock = _shared_machine(2 if optimise else 0)
        header = f'target triple = "{machine.triple}"\ntarget datalayout = "{machine.target_data}"\n'
        with (
            lock,
            llvm.create_context() as context,
            unlocked.parse_assembly(header + text, context) as module,
        ):
            if optimise:
                with (
                    llvm.create_pipeline_tuning_options() as options,
                    llvm.create_pass_builder(machine, options) as builder,
                    llvm.create_new_module_pass_manager() as passes,
                ):
                    for name in PASSES:
                        getattr(passes, f"add_{name}_pass")()
                    unlocked.run_passes(passes, module, builder)
            code = unlocked.emit_object(machine, module)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        return [self._engine.get_function_address(name) for name in names]

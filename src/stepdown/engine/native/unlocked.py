"""llvmlite's three slow calls, made outside the one lock that it holds round every call.

Under that lock the guest would wait for the optimiser whenever it needed quick code. LLVM itself
asks only that threads share no context and no target machine. This reaches below llvmlite's public
interface, which is why `pyproject.toml` admits one minor version of it at a time.
"""

from __future__ import annotations

import ctypes
from typing import Any

from llvmlite.binding import ModuleRef, ffi


def parse_assembly(text: str, context: Any) -> Any:
    with ffi.OutputString() as problem:
        pointer = ffi.lib.LLVMPY_ParseAssembly._cfn(context, text.encode(), problem)
        if problem:
            raise RuntimeError(str(problem))
    return ModuleRef(pointer, context)


def run_passes(passes: Any, module: Any, builder: Any) -> None:
    ffi.lib.LLVMPY_RunNewModulePassManager._cfn(passes, module, builder)


def emit_object(machine: Any, module: Any) -> bytes:
    with ffi.OutputString() as problem:
        buffer = ffi.lib.LLVMPY_TargetMachineEmitToMemory._cfn(machine, module, 1, problem)
        if not buffer:
            raise RuntimeError(str(problem))
    code = ctypes.string_at(ffi.lib.LLVMPY_GetBufferStart(buffer), ffi.lib.LLVMPY_GetBufferSize(buffer))
    ffi.lib.LLVMPY_DisposeMemoryBuffer(buffer)
    return code

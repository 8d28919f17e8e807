"""The build of LLVM that llvmlite ships, called through the C functions that it exports.

llvmlite's own Python layer takes four times as long to import as the library does to load. It also holds
one lock round every call, under which the guest would wait for the optimiser. LLVM asks only that threads
share no context and no target machine. These functions are not llvmlite's public interface, so
`pyproject.toml` admits one minor version of it at a time.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite
from llvmlite.utils import get_library_name

_library = ctypes.CDLL(os.path.join(llvmlite.__path__[0], "binding", get_library_name()))

_TYPES: dict[str, Any] = {
    "-": None,
    "b": ctypes.c_bool,
    "i": ctypes.c_int,
    "n": ctypes.c_size_t,
    "p": ctypes.c_void_p,
    "s": ctypes.c_char_p,
}


def function(name: str, result: str, parameters: str = "", *, is_slow: bool = False) -> Any:
    """Other threads run during a slow call. The rest keep Python's lock, which is all the lock they need."""
    prototype = ctypes.CFUNCTYPE if is_slow else ctypes.PYFUNCTYPE
    if not hasattr(_library, f"LLVMPY_{name}"):
        raise ImportError(f"version {llvmlite.__version__} has no {name}")
    return prototype(*(_TYPES[each] for each in result + parameters))((f"LLVMPY_{name}", _library))


initialize_target = function("InitializeNativeTarget", "-")
initialize_printer = function("InitializeNativeAsmPrinter", "-")
try_executable_memory = function("TryAllocateExecutableMemory", "i")
set_option = function("SetCommandLine", "-", "ss")
process_triple = function("GetProcessTriple", "-", "p")
host_cpu = function("GetHostCPUName", "-", "p")
host_features = function("GetHostCPUFeatures", "i", "p")
find_target = function("GetTargetFromTriple", "p", "sp")
new_machine = function("CreateTargetMachine", "p", "psssissiis")
machine_triple = function("GetTargetMachineTriple", "-", "pp")
new_layout = function("CreateTargetMachineData", "p", "p")
layout_text = function("CopyStringRepOfTargetData", "-", "pp")
dispose_layout = function("DisposeTargetData", "-", "p")
dispose_string = function("DisposeString", "-", "p")

global_context = function("GetGlobalContext", "p")
new_context = function("ContextCreate", "p")
dispose_context = function("ContextDispose", "-", "p", is_slow=True)  # and its modules
parse = function("ParseAssembly", "p", "psp", is_slow=True)
parse_shared = function("ParseAssembly", "p", "psp")
emit = function("TargetMachineEmitToMemory", "p", "ppip", is_slow=True)
buffer_start = function("GetBufferStart", "p", "p")
buffer_size = function("GetBufferSize", "n", "p")
dispose_buffer = function("DisposeMemoryBuffer", "-", "p")

new_tuning = function("CreatePipelineTuningOptions", "p")
dispose_tuning = function("DisposePipelineTuningOptions", "-", "p")
new_builder = function("CreatePassBuilder", "p", "pp")
dispose_builder = function("DisposePassBuilder", "-", "p")
new_passes = function("CreateNewModulePassManager", "p")
run_passes = function("RunNewModulePassManager", "-", "ppp", is_slow=True)
dispose_passes = function("DisposeNewModulePassManger", "-", "p")  # so spelt

new_engine = function("CreateMCJITCompiler", "p", "ppbp")  # it takes over the module and the machine
dispose_engine = function("DisposeExecutionEngine", "-", "p")
new_object = function("CreateObjectFile", "p", "pn")  # it copies the bytes
dispose_object = function("DisposeObjectFile", "-", "p")
add_object = function("MCJITAddObjectFile", "-", "pp")
finalize = function("FinalizeObject", "-", "p")
function_address = function("GetFunctionAddress", "p", "ps")


def _with_text(call: Any, *arguments: object) -> tuple[Any, bytes]:
    place = ctypes.c_char_p()
    result = call(*arguments, ctypes.byref(place))
    text = place.value or b""
    dispose_string(place)
    return result, text


def text_from(call: Any, *arguments: object) -> bytes:
    """For a function that leaves its answer in its last parameter."""
    return _with_text(call, *arguments)[1]


def checked(call: Any, *arguments: object) -> int:
    """For a function that gives null, and leaves the reason in its last parameter."""
    pointer, reason = _with_text(call, *arguments)
    if not pointer:
        raise RuntimeError(reason.decode())
    return int(pointer)


@contextmanager
def owning(pointer: int, dispose: Any) -> Iterator[int]:
    try:
        yield pointer
    finally:
        dispose(pointer)

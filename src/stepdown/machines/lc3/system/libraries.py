"""Load-and-call: reaching a shared library, through a stub or by hand.

The LC-3 has no register to spare for a stub to jump through. So a stub is a TRAP that goes to the
address in the word after it and changes nothing else. That word starts as the stub's own address,
which asks the loader to find the routine and fill it in.
"""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from stepdown.engine.stops import Fault
from stepdown.machines.lc3.editions import STUB
from stepdown.machines.lc3.registers import R0, R1
from stepdown.machines.lc3.relocations import WORD
from stepdown.objects.model import Relocation, Section

if TYPE_CHECKING:
    from stepdown.loader.dynamic import DynamicLoader
    from stepdown.machines.lc3.system.devices import Run

TRAP_XFF = 0xF0FF


def stub() -> tuple[Section, int]:
    section = Section("stub", "code", traits=frozenset({STUB}))
    section.data, section.size = bytearray(struct.pack("<2H", TRAP_XFF, 0)), 2
    section.relocations.append(Relocation(1, WORD, section))
    return section, 1


def bind(process: Run) -> int:
    from stepdown.loader.dynamic import LoadError

    try:
        return _loader(process).bind_stub(process.pc)
    except LoadError as failure:
        raise Fault("cannot-bind", str(failure)) from None


def open_library(process: Run) -> None:
    """R0 points at a name, and becomes a handle or zero."""
    process[R0] = _loader(process).open(_text_at(process, process[R0]))


def find_symbol(process: Run) -> None:
    """R0 is a handle and R1 points at a name. R0 becomes its address or zero."""
    process[R0] = _loader(process).symbol(process[R0], _text_at(process, process[R1]))


def close_library(process: Run) -> None:
    """R0 is a handle, and becomes zero, or -1 if it was not open."""
    process[R0] = 0 if _loader(process).close(process[R0]) else -1


def copy_error(process: Run) -> None:
    """Write why the last of these failed to the R1 words at R0. R0 becomes the text's length."""
    text = _loader(process).take_error().encode(errors="replace")[: max(0, process[R1] - 1)]
    if process[R1]:
        process.write(process[R0], struct.pack(f"<{len(text) + 1}H", *text, 0))
    process[R0] = len(text)


def _loader(process: Run) -> DynamicLoader:
    from stepdown.loader.dynamic import DynamicLoader

    return DynamicLoader(process)


def _text_at(process: Run, address: int) -> str:
    return process.read_string(address).decode(errors="replace")

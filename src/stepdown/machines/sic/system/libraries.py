"""Load-and-call: the services through which a running program reaches a shared library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import Fault
from stepdown.machines.sic.registers import A, S
from stepdown.source.text import encode_text

if TYPE_CHECKING:
    from stepdown.loader.dynamic import DynamicLoader
    from stepdown.machines.sic.system.computer import Run


def bind_stub(process: Run) -> int:
    """From a stub: load the library, fill the stub's slot, and go on at the routine."""
    from stepdown.loader.dynamic import LoadError

    try:
        return _loader(process).bind_stub(process.pc)
    except LoadError as failure:
        raise Fault("cannot-bind", str(failure), failure.help) from None


def open_library(process: Run) -> None:
    """A: a file's name. Gives a handle in A, or 0."""
    process[A] = _loader(process).open(_text(process, process[A]))


def find_symbol(process: Run) -> None:
    """A: a handle; S: a name. Gives its address in A, or 0."""
    process[A] = _loader(process).symbol(process[A], _text(process, process[S]))


def close_library(process: Run) -> None:
    """A: a handle. Gives 0 in A, or 1 if it was no handle."""
    process[A] = not _loader(process).close(process[A])


def last_error(process: Run) -> None:
    """A: a buffer; S: its size. Stores why the last of these failed, and gives the length in A."""
    message = encode_text(_loader(process).take_error())[: max(0, process[S] - 1)]
    process.write(process[A], (message + b"\0")[: process[S]])
    process[A] = len(message)


def _loader(process: Run) -> DynamicLoader:
    from stepdown.loader.dynamic import DynamicLoader

    return DynamicLoader(process)


def _text(process: Run, address: int) -> str:
    return process.read_string(address).decode("utf-8", "surrogateescape")

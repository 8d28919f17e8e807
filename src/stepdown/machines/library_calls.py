"""`dlopen` and its relatives as services, for the machines that load a library when it is first called.

A machine says which two registers carry the arguments, and gives the services its own numbers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stepdown.engine.stops import Fault
from stepdown.isa.values import Register
from stepdown.machines.guest_files import name_at
from stepdown.source.text import encode_text
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.loader.dynamic import DynamicLoader


class LibraryCalls(NamedTuple):
    """Results go in `first`. Text is one byte to an address, and ends with a zero."""

    first: Register
    second: Register
    not_open: int

    def open(self, process: Process[Any]) -> None:
        """From a file's name, a handle or 0."""
        process[self.first] = _loader(process).open(name_at(process, process[self.first]))

    def find(self, process: Process[Any]) -> None:
        """From a handle and a symbol's name, its address or 0."""
        name = name_at(process, process[self.second])
        process[self.first] = _loader(process).symbol(process[self.first], name)

    def close(self, process: Process[Any]) -> None:
        """From a handle, 0 or `not_open`."""
        process[self.first] = 0 if _loader(process).close(process[self.first]) else self.not_open

    def last_error(self, process: Process[Any]) -> None:
        """Store why the last of these failed in a buffer of a given size, and give the text's length."""
        room, unit = process[self.second], process.architecture.unit_bytes
        text = encode_text(_loader(process).take_error())[: max(0, room - 1)]
        if room:
            units = (each.to_bytes(unit, process.byte_order) for each in (*text, 0))
            process.write(process[self.first], b"".join(units))
        process[self.first] = len(text)


def bind_stub(process: Process[Any]) -> int:
    """From a stub: load the library, fill the stub's slot, and give the routine's address."""
    from stepdown.loader.dynamic import LoadError

    try:
        return _loader(process).bind_stub(process.pc)
    except LoadError as failure:
        raise Fault("cannot-bind", str(failure), failure.help) from None


def _loader(process: Process[Any]) -> DynamicLoader:
    from stepdown.loader.dynamic import DynamicLoader

    return DynamicLoader(process)

"""SVC: an interrupt if the program has its own supervisor, and otherwise a few built-in services."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.stops import Exit, Fault
from stepdown.machines import c_services
from stepdown.machines.library_calls import LibraryCalls, bind_stub
from stepdown.machines.sic.registers import WORD_MASK, A, B, S, T
from stepdown.machines.sic.system import supervisor

if TYPE_CHECKING:
    from stepdown.machines.sic.system.computer import Run

Service = Callable[["Run"], int | None]
"""It may give the address at which to go on."""

SVC_SIZE = 2
STACK_MARGIN = 256  # between the heap of a C program and the limit of its stack


def call(process: Run, number: int) -> int | None:
    system = process.system
    service = system.services.get(number) or BUILT_IN.get(number)
    # A program that has never loaded SW may hold anything where the work area would be.
    if supervisor.allows(process, supervisor.SVC) and (system.supervisor.has_loaded_status or not service):
        return supervisor.interrupt(process, supervisor.SVC, number, process.pc + SVC_SIZE)
    if service is None:
        help = "put the handler's SW (such as X'800000') at 100 and its address at 103, and allow SVC in MASK"
        raise Fault("no-handler", f"nothing handles SVC {number}", help)
    return service(process)


def _exit(process: Run) -> NoReturn:
    raise Exit(process[A] & 0xFF)


def _serve_c_library(process: Run) -> None:
    process[A] = c_services.serve(process, process[B])


def _check_stack(process: Run) -> None:
    """Compiled C took T bytes from B and passed the limit in S. A stack that began below it is another."""
    if (process[B] + process[T]) & WORD_MASK > process[S] - STACK_MARGIN:
        raise c_services.stack_overflow()


def _no_room_for_array(process: Run) -> NoReturn:
    raise c_services.array_too_large()


_LIBRARIES = LibraryCalls(A, S, not_open=1)
BUILT_IN: dict[int, Service] = {
    7: _serve_c_library,
    8: _no_room_for_array,
    9: _check_stack,
    10: _LIBRARIES.last_error,
    11: _LIBRARIES.close,
    12: _LIBRARIES.find,
    13: _LIBRARIES.open,
    14: bind_stub,
    15: _exit,
}

"""Interrupts, the interval timer and storage protection, as in chapter 6 of the book.

Each class of interrupt has a work area in low memory:

    +0 new SW   +3 new PC   +6 old SW   +9 old PC   +12 A X L B S T   +30 F

Most programs are loaded at 0, right over the work areas, and know nothing of them. So until a
program first loads SW, a class is allowed only if its work area was plainly set up for it.
Time is counted in instructions, and an idle machine skips ahead to the next event.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.calls import leave_handler, push_frame
from stepdown.engine.stops import Exit, Fault
from stepdown.machines.sic import registers
from stepdown.machines.sic.registers import (
    F_TAIL,
    ICODE,
    ID_SHIFT,
    IDLE,
    STATUS,
    SUPERVISOR,
    A,
    B,
    F,
    L,
    S,
    T,
    X,
)
from stepdown.machines.sic.system import devices
from stepdown.objects.space import Region

if TYPE_CHECKING:
    from stepdown.machines.sic.system.computer import Run

SVC, PROGRAM, TIMER, IO = range(4)  # in order of priority
WORK_AREAS = (0x100, 0x130, 0x160, 0x190)
MASK_BITS = (0x8000, 0x4000, 0x2000, 0x1000)
BLOCK_SIZE = 0x800

_SAVED = (A, X, L, B, S, T, F)
_STATUS_SIZE = 30
_NEVER_IN_A_NEW_SW = IDLE | 0xFFF


class Supervisor:
    def __init__(self, tick: int) -> None:
        self.tick = tick
        self.skipped = 0  # time spent idle
        self.has_loaded_status = False
        self.timer_due: int | None = None
        self.pending: list[tuple[int, int]] = []  # class and ICODE
        self.keys: dict[int, int] = {}  # by block; a block that is not here is open to all
        self.closed: set[int] = set()


def now(process: Run) -> int:
    return process.steps + process.system.supervisor.skipped


def allows(process: Run, kind: int) -> bool:
    """Whether an interrupt of this class would be taken."""
    area, system = WORK_AREAS[kind], process.system
    if not system.is_xe or not 0 < process.peek(area + 3, 24) < system.memory_size:
        return False
    if system.supervisor.has_loaded_status:
        return bool(process[STATUS] & MASK_BITS[kind])
    return process.peek(area, 24) & (SUPERVISOR | _NEVER_IN_A_NEW_SW) == SUPERVISOR


def interrupt(process: Run, kind: int, code: int, resume: int) -> int:
    """Save the processor's status in the work area, load the new SW, and give the handler's address."""
    area = WORK_AREAS[kind]
    saved = (registers.status_word(process.registers) & ~ICODE | code).to_bytes(3)
    saved += (resume & registers.WORD_MASK).to_bytes(3)
    saved += b"".join(process[each].to_bytes(each.width // 8) for each in _SAVED)
    process.memory.poke(area + 6, saved)
    _set_status(process, process.peek(area, 24) & ~ICODE | code)
    handler = process.peek(area + 3, 24)
    push_frame(process, handler, resume, process[B], is_handler=True)
    return handler


def load_status(process: Run, address: int) -> int:
    data = process.read(address, _STATUS_SIZE)
    for index, register in enumerate(_SAVED, 2):
        process[register] = int.from_bytes(data[3 * index :][: register.width // 8])
    process[F_TAIL] = 0
    leave_handler(process)
    _set_status(process, int.from_bytes(data[:3]))
    return int.from_bytes(data[3:6])


def _set_status(process: Run, word: int) -> None:
    registers.set_status_word(process.registers, word)
    process.system.supervisor.has_loaded_status = True
    devices.connect_console(process)
    _protect(process)
    process.attend_in(1)


def set_timer(process: Run, interval: int) -> None:
    state = process.system.supervisor
    state.timer_due = now(process) + 1 + interval * state.tick if interval else None
    state.pending = [each for each in state.pending if each[0] != TIMER]
    process.attend_in(1)


def attend(process: Run) -> None:
    """Take the most urgent interrupt that is allowed, and ask to be called at the next event."""
    state = process.system.supervisor
    if state.timer_due is not None and state.timer_due <= now(process):
        state.timer_due = None
        state.pending.append((TIMER, 0))
    taken = min((each for each in state.pending if allows(process, each[0])), default=None)
    if taken:
        state.pending.remove(taken)
        process.go_to(interrupt(process, *taken, process.pc))
    elif process[STATUS] & IDLE:
        wait(process)
    if events := _events(process):
        process.attend_in(min(events) - now(process))


def wait(process: Run) -> None:
    """Skip to the next event, or halt if nothing is left to happen."""
    state, events = process.system.supervisor, _events(process, heard_only=True)
    if not any(allows(process, kind) for kind, _ in state.pending):
        if not events:
            raise Exit
        state.skipped += max(0, min(events) - now(process))
    process.attend_in(1)


def _events(process: Run, *, heard_only: bool = False) -> list[int]:
    due = process.system.supervisor.timer_due
    timer = [] if due is None or (heard_only and not allows(process, TIMER)) else [due]
    return timer + [channel.due for channel in process.system.channels.values()]


def set_key(process: Run, address: int, key: int) -> None:
    if address >= process.system.memory_size:
        raise Fault("bad-address", f"there is no memory at {address:X} to give a key", address=address)
    process.system.supervisor.keys[address // BLOCK_SIZE] = key & 0xF


def _protect(process: Run) -> None:
    """In user mode, close the blocks whose key is not the running process's ID."""
    state, status = process.system.supervisor, process[STATUS]
    owner = status >> ID_SHIFT & 0xF
    closed = set() if status & SUPERVISOR else {block for block, key in state.keys.items() if key != owner}
    for block in sorted(closed ^ state.closed):
        name, permissions = ("another process's block", "-") if block in closed else ("memory", "rwx")
        process.memory.map(Region(name, block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE, permissions))
    state.closed = closed

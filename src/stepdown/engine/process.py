"""One run of a program. It holds all the state that changes, so it can be saved and put back."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from stepdown.engine.calls import side_words_in_use
from stepdown.engine.code import Code
from stepdown.engine.describe import describe, place_of
from stepdown.engine.dispatch import PYTHON_SLICE, advance
from stepdown.engine.host import Host, Mark
from stepdown.engine.memory import READ, WRITE, Memory, MemorySnapshot
from stepdown.engine.sharing import adopt_code, notice_overwrites
from stepdown.engine.stepper import Escaping
from stepdown.engine.stops import Exit, Fault, LimitReached, Pause, Stop
from stepdown.engine.system import System
from stepdown.engine.tiering import NEVER, Policy
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.objects.image import Image
from stepdown.objects.space import LoadStep, Region
from stepdown.source.diagnostics import warning
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.program import Program

S = TypeVar("S", bound=System)

STRING_PIECE = 256


class Snapshot(NamedTuple):
    steps: int
    pc: int
    pending: int | None
    came_from: int
    attend_at: int
    registers: tuple[int, ...]
    side_words: bytes
    memory: MemorySnapshot
    system: System
    host: Mark
    images: tuple[Image, ...]
    exit: Stop | None


class Process(Generic[S]):
    """`steps` counts completed instructions. `pending` is where a delayed jump goes after the one at `pc`.

    `came_from` is the last jump or instruction before `pc`, for explaining a jump to nowhere.
    """

    def __init__(self, program: Program, system: S, host: Host, policy: Policy, memory_limit: int) -> None:
        self.architecture = architecture = program.architecture
        self.address_mask = (1 << architecture.address_bits) - 1
        self.byte_order = program.image.byte_order
        self.system = system
        self.host = host
        self.policy = policy
        self.memory = Memory(architecture, program.space, memory_limit)
        self.images: tuple[Image, ...] = (program.image, *program.space.library_images)
        self.on_load_step: Callable[[LoadStep], None] | None = None  # hears from the dynamic loader
        self.registers = [0] * len(architecture.registers)
        self.pc = self.came_from = program.space.entry
        self.pending: int | None = None
        self.steps = 0
        self.exit: Stop | None = None
        self.pauses_for_system = False
        self.system_entries_left = NEVER  # a grader's bound on the work that is done in Python
        self.escaping: Escaping | None = None
        self.attend_at = NEVER
        self.python_until = 0  # the step before which native code is not to be entered
        self.short_stays = 0  # how many times in a row native code has needed Python almost at once
        self._flush_at = 0
        self.code: Code
        self._adopted = 0  # how many of its traced instructions this process has checked
        self.switch_to(program)
        for register, value in program.space.registers.items():
            self[register] = value
        system.start(self)

    # Registers and memory

    def __getitem__(self, register: Register) -> int:
        return self.registers[register.slot]

    def __setitem__(self, register: Register, value: int) -> None:
        if not register.is_zero:
            self.registers[register.slot] = value & ((1 << register.width) - 1)

    def signed(self, register: Register) -> int:
        value = self[register]
        return value - (value >> (register.width - 1) << register.width)

    def units(self, width: int) -> int:
        return width // (8 * self.architecture.unit_bytes)

    def load(self, address: int, width: int, align: int = 1) -> int:
        """A load as the guest makes it: it may fault, or reach a device."""
        memory, unit = self.memory, self.architecture.unit_bytes
        size = width // (8 * unit)
        is_fast = not address % align and memory.is_fast(READ, address, size)
        if not is_fast and (region := memory.admit("load", address, size, align)).is_device:
            return self._device(region).load(self, address, width) & ((1 << width) - 1)
        return int.from_bytes(memory.arena.bytes[address * unit : (address + size) * unit], self.byte_order)

    def store(self, address: int, width: int, value: int, align: int = 1) -> None:
        memory, unit = self.memory, self.architecture.unit_bytes
        size, value = width // (8 * unit), value & ((1 << width) - 1)
        if not address % align and memory.is_fast(WRITE, address, size):
            memory.arena.bytes[address * unit : (address + size) * unit] = value.to_bytes(
                width // 8, self.byte_order
            )
        elif (region := memory.admit("store", address, size, align)).is_device:
            self._device(region).store(self, address, width, value)
        else:
            self.poke(address, width, value)

    def _device(self, region: Region) -> S:
        self.enter_system()
        return cast(S, self.system.attached.get(region.name, self.system))

    def read(self, address: int, size: int) -> bytes:
        """A buffer that the guest passed to a service. It faults where the guest could not read."""
        if size and not self.memory.is_fast(READ, address, size):
            self.memory.admit("load", address, size)
        return self.memory.peek(address, size)

    def write(self, address: int, data: bytes) -> None:
        size = self.units(8 * len(data))
        if size:
            if not self.memory.is_fast(WRITE, address, size):
                self.memory.admit("store", address, size)
            self.memory.poke(address, data)

    def read_string(self, address: int) -> bytes:
        """The low byte of each unit from `address` up to the first that is zero."""
        unit, text = self.architecture.unit_bytes, bytearray()
        while True:
            size = min(STRING_PIECE, self.memory.admit("load", address, 1).end - address)
            piece = self.memory.peek(address, size)
            end = piece.find(bytes(unit))
            while end > 0 and end % unit:
                end = piece.find(bytes(unit), end + 1)
            text += piece[0 if self.byte_order == "little" else unit - 1 : None if end < 0 else end : unit]
            if end >= 0:
                return bytes(text)
            address += size

    def peek(self, address: int, width: int) -> int:
        """What memory holds, with no permission check and no device."""
        return int.from_bytes(self.memory.peek(address, self.units(width)), self.byte_order)

    def poke(self, address: int, width: int, value: int) -> None:
        self.memory.poke(address, (value & ((1 << width) - 1)).to_bytes(width // 8, self.byte_order))

    def instruction_at(self, address: int) -> Decoded | None:
        try:
            return self.code.decode(address, self.memory)[0]
        except Fault:
            return None

    # For systems

    def go_to(self, address: int) -> None:
        self.came_from, self.pc, self.pending = self.pc, address & self.address_mask, None

    def attend_in(self, steps: int = 0) -> None:
        """Have `system.attend` called once this many more instructions are done, if not sooner.

        From inside an instruction, 0 and 1 both mean just after it. Each call to `attend` clears
        the request, so it must ask again for whatever it still waits for.
        """
        self.attend_at = min(self.attend_at, self.steps + steps)

    def warn(self, code: str, message: str, help: str = "") -> None:
        """A warning at the current instruction. The same one is given only once."""
        self.host.warn(warning(code, message, place_of(self, self.pc), help=help))

    # Running

    def run(self, steps: int | None = None, seconds: float | None = None) -> Stop:
        """Run until the guest stops, or for exactly `steps` instructions, or for about `seconds`.

        A fault leaves `pc` on the instruction that met it.
        """
        end = NEVER if steps is None else min(NEVER, self.steps + steps)
        deadline = None if seconds is None else perf_counter() + seconds
        return self._until_stop(lambda: self._run_to(end, deadline)) or Stop("budget")

    def settle(self) -> Stop | None:
        """Take any interrupt that is due before the next instruction, and go no further."""
        return self._until_stop(self._between_instructions)

    def interrupt(self) -> None:
        """Make `run` return within a few milliseconds. Safe from a signal handler or another thread."""
        self.host.is_interrupted = True

    def enter_system(self) -> None:
        """Called before Python does anything on the guest's behalf, which a watchpoint cannot foresee."""
        if self.pauses_for_system:
            raise Pause
        self.system_entries_left -= 1
        if self.system_entries_left < 0:
            message = "the program has used all the system calls and device accesses that it may"
            raise LimitReached("system-limit", message, "is it in an endless loop?")

    def _until_stop(self, work: Callable[[], None]) -> Stop | None:
        if self.exit:
            return self.exit
        try:
            adopt_code(self, self._adopted)
            work()
            return None
        except Exit as exit:
            self.exit = Stop("exited", exit.status, exit.message)
            return self.exit
        except Pause as pause:
            self.host.is_interrupted &= pause.reason != "interrupted"
            return Stop(pause.reason)
        except Fault as fault:
            return Stop(fault.reason, diagnostic=describe(self, fault))
        finally:
            self._adopted = len(self.code.traced)
            self.host.flush()

    def _run_to(self, end: int, deadline: float | None) -> None:
        while self.steps < end:
            if self.host.is_interrupted:
                raise Pause("interrupted")
            if self.steps >= self.attend_at or self.memory.overwritten_code:
                self._between_instructions()
            advance(self, min(end, max(self.attend_at, self.steps + 1)))
            if self.steps >= self._flush_at:
                self._flush_at = self.steps + PYTHON_SLICE
                self.host.flush()
            if deadline and perf_counter() > deadline:
                return

    def _between_instructions(self) -> None:
        if self.steps >= self.attend_at and self.pending is None:
            self.enter_system()
            due, self.attend_at = self.attend_at, NEVER
            try:
                self.system.attend(self)
            except (Pause, Fault):
                self.attend_at = due
                raise
            self.attend_at = max(self.attend_at, self.steps + 1)
        notice_overwrites(self)

    # Instrumentation

    def switch_to(self, program: Program) -> None:
        """Go on under another instrumentation of the same program."""
        self.program = program
        self.code = program.code
        self._adopted = 0
        self._fit_registers()

    def _fit_registers(self) -> None:
        count = self.program.free_slot
        self.registers[:] = (self.registers + [0] * count)[:count]

    # Snapshots

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self.steps,
            self.pc,
            self.pending,
            self.came_from,
            self.attend_at,
            tuple(self.registers),
            bytes(self.memory.arena.side_bytes[0 : 8 * side_words_in_use(self)]),
            self.memory.snapshot(),
            self.system.copy(),
            self.host.mark(),
            self.images,
            self.exit,
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot of this process."""
        assert isinstance(snapshot.system, type(self.system))
        notice_overwrites(self)
        self.steps, self.pc, self.pending, self.came_from, self.attend_at = snapshot[:5]
        self.registers[:] = snapshot.registers
        self._fit_registers()
        self.memory.arena.side_bytes[0 : len(snapshot.side_words)] = snapshot.side_words
        self.memory.restore(snapshot.memory)
        self.system = snapshot.system.copy()
        self.host.rewind(snapshot.host)
        self.images, self.exit = snapshot.images, snapshot.exit
        self._adopted = self.python_until = self._flush_at = 0

"""Call one routine by the machine's convention, from wherever a process stands.

caller = Caller(built.program, convention)      once: its `program` is shared by many processes
process = caller.program.start(host)
call = caller.begin(process, entry, [5, b"text"])
stop = caller.run(process, 10_000)               None once the routine has returned
caller.result(process, call)
"""

from __future__ import annotations

from collections.abc import Sequence

from stepdown.debugger.controls import with_controls
from stepdown.debugger.errors import Refusal
from stepdown.engine.calls import push_frame
from stepdown.engine.process import Process
from stepdown.engine.program import Program
from stepdown.engine.stops import Fault, Stop
from stepdown.engine.system import System
from stepdown.isa.architecture import Convention
from stepdown.isa.effects import Effects
from stepdown.isa.values import Register
from stepdown.tuples import NamedTuple


class Bits(NamedTuple):
    """A floating-point number, or an integer that is wider than a word."""

    bits: int
    width: int
    is_float: bool


Argument = int | Bits | bytes
"""An `int` is one word. Bytes are a string, which is put on the stack and passed by its address."""


class Call(NamedTuple):
    """`stack_pointer` is as the routine finds it. The rest is as things were before."""

    entry: int
    stack_pointer: int
    registers: tuple[int, ...]
    pc: int
    pending: int | None
    came_from: int
    exit: Stop | None


class Caller:
    """Start processes from `program`, or from a further instrumentation of it."""

    def __init__(self, program: Program, convention: Convention) -> None:
        self.program, self.controls = with_controls(program, convention)
        self.convention = convention
        self.return_address = program.space.entry

    def begin(self, process: Process[System], entry: int, arguments: Sequence[Argument] = ()) -> Call:
        """Pass the arguments, and leave the process at the routine's first instruction."""
        convention, stack = self.convention, self.convention.stack_pointer
        before = tuple(process.registers[: self.controls.call.slot + 1])
        try:
            top, registers = self._push(process, arguments)
        except Fault as fault:
            raise Refusal(f"there is no room on the stack for the arguments: {fault.message}") from None
        call = Call(entry, top, before, process.pc, process.pending, process.came_from, process.exit)
        for register, word in registers.items():
            process[register] = word
        if stack:
            process[stack] = top
        process[convention.return_address], process[self.controls.call] = self.return_address, 1
        push_frame(process, entry, self.return_address, top)
        process.go_to(entry)
        process.exit = None
        return call

    def _push(
        self, process: Process[System], arguments: Sequence[Argument]
    ) -> tuple[int, dict[Register, int]]:
        """Put what goes on the stack there. Gives the new stack pointer, and what goes in registers."""
        convention, architecture, stack = self.convention, process.architecture, self.convention.stack_pointer
        size, gap = architecture.word_units, convention.stack_argument_offset
        ends = (each.end for each in process.memory.regions if "w" in each.permissions and not each.is_device)
        top = process[stack] or max(ends) if stack else 0  # a program may have yet to make its stack

        def reserve(units: int, align: int) -> int:
            nonlocal top
            if units and stack is None:
                help = "set registers first, or name them under [convention] in stepdown.toml"
                raise Refusal("this program's calling convention has no place for these arguments", help)
            top = (top - units) // align * align if convention.stack_grows_down else top + units
            return top if convention.stack_grows_down else top - units

        words: list[int] = []
        for each in arguments:
            if isinstance(each, bytes):
                units = [code.to_bytes(architecture.unit_bytes, process.byte_order) for code in each + b"\0"]
                words.append(reserve(len(units), size))
                process.write(words[-1], b"".join(units))
            elif isinstance(each, Bits):
                parts = _words(each, architecture.word_bits)
                words += [0] * (len(words) % len(parts) if gap else 0)  # room for registers keeps alignment
                words += parts if process.byte_order == "little" else reversed(parts)
            else:
                words.append(each)
        stacked = words[len(convention.arguments) :]
        first = reserve(gap + len(stacked) * size, 2 * size if gap else 1) + gap
        for index, word in enumerate(stacked):
            process.store(first + index * size & process.address_mask, architecture.word_bits, word)
        registers = dict(zip(convention.arguments, words, strict=False))
        for register, each in zip(convention.float_arguments, arguments, strict=False):
            if not (isinstance(each, Bits) and each.is_float):
                break
            registers.update(
                zip(architecture.registers[register.slot :], _words(each, register.width), strict=False)
            )
        return top, registers

    def run(self, process: Process[System], steps: int) -> Stop | None:
        """Run `steps` instructions at most. Gives None if the routine returns, else what stopped it."""
        end, armed = process.steps + steps, self.controls.armed
        process[armed] = 1
        stop = process.run(steps)
        process[armed] = 0
        if stop.reason != "paused":
            return stop
        while process.steps < end:  # the return, and its delay slot
            stop = process.run(1)
            if stop.reason != "budget":
                return stop
            if process.pending is None:
                return None if process.pc == self.return_address else Stop("paused")
        return Stop("budget")

    def has_returned(self, process: Process[System], jumped: Effects | None) -> bool:
        """`jumped` is what the last jump did."""
        jump = jumped and jumped.jump
        is_there = (
            process[self.controls.call] and process.pc == self.return_address and process.pending is None
        )
        return bool(is_there and jump and jump.kind != "call" and jump.target.known is None)

    def result(self, process: Process[System], call: Call) -> int | None:
        """The word that the routine returned, unsigned; None if the convention has no place for one."""
        convention, stack = self.convention, self.convention.stack_pointer
        if convention.results:
            return process[convention.results[0]]
        if convention.result_on_stack and stack and process[stack] != call.stack_pointer:
            return process.peek(process[stack], process.architecture.word_bits)
        return None

    def end(self, process: Process[System], call: Call) -> None:
        """Put the registers back as they were before the call. What it did to memory stays."""
        process.registers[: len(call.registers)] = call.registers
        process.pc, process.pending, process.came_from, process.exit = call[3:]


def _words(value: Bits, word_bits: int) -> list[int]:
    """The least significant first."""
    return [value.bits >> shift & (1 << word_bits) - 1 for shift in range(0, value.width, word_bits)]

"""Call one routine by the machine's convention, from wherever a process stands.

caller = Caller(built.program, convention)      once: its `program` is shared by many processes
process = caller.program.start(host)
call = caller.begin(process, entry, [5, b"text"])
stop = caller.run(process, 10_000)               None once the routine has returned
caller.result(process, call)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from stepdown.debugger.controls import with_controls
from stepdown.debugger.errors import Refusal
from stepdown.engine.calls import push_frame
from stepdown.engine.process import Process
from stepdown.engine.program import Program
from stepdown.engine.stops import Fault, Stop
from stepdown.engine.system import System
from stepdown.isa.architecture import Convention
from stepdown.isa.effects import Effects

Argument = int | bytes
"""A word; or a string, which is put on the stack and passed by its address."""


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
        top, words = self._push(process, arguments)
        call = Call(entry, top, before, process.pc, process.pending, process.came_from, process.exit)
        for register, word in zip(convention.arguments, words, strict=False):
            process[register] = word
        if stack:
            process[stack] = top
        process[convention.return_address], process[self.controls.call] = self.return_address, 1
        push_frame(process, entry, self.return_address, top)
        process.go_to(entry)
        process.exit = None
        return call

    def _push(self, process: Process[System], arguments: Sequence[Argument]) -> tuple[int, list[int]]:
        """The new stack pointer, and every argument as a word."""
        convention, architecture = self.convention, process.architecture
        size, extra = architecture.word_units, max(0, len(arguments) - len(convention.arguments))
        if convention.stack_pointer is None:
            if extra or any(isinstance(each, bytes) for each in arguments):
                help = "set registers first, or name them under [convention] in stepdown.toml"
                raise Refusal("this program's calling convention has no place for these arguments", help)
            return 0, [each for each in arguments if isinstance(each, int)]
        ordinary = (
            each.end for each in process.memory.regions if "w" in each.permissions and not each.is_device
        )
        top = process[convention.stack_pointer] or max(ordinary)  # the program has yet to make a stack

        def reserve(units: int, align: int) -> int:
            nonlocal top
            top = (top - units) // align * align if convention.stack_grows_down else top + units
            return top if convention.stack_grows_down else top - units

        words = []
        try:
            for each in arguments:
                if isinstance(each, bytes):
                    units = [
                        byte.to_bytes(architecture.unit_bytes, process.byte_order) for byte in each + b"\0"
                    ]
                    each = reserve(len(units), size)
                    process.write(each, b"".join(units))
                words.append(each)
            gap = convention.stack_argument_offset
            first = reserve(gap + extra * size, 2 * size if gap else 1) + gap
            for index, word in enumerate(words[len(convention.arguments) :]):
                process.store(first + index * size & process.address_mask, architecture.word_bits, word)
        except Fault as fault:
            raise Refusal(f"there is no room on the stack for the arguments: {fault.message}") from None
        return top, words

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

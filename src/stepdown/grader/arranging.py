"""Bring a process to the point where a test begins. The grader and the debugger both start from here."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping

from stepdown.debugger.calling import Argument, Bits
from stepdown.engine.files import MemoryFiles
from stepdown.grader.guest import Guest
from stepdown.grader.spec import Test
from stepdown.grader.stage import Stage
from stepdown.grader.values import Real, Value
from stepdown.isa.values import Register
from stepdown.source.diagnostics import BuildError, error

FILLED_UNITS = 1 << 16  # of each free stretch


def private_files(test: Test, handed_in: Mapping[str, bytes]) -> MemoryFiles:
    """The student's files, but for those that the program is to write; and the test's over them."""
    written = {each.name for each in test.outputs if each.kind == "writes"}
    return MemoryFiles(
        {name: data for name, data in handed_in.items() if name not in written} | dict(test.files)
    )


def starting_label(stage: Stage, test: Test) -> str:
    """Where the program must get to by itself first. Compiled code needs its start-up routine to have run."""
    return test.after or ("main" if test.is_routine and stage.is_compiled else "")


def fill(guest: Guest, test: Test) -> None:
    """Put junk wherever a program has no right to expect zeros."""
    if test.fill is None:
        return
    process, chance = guest.process, random.Random(test.seed)
    architecture, word = process.architecture, process.architecture.word_bits // 8

    def junk(size: int) -> bytes:
        if isinstance(test.fill, int):
            return (test.fill.to_bytes(word, process.byte_order) * (size // word + 1))[:size]
        return chance.randbytes(size)

    given = {*process.program.space.registers, *[guest.stage.convention.stack_pointer] * test.is_routine}
    for register in architecture.registers:
        if register.group == "general" and not register.is_hidden and register not in given:
            process[register] = int.from_bytes(junk(word), process.byte_order)
    for stretch in _unset_memory(guest):
        process.memory.poke(stretch.start, junk(len(stretch) * architecture.unit_bytes))


def _unset_memory(guest: Guest) -> Iterator[range]:
    """A machine with pages has a system that clears all but the stack. Vector tables lie below the entry."""
    process, stack, image = guest.process, guest.stage.convention.stack_pointer, guest.stage.built.image
    for gap in guest.stage.gaps(process.memory.regions):
        if not process.architecture.page_bits:
            yield gap[:FILLED_UNITS] if gap.start > image.entry else range(0)
        elif stack and process[stack] in gap:
            yield range(gap.start, process[stack])[-FILLED_UNITS:]
    for placed in image.sections if not process.architecture.page_bits else ():
        if placed.module in guest.stage.students and not placed.module.debug:
            for offset, size, _, content in placed.section.placements:
                if content == "space" and placed.address + offset > image.entry:
                    yield range(placed.address + offset, placed.address + offset + size)


def kept_registers(guest: Guest, test: Test) -> list[Register]:
    named = [guest.register(each.name) for each in test.preserves if each.kind == "register"]
    return [*named, *(guest.stage.convention.callee_saved if test.keeps_convention else ())]


def arrange(guest: Guest, test: Test) -> list[Argument]:
    """Lay out the test's data and set its places. Gives the arguments of its call."""
    process, chance = guest.process, random.Random(test.seed)
    for register in kept_registers(guest, test):
        if not process[register] and register != guest.stage.convention.stack_pointer:
            process[register] = chance.getrandbits(register.width) | 1  # clearing a zero would go unseen
    guest.define(test.data)
    for place, value in test.set:
        guest.assign(place, value)
    return [_argument(guest, each) for each in test.arguments] if test.call else []


def _argument(guest: Guest, value: Value) -> Argument:
    bits = guest.word(value)
    return Bits(bits, guest.layout.bits(value), is_float=True) if isinstance(value, Real) else bits


def provoke(guest: Guest, test: Test) -> None:
    """Enter the handler that the test is about, if it is about one."""
    if test.handler:
        process, (event, number) = guest.process, test.handler
        handler = process.system.provoke(process, event, number)
        if handler is None:
            raise BuildError(error("no-handler", f"the program has no handler for {event} {number:#04x}"))
        process.go_to(handler)

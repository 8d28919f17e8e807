"""One instruction taken apart, as data: its format and fields, its target address and its effect."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.explain.formulas import Formulas, State
from stepdown.isa.cpu import ByteOrder
from stepdown.isa.table import Decoded
from stepdown.machines.machine import Machine
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.engine.system import System

NOTHING_KNOWN = State({})


class BitField(NamedTuple):
    """`bits` is a string of 0s and 1s. A run of fixed bits may have no name."""

    name: str
    bits: str
    meaning: str


class Explanation(NamedTuple):
    """`word` is in hexadecimal, and `fields` run from left to right. `calculation` leads to the address."""

    address: int
    word: str
    text: str
    format: str
    fields: tuple[BitField, ...]
    summary: str
    calculation: tuple[str, ...]
    effect: tuple[str, ...]


def explain_instruction(
    machine: Machine,
    decoded: Decoded,
    state: State = NOTHING_KNOWN,
    traits: frozenset[str] = frozenset(),
    byte_order: ByteOrder | None = None,
) -> Explanation:
    guide, row = machine.guide(), decoded.instruction
    formulas = formulas_of(machine, decoded, state, traits, byte_order)
    return Explanation(
        decoded.address,
        f"{decoded.word:0{row.width // 4}X}",
        str(decoded),
        guide.format_name(decoded),
        tuple(
            BitField(part.name, f"{part.of(decoded.word):0{part.width}b}", part.meaning)
            for part in guide.parts(decoded)
        ),
        row.summary,
        tuple(guide.target_steps(decoded, state.registers) or formulas.addresses()),
        tuple(formulas.lines()),
    )


def explain_at(machine: Machine, process: Process[System], address: int) -> Explanation | None:
    """The instruction at an address, if there is one; with live values if it is the next to run."""
    if process.instruction_at(address) is None:
        return None
    decoded, traits = process.code.decode(address, process.memory)
    state = State.of(process) if address == process.pc else NOTHING_KNOWN
    return explain_instruction(machine, decoded, state, traits, process.byte_order)


def formulas_of(
    machine: Machine, decoded: Decoded, state: State, traits: frozenset[str], byte_order: ByteOrder | None
) -> Formulas:
    cpu = machine.architecture.cpu(decoded, traits, byte_order)
    decoded.perform(cpu)
    return Formulas(cpu.effects(), machine.guide(), state)

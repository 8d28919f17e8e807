"""A machine word or a line of assembly on its own, as in an exercise, with whatever values the user gives.

A line goes through the real assembler and linker, inside a small program that the machine's guide writes.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType

from stepdown.explain.formulas import State
from stepdown.explain.instruction import Explanation, explain_instruction
from stepdown.explain.items import Reference, reference
from stepdown.explain.lines import Statement, statements
from stepdown.isa.cpu import DELAY_SLOTS
from stepdown.isa.table import Decoded
from stepdown.isa.values import Register
from stepdown.machines.machine import Machine
from stepdown.machines.settings import Settings
from stepdown.source.diagnostics import BuildError, Diagnostic, error
from stepdown.source.text import Source
from stepdown.tuples import NamedTuple

LINE_NAME = "<line>"
MAX_ASSUMED_LABELS = 4

_UNDEFINED = ("undefined-symbol",)


class Givens(NamedTuple):
    """`pc` means what the machine's book means by it; `at` is always the instruction's own address."""

    at: int | None = None
    pc: int | None = None
    registers: Mapping[str, int] = MappingProxyType({})
    memory: Mapping[int, int] = MappingProxyType({})  # words
    labels: Mapping[str, int] = MappingProxyType({})


class Line(NamedTuple):
    """`assumed` holds the addresses that were made up for labels."""

    statements: list[Statement]
    assumed: dict[str, int]
    warnings: list[Diagnostic]


def word_bits(text: str) -> str | None:
    """The bits of a word in binary or hexadecimal, which may be written in groups."""
    joined = re.sub(r"[\s_^]", "", text).lower()
    binary = re.fullmatch(r"0b([01]{8,})|b?([01]{16,})", joined)
    if binary and len(binary[1] or binary[2]) % 8 == 0:
        return binary[1] or binary[2]
    digits = re.fullmatch(r"(?:0?x)?((?:[0-9a-f]{2}){1,16})", joined)
    return f"{int(digits[1], 16):0{4 * len(digits[1])}b}" if digits else None


def explain_word(machine: Machine, bits: str, settings: Settings, givens: Givens) -> Explanation:
    architecture, word, width = machine.architecture, int(bits, 2), len(bits)
    table, text = architecture.instructions, f"{word:0{width // 4}X}"
    row = table.find(word, width) if width in table.widths else None
    if row is None:
        message = f"{text} is not a {machine.title} instruction"
        raise BuildError(error("not-an-instruction", message, help=_why_not(machine, word, width)))
    size = width // (8 * architecture.unit_bytes)
    traits = frozenset([DELAY_SLOTS] * settings.delay_slots)
    decoded = Decoded(row, word, _address(machine, givens, size), size)
    return explain_instruction(machine, decoded, state_of(machine, givens), traits)


def _why_not(machine: Machine, word: int, width: int) -> str:
    table = machine.architecture.instructions
    for other in table.widths:
        if row := table.find(word << other >> width, other):
            return f"it starts like `{row.mnemonic}`, which has {other // 4} hexadecimal digits"
    if width not in table.widths:
        return f"an instruction has {' or '.join(str(each // 4) for each in table.widths)} hexadecimal digits"
    rows = [row for row in table if row.width == width]
    near = min(rows, key=lambda row: ((word ^ row.match) & row.mask).bit_length())
    return f"the nearest is `{near.mnemonic}`, whose pattern is {near.pattern}"


def explain_text(machine: Machine, text: str, settings: Settings, givens: Givens) -> Line:
    """A label that is not given is taken to lie a little way on."""
    state, guide = state_of(machine, givens), machine.guide()
    settings, assumed = settings._replace(machine=machine.name), dict[str, int]()

    def assemble_at(address: int) -> Reference:
        assumed.clear()
        while True:
            program = guide.program_around(text, address, {**givens.labels, **assumed}, state.registers)
            try:
                found = reference([Source(LINE_NAME, program)], settings)
                found.loaded()
                return found
            except BuildError as failure:
                spans = (each.span for each in failure.diagnostics if each.code in _UNDEFINED)
                name = next((span.text for span in spans if span and span.text not in assumed), None)
                is_register = name and (machine.architecture.register(name) or not name.isidentifier())
                if not name or is_register or len(assumed) == MAX_ASSUMED_LABELS:
                    raise
                assumed[name] = address + guide.default_label * (len(assumed) + 1)

    address = _address(machine, givens, machine.architecture.word_units)
    found = assemble_at(address)
    size = sum(item.size for item in found.all_items(is_loaded=True))
    if address != _address(machine, givens, size):  # only now do we know how far PC has moved on
        found = assemble_at(_address(machine, givens, size))
    warnings = [each for module in found.image.modules for each in module.diagnostics]
    return Line(
        list(statements(found, lambda span: True, state)),
        assumed,
        [each for each in warnings if each.severity == "warning" and each.span and each.span.text in text],
    )


def _address(machine: Machine, givens: Givens, size: int) -> int:
    guide = machine.guide()
    _fitted(givens.at or givens.pc or 0, machine.architecture.address_bits, "an address")
    if givens.at is not None or givens.pc is None:
        return guide.default_address if givens.at is None else givens.at
    if guide.pc_is_next and givens.pc < size:
        message = f"on {machine.title}, PC has already moved past the instruction, so it is at least {size}"
        raise BuildError(error("bad-value", message, help="--at gives the instruction's own address"))
    return givens.pc - size * guide.pc_is_next


def state_of(machine: Machine, givens: Givens) -> State:
    architecture, registers = machine.architecture, dict[Register, int]()
    for name, value in givens.registers.items():
        register = architecture.register(name)
        if register is None or register.is_hidden:
            raise BuildError(error("bad-value", f"{machine.title} has no register `{name}`"))
        registers[register] = _fitted(value, register.width, register.name)
    unit, order, cells = architecture.unit_bytes, architecture.byte_order, dict[int, int]()
    for address, value in givens.memory.items():
        word = _fitted(value, architecture.word_bits, "a word").to_bytes(architecture.word_bits // 8, order)
        cells.update(enumerate(word, address * unit))

    def peek(address: int, width: int) -> int | None:
        places = range(address * unit, address * unit + width // 8)
        is_known = all(each in cells for each in places)
        return int.from_bytes(bytes(cells[each] for each in places), order) if is_known else None

    return State(registers, peek)


def _fitted(value: int, width: int, name: str) -> int:
    if not -(1 << width - 1) <= value < 1 << width:
        raise BuildError(error("bad-value", f"{value:#x} does not fit in {name}, which has {width} bits"))
    return value & (1 << width) - 1

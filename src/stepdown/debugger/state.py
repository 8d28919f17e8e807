"""Where values live, and two ways of reading them.

An expression is evaluated once, over the engine's symbolic values. Read from the `Present`, they are
all constants and fold to a number. Read from the `Future`, they become a test that fast code can make.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

from stepdown.debugger.errors import Refusal
from stepdown.debugger.types import Type
from stepdown.engine.process import Process
from stepdown.engine.stops import Fault
from stepdown.engine.system import System
from stepdown.isa import operations as op
from stepdown.isa.architecture import View
from stepdown.isa.effects import Effects, Load, register_value
from stepdown.isa.values import NEVER, Register, Value, concat, constant, select
from stepdown.tuples import NamedTuple


class InMemory(NamedTuple):
    """`bit_width` is 0 unless it is a bit-field."""

    address: Value
    bit_offset: int = 0
    bit_width: int = 0


class InRegisters(NamedTuple):
    """The least significant comes first."""

    registers: tuple[Register, ...]


class ProgramCounter(NamedTuple):
    name: str = "pc"


Place = InMemory | InRegisters | View | ProgramCounter


class Item(NamedTuple):
    """A typed value, or the place that holds it. A label stands for its address, as in assembly language."""

    type: Type
    holder: Place | Value
    is_label: bool = False


class Unknowable(Exception):
    """Fast code cannot work this out, so it must stop and ask."""


class State(Protocol):
    def register(self, register: Register) -> Value: ...
    def view(self, view: View) -> Value: ...
    def load(self, address: Value, width: int) -> Value: ...
    def pc(self) -> Value: ...
    def frame_base(self) -> Value: ...


def read(state: State, item: Item) -> Value:
    """The bits of a scalar."""
    place, bits = item.holder, item.type.bits
    if isinstance(place, Value):
        return place
    if isinstance(place, View):
        return state.view(place)
    if isinstance(place, ProgramCounter):
        return state.pc()
    if isinstance(place, InRegisters):
        low, *high = map(state.register, place.registers)
        return (concat(high[0], low) if high else low).zext(bits)
    whole = state.load(place.address, bits)
    if not place.bit_width:
        return whole
    field = whole.bits(place.bit_offset + place.bit_width - 1, place.bit_offset)
    return field.sext(bits) if item.type.is_signed else field.zext(bits)


class Viewpoint(NamedTuple):
    """How one frame sees the machine. Its callees have put some of its registers away in memory."""

    pc: int
    base: int
    saved_at: Mapping[Register, int]
    known: Mapping[Register, int]


class Present:
    """The process as it stands. Reading touches no device."""

    def __init__(self, process: Process[System], viewpoint: Viewpoint) -> None:
        self.process = process
        self.viewpoint = viewpoint
        self._address_bits = process.architecture.address_bits

    def register(self, register: Register) -> Value:
        _, _, saved_at, known = self.viewpoint
        if register in saved_at and register not in known:
            return constant(self.process.peek(saved_at[register], register.width), register.width)
        return constant(known.get(register, self.process[register]), register.width)

    def view(self, view: View) -> Value:
        return constant(view.read(self.process.registers), view.width)

    def load(self, address: Value, width: int) -> Value:
        self.require(address.number, self.process.units(width))
        return constant(self.process.peek(address.number, width), width)

    def pc(self) -> Value:
        return constant(self.viewpoint.pc, self._address_bits)

    def frame_base(self) -> Value:
        return constant(self.viewpoint.base, self._address_bits)

    def require(self, address: int, size: int) -> None:
        end = address + size
        while address < end:
            region = self.process.memory.region_at(address)
            if region is None:
                raise Refusal(f"there is no memory at {self.process.architecture.hex(address)}")
            address = region.end

    def write(self, item: Item, bits: int) -> None:
        place, process, width = item.holder, self.process, item.type.bits
        if isinstance(place, Value):
            raise Refusal("only a register, a variable or a place in memory can be set")
        if isinstance(place, View):
            place.write(process.registers, bits)
        elif isinstance(place, ProgramCounter):
            process.go_to(bits)
        elif isinstance(place, InRegisters):
            self._write_registers(place.registers, item.type.number(bits))
        else:
            old = self.load(place.address, width).number
            mask = ((1 << (place.bit_width or width)) - 1) << place.bit_offset
            self._poke(place.address.number, width, old & ~mask | bits << place.bit_offset & mask)

    def _write_registers(self, registers: tuple[Register, ...], number: int) -> None:
        for register in registers:
            if register.is_zero or register in self.viewpoint.known:
                where = "is always zero" if register.is_zero else "can be set only in the innermost frame"
                raise Refusal(f"{register.name} {where}")
            if register in self.viewpoint.saved_at:
                self._poke(self.viewpoint.saved_at[register], register.width, number)
            else:
                self.process[register] = number
            number >>= register.width

    def _poke(self, address: int, width: int, bits: int) -> None:
        try:
            self.process.poke(address, width, bits)
        except Fault as fault:
            raise Refusal(fault.message) from None


class Future:
    """The machine just before some instruction, or just after it if its `effects` are given.

    `loads` are those that the answers need. `doubt` holds when a store has changed only part of one.
    """

    def __init__(self, unit_bits: int, pc: Value | None, base: Value, effects: Effects | None) -> None:
        self.loads: list[Load] = []
        self.doubt = NEVER
        self._unit_bits = unit_bits
        self._pc, self._base = pc, base
        self._writes = dict(effects.writes) if effects else {}
        self._store = effects and effects.store

    def register(self, register: Register) -> Value:
        if register.is_zero:
            return constant(0, register.width)
        return self._writes[register] if register in self._writes else register_value(register)

    def view(self, view: View) -> Value:
        raise Unknowable

    def pc(self) -> Value:
        if self._pc is None:
            raise Unknowable
        return self._pc

    def frame_base(self) -> Value:
        return self._base

    def load(self, address: Value, width: int) -> Value:
        store, size = self._store, width // self._unit_bits
        is_same = store.address.eq(address) if store and store.value.width == width else NEVER
        if store and is_same.known:
            return store.value
        align = size if address.known is not None and not address.number % size and size in (2, 4) else 1
        self.loads.append(load := Load(Value(op.LOADED, width), address, align, is_peek=True))
        if store is None:
            return load.result
        self.doubt |= overlaps(store.address, store.value.width // self._unit_bits, address, size) & ~is_same
        return select(is_same, store.value.zext(width), load.result)


def overlaps(address: Value, size: int, other: Value, other_size: int) -> Value:
    return (address - (other - (size - 1))).ltu(size + other_size - 1)

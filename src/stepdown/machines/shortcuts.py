"""Keeps hot uses of devices and services in fast code.

An instruction's own effects cannot foresee that a `lw` will reach the keyboard, so it leaves for
Python each time. When that keeps happening, the engine asks the system for a *shortcut*: effects for
that one instruction that do the usual case themselves, and test that it is the usual case. What the
tests need to know of a device, its system keeps in hidden registers.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from stepdown.engine.code import stepper_decides
from stepdown.engine.stepper import evaluate
from stepdown.isa.cpu import Cpu
from stepdown.isa.effects import NO_INPUT, Effects, Escape, Load
from stepdown.isa.values import Register, Value, sized
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.process import Process

Shortcut = tuple[Hashable, Effects]
Meaning = Callable[[Cpu], None]


def assume(cpu: Cpu, condition: Value) -> None:
    """Where this does not hold, the instruction takes the long way."""
    cpu.escape(stepper_decides, when=~condition)


def shortcut(process: Process[Any], name: Hashable, meaning: Meaning) -> Shortcut:
    """This meaning in place of the instruction at `pc`."""
    decoded, traits = process.code.decode(process.pc, process.memory)
    cpu = process.architecture.cpu(decoded, traits, process.byte_order)
    meaning(cpu)
    return name, cpu.effects()


# Services that are written as meanings, so that one definition serves both ways


def perform(meaning: Meaning, process: Process[Any]) -> None:
    """Carry out a meaning that only reads and writes registers, or escapes."""
    effects, known = _effects_of(meaning), dict[Value, int]()
    for check in effects.checks:
        assert isinstance(check, Escape)
        if evaluate(check.when, process, known):
            check.action(process)
            return
    for register, number in [(each, evaluate(value, process, known)) for each, value in effects.writes]:
        process[register] = number


@cache
def _effects_of(meaning: Meaning) -> Effects:
    cpu = Cpu(0, 0, 0, "little", frozenset())
    meaning(cpu)
    return cpu.effects()


# Memory-mapped devices


class Ports(NamedTuple):
    """What a load from a device register gives and what a store to one does, by address."""

    loads: Mapping[int, Callable[[Cpu], Value]]
    stores: Mapping[int, Callable[[Cpu, Value], None]]


def waiting_key(cpu: Cpu, is_direct: Value, *, into: Register | None = None) -> Value:
    """For a keyboard's registers: the next byte of input, which must be there. `into` takes it."""
    key = cpu.take_input(when=sized(int(into is not None), 1))
    assume(cpu, is_direct & key.ne(NO_INPUT))
    if into:
        cpu[into] = key.zext(into.width)
    return key


def port_shortcut(process: Process[Any], ports: Ports) -> Shortcut | None:
    """If the last access of the instruction at `pc` is about to reach one of these ports."""
    decoded, effects, traits, _ = process.code.effects_at(process.pc, process.memory)
    loads, known = [each for each in effects.checks if isinstance(each, Load)], dict[Value, int]()
    address = None
    for load in loads:
        address = evaluate(load.address, process, known)
        known[load.result] = process.peek(address, load.result.width)
    if effects.store:
        address = evaluate(effects.store.address, process, known)
    if address is None or address not in (ports.stores if effects.store else ports.loads):
        return None
    if (region := process.memory.region_at(address)) and region.name in process.system.attached:
        return None
    bits = process.architecture.address_bits
    cpu = _PortCpu(decoded.address, decoded.size, bits, process.byte_order, traits)
    cpu.ports, cpu.port, cpu.plain_loads = ports, address, len(loads) - (effects.store is None)
    decoded.perform(cpu)
    return address, cpu.effects()


class _PortCpu(Cpu):
    """After `plain_loads` loads, the next access goes to `port`."""

    ports: Ports
    port: int
    plain_loads: int

    def load(self, address: Value | int, width: int, align: int = 1) -> Value:
        if self.plain_loads:
            self.plain_loads -= 1
            return super().load(address, width, align)
        self._assume_port(address)
        return self.ports.loads[self.port](self).zext(width)

    def store(self, address: Value | int, value: Value, align: int = 1) -> None:
        self._assume_port(address)
        self.ports.stores[self.port](self, value)

    def _assume_port(self, address: Value | int) -> None:
        assume(self, sized(address, self.pc.width).eq(self.port))

"""The usual cases of the memory-mapped console, and the services that need only registers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Value, constant
from stepdown.machines.mips.instructions.control import syscall
from stepdown.machines.mips.registers import DISPLAY_IS_DIRECT, KEYS_ARE_DIRECT, LAST_KEY, LAST_SENT, V0
from stepdown.machines.mips.system import devices, services
from stepdown.machines.shortcuts import Meaning, Ports, Shortcut, assume, port_shortcut, shortcut, waiting_key

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess


def find(process: MipsProcess) -> Shortcut | None:
    decoded, number = process.instruction_at(process.pc), process[V0]
    if decoded and decoded.instruction.meaning is syscall:
        meaning = None if number in process.system.added else services.find(number).meaning
        return meaning and shortcut(process, number, partial(_serve, number, meaning))
    base = process.system.memory_map.devices
    loads = {
        base + devices.RECEIVER_CONTROL: _receiver_control,
        base + devices.RECEIVER_DATA: lambda cpu: waiting_key(cpu, cpu[KEYS_ARE_DIRECT], into=LAST_KEY),
        base + devices.TRANSMITTER_CONTROL: _transmitter_control,
    }
    return port_shortcut(process, Ports(loads, {base + devices.TRANSMITTER_DATA: _transmitter_data}))


def _serve(number: int, meaning: Meaning, cpu: Cpu) -> None:
    assume(cpu, cpu[V0].eq(number))
    meaning(cpu)


def _receiver_control(cpu: Cpu) -> Value:
    waiting_key(cpu, cpu[KEYS_ARE_DIRECT])
    return constant(devices.READY, 32)


def _transmitter_control(cpu: Cpu) -> Value:
    assume(cpu, cpu[DISPLAY_IS_DIRECT])
    return constant(devices.READY, 32)


def _transmitter_data(cpu: Cpu, value: Value) -> None:
    character = value.zext(8)
    assume(cpu, cpu[DISPLAY_IS_DIRECT] & character.ne(devices.MOVE_CURSOR) & character.ne(devices.CLEAR))
    cpu.print("byte", character)
    cpu[LAST_SENT] = value.zext(32)

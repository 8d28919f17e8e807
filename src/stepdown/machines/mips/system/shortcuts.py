"""The usual cases of the console, as a device and through services; and services that need only registers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from stepdown.isa.cpu import Cpu
from stepdown.isa.values import ALWAYS, NEVER, Value, concat, constant, select
from stepdown.machines.mips.instructions.control import syscall
from stepdown.machines.mips.registers import (
    A0,
    A1,
    A2,
    A3,
    DISPLAY_IS_DIRECT,
    KEYS_ARE_DIRECT,
    LAST_KEY,
    LAST_SENT,
    V0,
)
from stepdown.machines.mips.system import devices, services
from stepdown.machines.shortcuts import Meaning, Ports, Shortcut, assume, port_shortcut, shortcut, waiting_key

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

LONGEST_NUMBER = len("-2147483648")


def find(process: MipsProcess) -> Shortcut | None:
    decoded, number = process.instruction_at(process.pc), process[V0]
    if decoded and decoded.instruction.meaning is syscall:
        meaning = _USUAL_CASES.get(number) or services.find(number).meaning
        if meaning is None or number in process.system.added:
            return None
        return shortcut(process, number, partial(_serve, number, meaning))
    base = process.system.memory_map.devices
    loads = {
        base + devices.RECEIVER_CONTROL: _receiver_control,
        base + devices.RECEIVER_DATA: lambda cpu: waiting_key(cpu, cpu[KEYS_ARE_DIRECT], into=LAST_KEY),
        base + devices.TRANSMITTER_CONTROL: _transmitter_control,
    }
    return port_shortcut(process, Ports(loads, {base + devices.TRANSMITTER_DATA: _transmitter_data}))


# Services


def _serve(number: int, meaning: Meaning, cpu: Cpu) -> None:
    assume(cpu, cpu[V0].eq(number))
    meaning(cpu)


def _read_int(cpu: Cpu) -> None:
    """A line that holds only a number which fits."""
    text = [cpu.peek_input(place) for place in range(LONGEST_NUMBER + 2)]
    is_negative, size, length = text[0].eq(ord("-")), constant(0, 64), constant(0, 8)
    is_open, has_digits = ALWAYS, NEVER
    for place, byte in enumerate(text[:-1]):
        ends_in_two = byte.eq(ord("\r")) & text[place + 1].eq(ord("\n"))
        length = select(has_digits & byte.eq(ord("\n")), place + 1, length)
        length = select(has_digits & ends_in_two, place + 2, length)
        digit = byte - ord("0")
        has_digits = is_open & digit.ltu(10)
        is_open = has_digits if place else has_digits | is_negative
        size = select(has_digits, size * 10 + digit.zext(64), size)
    assume(cpu, length.ne(0) & size.ltu(is_negative.zext(64) + (1 << 31)))
    cpu.skip_input(length)
    cpu[V0] = select(is_negative, -size, size).zext(32)


def _write(cpu: Cpu) -> None:
    is_output, is_error, buffer = cpu[A0].eq(1), cpu[A0].eq(2), concat(cpu[A2], cpu[A1])
    assume(cpu, is_output | is_error)
    cpu.print("buffer", buffer, when=is_output)
    cpu.print("error_buffer", buffer, when=is_error)
    cpu[V0] = cpu[A2]


def _linux_write(cpu: Cpu) -> None:
    _write(cpu)
    cpu[A3] = 0


def _print_unsigned(cpu: Cpu) -> None:
    cpu.print("decimal", cpu[A0].zext(64))


_USUAL_CASES: dict[int, Meaning] = {5: _read_int, 15: _write, 36: _print_unsigned, 4004: _linux_write}


# Devices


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

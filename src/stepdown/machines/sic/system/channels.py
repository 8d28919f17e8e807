"""I/O channels, which move blocks of bytes while the processor runs on.

A channel program is a list of 6-byte commands, code:4 device:4 count:16 unused:4 address:20, where
the code is 0 to halt, 1 to read and 2 to write. Device `d` of channel `c` is the device `cd` of RD
and WD, so channel 0 has the console. A byte takes one instruction's time, plus the device delay.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import Fault
from stepdown.machines.sic.registers import EQUAL, LESS, set_condition
from stepdown.machines.sic.system import devices, supervisor

if TYPE_CHECKING:
    from stepdown.machines.sic.system.computer import Run

CHANNELS = 16
COMMAND_SIZE = 6
HALT, READ, WRITE = range(3)
MAX_COMMANDS = 4096


class Channel:
    """A busy channel. The command at `address` is complete at the time `due`."""

    def __init__(self, address: int) -> None:
        self.address = address
        self.commands = self.due = 0
        self.code = self.device = self.buffer = self.left = 0


def start(process: Run, number: int, address: int) -> None:
    if _checked(number) in process.system.channels:
        raise Fault("channel-busy", f"channel {number} is still busy", "wait until TIO gives `<`")
    channel = Channel(address)
    _fetch(process, number, channel)
    process.system.channels[number] = channel
    process.attend_in(1)


def halt(process: Run, number: int) -> None:
    process.system.channels.pop(_checked(number), None)


def test(process: Run, number: int) -> None:
    set_condition(process.registers, EQUAL if _checked(number) in process.system.channels else LESS)


def attend(process: Run) -> None:
    channels, pending = process.system.channels, process.system.supervisor.pending
    for number, channel in list(channels.items()):
        if channel.due > supervisor.now(process):
            continue
        if channel.code == HALT:
            del channels[number]
            if (supervisor.IO, number) not in pending:
                pending.append((supervisor.IO, number))
        else:
            _transfer(process, channel)
            _fetch(process, number, channel)


def _checked(number: int) -> int:
    if number >= CHANNELS:
        raise Fault("no-such-channel", f"there is no channel {number}", "A must hold 0 to 15")
    return number


def _fetch(process: Run, number: int, channel: Channel) -> None:
    size, command = process.system.memory_size, process.peek(channel.address, 8 * COMMAND_SIZE)
    code, count, buffer = command >> 44, command >> 24 & 0xFFFF, command & 0xFFFFF
    where = f"the channel command at {channel.address:X}"
    if code > WRITE:
        raise Fault("bad-channel-command", f"{where} has the code {code}", "0 halts, 1 reads and 2 writes")
    if channel.address + COMMAND_SIZE > size or (code != HALT and buffer + count > size):
        raise Fault("bad-channel-command", f"{where} reaches past the end of memory")
    if channel.commands >= MAX_COMMANDS:
        raise Fault("bad-channel-command", f"a channel program may have {MAX_COMMANDS:,} commands")
    channel.code, channel.device = code, number << 4 | command >> 40 & 0xF
    channel.buffer, channel.left = buffer, 0 if code == HALT else count
    channel.due = supervisor.now(process) + 1 + channel.left * (1 + process.system.devices.delay)
    channel.address += COMMAND_SIZE
    channel.commands += 1


def _transfer(process: Run, channel: Channel) -> None:
    """A read stops at the end of input. It may be paused for more, so the channel notes each byte."""
    if channel.code == WRITE:
        devices.put(process, channel.device, process.memory.peek(channel.buffer, channel.left))
        channel.left = 0
    while channel.left and (byte := devices.get(process, channel.device)) is not None:
        process.poke(channel.buffer, 8, byte)
        channel.buffer += 1
        channel.left -= 1

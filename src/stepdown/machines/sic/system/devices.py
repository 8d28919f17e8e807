"""The 256 byte devices of TD, RD and WD.

00 is standard input, 01 standard output and 02 standard error. Any other is the file `XX.dev`,
opened on first use, with one position for reads and writes. Any of them can be mapped to another
file, or to the console with `-`, or be a plug-in's own.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from stepdown.engine.files import Opening
from stepdown.engine.stops import Fault
from stepdown.machines.sic.registers import (
    CONSOLE_IN,
    CONSOLE_OUT,
    EQUAL,
    IS_DIRECT,
    LESS,
    NO_DEVICE,
    STATUS,
    SUPERVISOR,
    A,
    set_condition,
)
from stepdown.machines.sic.system import faults

if TYPE_CHECKING:
    from stepdown.engine.process import Process
    from stepdown.machines.sic.system.computer import Run

STDIN, STDOUT, STDERR = range(3)
BOOT = 0xF1
CONSOLE, PLUG_IN = "-", "<plug-in>"
READ_AHEAD = 4096


class Port(Protocol):
    """A plug-in's device. Its address is its number."""

    def load(self, process: Process[Any], address: int, width: int) -> int: ...

    def store(self, process: Process[Any], address: int, width: int, value: int) -> None: ...


class DeviceFile:
    """`ahead[used:]` has been read from the host, but not yet by the program."""

    def __init__(self, handle: int, *, is_writable: bool) -> None:
        self.handle = handle
        self.is_writable = is_writable
        self.ahead = b""
        self.used = 0

    def take(self) -> int | None:
        if self.used == len(self.ahead):
            return None
        self.used += 1
        return self.ahead[self.used - 1]


class Devices:
    def __init__(
        self, mapped: dict[int, str], ports: Mapping[int, Port], delay: int, keeps_files: bool
    ) -> None:
        self.names = {STDIN: CONSOLE, STDOUT: CONSOLE, STDERR: CONSOLE, **mapped}
        self.names |= dict.fromkeys(ports, PLUG_IN)
        self.ports = ports
        self.delay = delay
        self.keeps_files = keeps_files
        self.files: dict[int, DeviceFile] = {}
        self.boot_file = DeviceFile(0, is_writable=False)  # what F1 gives first
        self.ready_at: dict[int, int] = {}

    def replaces_file(self, device: int) -> bool:
        """Whether writing starts the file afresh. One that another device is mapped to may be its input."""
        own = os.path.normpath(self.name(device))
        is_shared = any(os.path.normpath(name) == own for each, name in self.names.items() if each != device)
        return not is_shared and (device in self.names or not self.keeps_files)

    @property
    def is_booting(self) -> bool:
        return self.boot_file.used < len(self.boot_file.ahead)

    def name(self, device: int) -> str:
        return self.names.get(device) or f"{device:02X}.dev"


def connect_console(process: Run) -> None:
    """Choose the two devices that fast code may use by itself."""
    state = process.system.devices
    process[IS_DIRECT] = is_direct = bool(process[STATUS] & SUPERVISOR) and not state.delay
    for register, device in (CONSOLE_IN, STDIN), (CONSOLE_OUT, STDOUT):
        process[register] = device if is_direct and state.name(device) == CONSOLE else NO_DEVICE


# The instructions, in the cases that fast code leaves to us


def test(process: Run, device: int) -> None:
    faults.require_supervisor(process)
    host, state = process.host, process.system.devices
    is_keyboard = device == STDIN and state.name(device) == CONSOLE and host.is_interactive
    is_ready = not _is_busy(process, device) and (not is_keyboard or host.key_ready(keys=False))
    set_condition(process.registers, LESS if is_ready else EQUAL)


def read(process: Run, device: int) -> None:
    faults.require_supervisor(process)
    byte = 0
    if _is_busy(process, device):
        _warn_busy(process, device, "so this read gives 0")
    else:
        byte = get(process, device) or 0
        _note_use(process, device, is_read=True)
    process[A] = process[A] & 0xFFFF00 | byte


def write(process: Run, device: int, byte: int) -> None:
    faults.require_supervisor(process)
    if _is_busy(process, device):
        _warn_busy(process, device, "so the byte written here is lost")
    else:
        put(process, device, bytes([byte]))
        _note_use(process, device, is_read=False)


def _is_busy(process: Run, device: int) -> bool:
    return process.steps < process.system.devices.ready_at.get(device, 0)


def _warn_busy(process: Run, device: int, outcome: str) -> None:
    help = "wait for it first: TD, then JEQ back to the TD"
    process.warn("device-busy", f"device {device:02X} is busy, {outcome}", help)


def _note_use(process: Run, device: int, *, is_read: bool) -> None:
    """A slow device is now busy. A quick one that was mapped to the console is left to fast code."""
    state = process.system.devices
    if state.delay:
        state.ready_at[device] = process.steps + 1 + state.delay
    elif device > STDERR and state.names.get(device) == CONSOLE and not state.is_booting:
        process[CONSOLE_IN if is_read else CONSOLE_OUT] = device


# Bytes in and out, for instructions and channels alike


def get(process: Run, device: int) -> int | None:
    """The next byte; None at the end of input."""
    state = process.system.devices
    if (file := state.files.get(device)) and (byte := file.take()) is not None:
        return byte
    if device == BOOT and (byte := state.boot_file.take()) is not None:
        return byte
    if port := state.ports.get(device):
        return port.load(process, device, 8) & 0xFF
    if state.name(device) == CONSOLE:
        return None if device in (STDOUT, STDERR) else process.host.read_byte()
    try:
        file = _open(process, device, writing=False)
        file.ahead, file.used = process.host.read_file(file.handle, READ_AHEAD), 0
    except OSError as failure:
        raise _unusable(process, device, "read", failure) from None
    return file.take()


def put(process: Run, device: int, data: bytes) -> None:
    state = process.system.devices
    if port := state.ports.get(device):
        for byte in data:
            port.store(process, device, 8, byte)
    elif state.names.get(device) != CONSOLE:
        try:
            process.host.write_file(_open(process, device, writing=True).handle, data)
        except OSError as failure:
            raise _unusable(process, device, "write", failure) from None
    elif device == STDIN:
        help = "device 01 is standard output; the operand is the address of the device's number"
        process.warn("wrong-device", "device 00 is standard input, so what is written to it is lost", help)
    else:
        process.host.write(data, error=device == STDERR)


def _open(process: Run, device: int, *, writing: bool) -> DeviceFile:
    """The device's file, positioned for this use. It is not opened for writing until it is written."""
    state, host = process.system.devices, process.host
    file = state.files.get(device)
    if file is None:
        truncate = writing and state.replaces_file(device)
        how = Opening(read=True, write=writing, create=writing, truncate=truncate)
        file = state.files[device] = DeviceFile(host.open(state.name(device), how), is_writable=writing)
    elif writing and (file.ahead or not file.is_writable):
        position = host.seek(file.handle, file.used - len(file.ahead), os.SEEK_CUR)
        file.ahead, file.used = b"", 0
        if not file.is_writable:
            handle = host.open(state.name(device), Opening(read=True, write=True))
            host.close(file.handle)
            host.seek(handle, position, os.SEEK_SET)
            file.handle, file.is_writable = handle, True
    return file


def _unusable(process: Run, device: int, verb: str, failure: OSError) -> Fault:
    name, reason = process.system.devices.name(device), str(failure.strerror).lower()
    help = f"map it with `--device {device:02X}=FILE`, or to the console with `--device {device:02X}=-`"
    return Fault("device-file", f"cannot {verb} device {device:02X}, the file {name}: {reason}", help)

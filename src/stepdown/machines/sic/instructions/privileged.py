"""Devices, channels and the supervisor's instructions.

Only the console is handled here, as effects that stay in fast code. In user mode, or when devices
are slow, the console's registers hold no device number, so every device takes the escape.
"""

from __future__ import annotations

from stepdown.isa.cpu import Cpu
from stepdown.isa.effects import NO_INPUT
from stepdown.isa.values import NEVER
from stepdown.machines.sic.instructions.forms import Target, memory, read_register, short
from stepdown.machines.sic.registers import (
    CONSOLE_IN,
    CONSOLE_OUT,
    DIFFERENCE,
    IS_DIRECT,
    STATUS,
    SUPERVISOR,
    SW,
    A,
    S,
)
from stepdown.machines.sic.system import channels, devices, faults, services, supervisor


def _supervisor_only(cpu: Cpu) -> None:
    cpu.escape(faults.privileged, when=(cpu[STATUS] & SUPERVISOR).eq(0))


@memory(0xE0, "device")
def td(cpu: Cpu, m: Target) -> None:
    """Test the device whose number is the byte at `m`: `<` means ready, `=` busy. Privileged."""
    device = m.read(8).zext(16)
    may_wait = device.eq(devices.STDIN) & cpu.take_input(when=NEVER).eq(NO_INPUT)
    cpu.escape(devices.test, device, when=may_wait | ~cpu[IS_DIRECT])
    cpu[DIFFERENCE] = -1


@memory(0xD8, "device")
def rd(cpu: Cpu, m: Target) -> None:
    """Read a byte, or 0 at the end, from the device numbered at `m` into the right of A. Privileged."""
    device, byte = m.read(8).zext(16), cpu.take_input()
    cpu.escape(devices.read, device, when=device.ne(cpu[CONSOLE_IN]) | byte.eq(NO_INPUT))
    cpu[A] = cpu[A] & 0xFFFF00 | byte.zext(24)


@memory(0xDC, "device")
def wd(cpu: Cpu, m: Target) -> None:
    """Write the rightmost byte of A to the device whose number is the byte at `m`. Privileged."""
    device, byte = m.read(8).zext(16), cpu[A].zext(8)
    cpu.escape(devices.write, device, byte, when=device.ne(cpu[CONSOLE_OUT]))
    cpu.print("byte", byte)


@short(0xF0, "device")
def sio(cpu: Cpu) -> None:
    """Start the channel numbered in A on the channel program whose address is in S. Privileged."""
    _supervisor_only(cpu)
    cpu.escape(channels.start, cpu[A], cpu[S])


@short(0xF4, "device")
def hio(cpu: Cpu) -> None:
    """Halt the channel numbered in A. Privileged."""
    _supervisor_only(cpu)
    cpu.escape(channels.halt, cpu[A])


@short(0xF8, "device")
def tio(cpu: Cpu) -> None:
    """Test the channel numbered in A: `<` means free, `=` busy. Privileged."""
    _supervisor_only(cpu)
    cpu.escape(channels.test, cpu[A])


@memory(0xE8, "system")
def stsw(cpu: Cpu, m: Target) -> None:
    """Store the status word at `m`. Privileged."""
    _supervisor_only(cpu)
    m.write(read_register(cpu, SW))


@memory(0xD0, "system", xe_only=True)
def lps(cpu: Cpu, m: Target) -> None:
    """Load SW, PC, A, X, L, B, S, T and F from the 30 bytes at `m`. Privileged."""
    _supervisor_only(cpu)
    cpu.escape(supervisor.load_status, m.address())


@memory(0xD4, "system", xe_only=True)
def sti(cpu: Cpu, m: Target) -> None:
    """Set the interval timer to the word at `m`; 0 stops it. Privileged."""
    _supervisor_only(cpu)
    cpu.escape(supervisor.set_timer, m.read())


@memory(0xEC, "system", xe_only=True)
def ssk(cpu: Cpu, m: Target) -> None:
    """Set the protection key of the 2048-byte block that holds `m` from A. Privileged."""
    _supervisor_only(cpu)
    cpu.escape(supervisor.set_key, m.address(), cpu[A])


@short(0xB0, "system", "{n}", "n:4 ----")
def svc(cpu: Cpu, n: int) -> None:
    """Call the supervisor: cause an SVC interrupt with the code `n`."""
    cpu.escape(services.call, n)

"""Adds an instruction, a system call and a device to MIPS. `extras.s` uses all three."""

import math

import stepdown

mips = stepdown.extend("mips")
V0, A0, A1 = (mips.machine.architecture.register(name) for name in ("$v0", "$a0", "$a1"))


@mips.instruction("nand {rd}, {rs}, {rt}", "011100 rs:5 rt:5 rd:5 00000 010000")
def nand(cpu, rd, rs, rt):
    """Set each bit of `rd` unless it is set in both `rs` and `rt`."""
    cpu[rd] = ~(cpu[rs] & cpu[rt])


@mips.service(100)
def greatest_common_divisor(process):
    process[V0] = math.gcd(process[A0], process[A1])


@mips.device(0xFFFF0100, size=4)
class Adder(stepdown.System):
    """Adds up what is stored to it; a load gives the sum."""

    total = 0

    def store(self, process, address, width, value):
        self.total += value

    def load(self, process, address, width):
        return self.total

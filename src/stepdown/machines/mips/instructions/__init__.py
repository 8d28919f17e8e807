"""MIPS32 release 2, as in "MIPS32 Architecture for Programmers", volume II, with a 32-bit FPU."""

from stepdown.isa.architecture import Architecture
from stepdown.machines.mips.instructions import arithmetic, control, floats, privileged, transfers
from stepdown.machines.mips.instructions.table import HARDWARE, INSTRUCTIONS
from stepdown.machines.mips.registers import REGISTERS

__all__ = [
    "ARCHITECTURE",
    "HARDWARE",
    "INSTRUCTIONS",
    "arithmetic",
    "control",
    "floats",
    "privileged",
    "transfers",
]

ARCHITECTURE = Architecture(
    name="mips",
    word_bits=32,
    address_bits=32,
    unit_bytes=1,
    byte_order="little",
    page_bits=12,
    instruction_align=4,
    registers=REGISTERS,
    instructions=INSTRUCTIONS,
    hex_form="0x{:08x}",
)

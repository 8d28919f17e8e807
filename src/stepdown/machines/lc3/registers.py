"""The registers, and the processor status register that is made from three of them.

Most instructions set the condition codes and few read them. So an instruction only keeps its result
in the hidden register RESULT, and a branch compares that with zero. One consequence: exactly one of
N, Z and P is always set, whatever a program writes to the PSR.
"""

from collections.abc import Sequence

from stepdown.isa.values import Register

GENERAL = tuple(Register(f"R{number}", number, 16) for number in range(8))
R0, R1, R2, R3, R4, R5, R6, R7 = GENERAL

RESULT = Register("result", 8, 16, "status", is_hidden=True)
USER_MODE = Register("user_mode", 9, 1, "status", is_hidden=True)
PRIORITY = Register("priority", 10, 3, "status", is_hidden=True)
SAVED_SSP = Register("Saved_SSP", 11, 16, "system", ("SSP",))
SAVED_USP = Register("Saved_USP", 12, 16, "system", ("USP",))
PROTECTION = Register("protection", 13, 16, "system", is_hidden=True)  # PennSim's MPR


# What shortcuts must know of the devices. A device is direct if it is never late and cannot interrupt.
LAST_KEY = Register("last key", 14, 16, "device", is_hidden=True)
KEY_INTERRUPTS = Register("key interrupts", 15, 1, "device", is_hidden=True)
KEYS_ARE_DIRECT = Register("direct keys", 16, 1, "device", is_hidden=True)
DISPLAY_IS_DIRECT = Register("direct display", 17, 1, "device", is_hidden=True)
MUST_WARN = Register("must warn", 18, 1, "device", is_hidden=True)  # of user code outside user space

REGISTERS = (
    *(*GENERAL, RESULT, USER_MODE, PRIORITY, SAVED_SSP, SAVED_USP, PROTECTION),
    *(LAST_KEY, KEY_INTERRUPTS, KEYS_ARE_DIRECT, DISPLAY_IS_DIRECT, MUST_WARN),
)

N, Z, P = 4, 2, 1


def condition_codes(registers: Sequence[int]) -> int:
    result = registers[RESULT.slot]
    return N if result >> 15 else P if result else Z


def set_condition_codes(registers: list[int], codes: int) -> None:
    registers[RESULT.slot] = 0xFFFF if codes & N else 1 if codes & (Z | P) == P else 0


def status(registers: Sequence[int]) -> int:
    """The PSR: bit 15 is set in user mode, bits 10 to 8 are the priority and bits 2 to 0 are NZP."""
    return registers[USER_MODE.slot] << 15 | registers[PRIORITY.slot] << 8 | condition_codes(registers)


def set_status(registers: list[int], psr: int) -> None:
    registers[USER_MODE.slot], registers[PRIORITY.slot] = psr >> 15 & 1, psr >> 8 & 7
    set_condition_codes(registers, psr)

"""How each kind of MIPS field is patched, in the o32 ABI's letters: symbol S, addend A, place P.

An address is built from two halves. `addiu` and the loads sign-extend the low half, so `HI16`
rounds the high half up to make up for it. MARS's `la` joins the halves with `ori`, which does not,
so it has a pair of its own, `UPPER16` and `LOWER16`, that ELF lacks.
"""

from __future__ import annotations

from stepdown.objects.model import RelocationType

_SIGNED_16 = (-0x8000, 0x7FFF)


def _refuse_unaligned(s: int, a: int, p: int) -> str:
    return "no instruction can be at this address: it is not a multiple of 4" if (s + a) % 4 else ""


def _refuse_jump(s: int, a: int, p: int) -> str:
    """A jump keeps the top four bits of the address after it. Only a missing weak symbol is at 0."""
    if (s + a) >> 28 != (p + 4) >> 28 and s + a:
        return f"a jump from {p:#010x} cannot leave its 256 MiB region for {s + a:#010x}; use `la` and `jr`"
    return _refuse_unaligned(s, a, p)


def _explain_branch(s: int, a: int, p: int) -> str:
    return f"a branch reaches 128 KiB either way, but this target is {abs(s + a - p):,} bytes away; use `j`"


WORD = RelocationType("R_MIPS_32", 4, 32, "S + A", lambda s, a, p: s + a)
HALF = RelocationType("R_MIPS_16", 2, 16, "S + A", lambda s, a, p: s + a, (-0x8000, 0xFFFF))
JUMP = RelocationType(
    "R_MIPS_26",
    4,
    26,
    "(S + A) >> 2",
    lambda s, a, p: (s + a) >> 2,
    refuse=_refuse_jump,
    tolerated_in=("spim",),
)
HI16 = RelocationType("R_MIPS_HI16", 4, 16, "(S + A + 0x8000) >> 16", lambda s, a, p: (s + a + 0x8000) >> 16)
LO16 = RelocationType("R_MIPS_LO16", 4, 16, "S + A", lambda s, a, p: s + a)
UPPER16 = RelocationType("upper half", 4, 16, "(S + A) >> 16", lambda s, a, p: (s + a) >> 16)
LOWER16 = RelocationType("lower half", 4, 16, "S + A", lambda s, a, p: s + a)
# A branch counts from the next instruction, so its addend holds -4, as in ELF.
PC16 = RelocationType(
    "R_MIPS_PC16",
    4,
    16,
    "(S + A - P) >> 2",
    lambda s, a, p: (s + a - p) >> 2,
    _SIGNED_16,
    is_relative=True,
    explain=_explain_branch,
    refuse=_refuse_unaligned,
)
# A whole address in one signed field, for MARS's compact memory configurations.
SHORT16 = RelocationType("short address", 4, 16, "S + A", lambda s, a, p: s + a, _SIGNED_16)

# These count from $gp. Once that is known, `got` replaces them with types that can be computed.
GPREL16 = RelocationType("R_MIPS_GPREL16", 4, 16, "S + A - GP", lambda s, a, p: s + a, _SIGNED_16)
GPREL32 = RelocationType("R_MIPS_GPREL32", 4, 32, "S + A - GP", lambda s, a, p: s + a)
GOT16 = RelocationType("R_MIPS_GOT16", 4, 16, "G", lambda s, a, p: s, _SIGNED_16)
CALL16 = RelocationType("R_MIPS_CALL16", 4, 16, "G", lambda s, a, p: s, _SIGNED_16)

TYPES = (WORD, HALF, JUMP, HI16, LO16, UPPER16, LOWER16, PC16, SHORT16, GPREL16, GPREL32, GOT16, CALL16)

"""How each kind of MIPS field is patched, in the o32 ABI's letters: symbol S, addend A, place P.

An address is built from two halves. `addiu` and the loads sign-extend the low half, so `HI16`
rounds the high half up to make up for it. MARS's `la` joins the halves with `ori`, which does not,
so it has a pair of its own, `UPPER16` and `LOWER16`, that ELF lacks.
"""

from __future__ import annotations

from stepdown.objects.model import RelocationType

_SIGNED_16 = (-0x8000, 0x7FFF)

WORD = RelocationType("R_MIPS_32", 4, 32, "S + A", lambda s, a, p: s + a)
HALF = RelocationType("R_MIPS_16", 2, 16, "S + A", lambda s, a, p: s + a, (-0x8000, 0xFFFF))
JUMP = RelocationType("R_MIPS_26", 4, 26, "(S + A) >> 2", lambda s, a, p: (s + a) >> 2)
HI16 = RelocationType("R_MIPS_HI16", 4, 16, "(S + A + 0x8000) >> 16", lambda s, a, p: (s + a + 0x8000) >> 16)
LO16 = RelocationType("R_MIPS_LO16", 4, 16, "S + A", lambda s, a, p: s + a)
UPPER16 = RelocationType("upper half", 4, 16, "(S + A) >> 16", lambda s, a, p: (s + a) >> 16)
LOWER16 = RelocationType("lower half", 4, 16, "S + A", lambda s, a, p: s + a)
# A branch counts from the next instruction, so its addend holds -4, as in ELF.
PC16 = RelocationType("R_MIPS_PC16", 4, 16, "(S + A - P) >> 2", lambda s, a, p: (s + a - p) >> 2, _SIGNED_16)
# A whole address in one signed field, for MARS's compact memory configurations.
SHORT16 = RelocationType("short address", 4, 16, "S + A", lambda s, a, p: s + a, _SIGNED_16)

# For these the linker passes as S the distance from $gp to the symbol, or to its slot in the GOT.
GPREL16 = RelocationType("R_MIPS_GPREL16", 4, 16, "S + A - GP", lambda s, a, p: s + a, _SIGNED_16)
GPREL32 = RelocationType("R_MIPS_GPREL32", 4, 32, "S + A - GP", lambda s, a, p: s + a)
GOT16 = RelocationType("R_MIPS_GOT16", 4, 16, "G", lambda s, a, p: s, _SIGNED_16)
CALL16 = RelocationType("R_MIPS_CALL16", 4, 16, "G", lambda s, a, p: s, _SIGNED_16)

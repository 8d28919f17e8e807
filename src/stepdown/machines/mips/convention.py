"""The o32 calling convention, which gcc and the textbooks share."""

from stepdown.isa.architecture import Convention
from stepdown.machines.mips.registers import FLOATS, FP, GENERAL, HI, LO, RA, SP, T8, T9, V0, V1

O32 = Convention(
    return_address=RA,
    stack_pointer=SP,
    frame_pointer=FP,
    arguments=GENERAL[4:8],
    results=(V0, V1, *FLOATS[:4]),
    callee_saved=(*GENERAL[16:24], FP, *FLOATS[20:]),
    caller_saved=(*GENERAL[1:16], T8, T9, HI, LO, *FLOATS[:20]),
    stack_argument_offset=16,  # the caller leaves room for the four that go in registers
    float_arguments=(FLOATS[12], FLOATS[14]),
)

"""The textbook's calling convention for C. The stack grows down, and R6 points at its top word.

The caller pushes the arguments, last first. The callee makes the rest of this frame:

    R5 + 4 ...   arguments, first to last
    R5 + 3       result; on return R6 points here, and the caller pops it with the arguments
    R5 + 2       return address
    R5 + 1       the caller's R5
    R5 + 0 ...   locals, downwards

R4 points at the globals. Hand-written LC-3 code follows many conventions, so nothing is said here
about R0 to R3.
"""

from stepdown.isa.architecture import Convention
from stepdown.machines.lc3.registers import R4, R5, R6, R7

CONVENTION = Convention(
    return_address=R7, stack_pointer=R6, frame_pointer=R5, callee_saved=(R4, R5), result_on_stack=True
)

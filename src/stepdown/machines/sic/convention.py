"""How subroutines call one another.

The hardware gives only L, so nothing more is assumed of a hand-written program. Code that needs a
stack, such as compiled C, keeps its pointer in B: base-relative addressing then reaches a frame in
one instruction, as `(B)+3`, `@(B)+3` or `(B)+3,X`.

    (B)+3   second word of the arguments
    (B)+0   first word of the arguments     <- B at the JSUB, and again at the RSUB
            the callee's frame, which it makes by subtracting from B
"""

from stepdown.isa.architecture import Convention
from stepdown.machines.sic.registers import A, B, F, L, S, T, X

LINK_ONLY = Convention(return_address=L)

SOFTWARE_STACK = Convention(
    return_address=L,
    stack_pointer=B,
    results=(A, S, F),  # a word, the high word of two, a float
    caller_saved=(A, X, S, T, F),
)

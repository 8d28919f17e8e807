; What the LC-3 has no instructions for. Each takes R0 and R1, changes R3, and keeps R2.
        .GLOBAL __multiply, __divide, __divide_unsigned, __shift_right, __shift_right_unsigned

; R0 = R0 * R1. The bits leave R1 at the top, followed by a 1 that marks their end.
        .SECTION text.multiply
__multiply:
        AND     R3, R3, #0
        ADD     R1, R1, #0
        BRzp    mark
        ADD     R3, R0, #0
mark:   ADD     R1, R1, R1
        ADD     R1, R1, #1
        BRn     one
zero:   ADD     R3, R3, R3
        ADD     R1, R1, R1
        BRp     zero
one:    ADD     R1, R1, R1
        BRz     product
        ADD     R3, R3, R3
        ADD     R3, R3, R0
        ADD     R1, R1, #0
        BRp     zero
        BR      one
product:
        ADD     R0, R3, #0
        RET

; R0 = R0 >> R1. The bits that stay are carried out of the top of R0 and into the bottom of R3.
        .SECTION text.shift
__shift_right:
        LD      R3, ones
        ADD     R0, R0, #0
        BRn     count
__shift_right_unsigned:
        AND     R3, R3, #0
count:  ADD     R1, R1, #-16
carry:  ADD     R3, R3, R3
        ADD     R0, R0, #0
        BRzp    carried
        ADD     R3, R3, #1
carried:
        ADD     R0, R0, R0
        ADD     R1, R1, #1
        BRn     carry
        ADD     R0, R3, #0
        RET
ones:   .FILL   #-1

; R0 = R0 / R1 and R1 = R0 % R1. The remainder has the sign of the dividend.
        .SECTION text.divide
__divide:
        ADD     R6, R6, #-3
        STR     R7, R6, #2
        STR     R1, R6, #1
        STR     R0, R6, #0
        ADD     R0, R0, #0
        BRzp    divisor
        NOT     R0, R0
        ADD     R0, R0, #1
divisor:
        ADD     R1, R1, #0
        BRzp    natural
        NOT     R1, R1
        ADD     R1, R1, #1
natural:
        JSR     __divide_unsigned
        LDR     R3, R6, #0
        BRzp    other_sign
        NOT     R0, R0
        ADD     R0, R0, #1
        NOT     R1, R1
        ADD     R1, R1, #1
other_sign:
        LDR     R3, R6, #1
        BRzp    signed
        NOT     R0, R0
        ADD     R0, R0, #1
signed: LDR     R7, R6, #2
        ADD     R6, R6, #3
        RET

; Long division. As the dividend leaves R0 at the top for R3, the quotient enters at the bottom.
__divide_unsigned:
        NOT     R1, R1
        ADD     R1, R1, #1
        BRnp    nonzero
        TRAP    xF5
nonzero:
        ADD     R3, R1, #-1             ; negative unless the divisor has its top bit set
        BRzp    huge
        ADD     R6, R6, #-2
        STR     R7, R6, #1
        STR     R2, R6, #0
        AND     R3, R3, #0
        ADD     R2, R3, #-16
        ADD     R0, R0, #0
        BRn     step
        BRz     divided
align:  ADD     R2, R2, #1
        ADD     R0, R0, R0
        BRp     align
step:   ADD     R3, R3, R3
        ADD     R0, R0, #0
        BRzp    try
        ADD     R3, R3, #1
try:    ADD     R0, R0, R0
        ADD     R7, R3, R1
        BRn     next
        ADD     R3, R7, #0
        ADD     R0, R0, #1
next:   ADD     R2, R2, #1
        BRn     step
divided:
        ADD     R1, R3, #0
        LDR     R2, R6, #0
        LDR     R7, R6, #1
        ADD     R6, R6, #2
        RET

huge:   ADD     R0, R0, #0
        BRzp    none
        ADD     R1, R0, R1
        BRn     none
        AND     R0, R0, #0
        ADD     R0, R0, #1
        RET
none:   ADD     R1, R0, #0
        AND     R0, R0, #0
        RET

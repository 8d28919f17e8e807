; The inner loops of multiplying and dividing doubles, in place of those in runtime/ieee.h.
;
; Both take x and y, of four words each, and work on a number of eight words that starts as x:
;
;     R6+12   y
;     R6+8    x, the upper half
;     R6+4    zeros, the lower half
;     R6+0    R7, R5, R4 and the count of steps
        .GLOBAL __product_df, __quotient_df
        .SECTION text

; As x leaves at the top, the product grows from the bottom.
__product_df:
        ADD     R6, R6, #-8
        STR     R7, R6, #0
        LD      R0, product_steps
        JSR     enter
multiply:
        LDR     R4, R6, #11
        JSR     double
        ADD     R4, R4, #0
        BRzp    multiplied
        ADD     R2, R6, #4
        AND     R3, R3, #0
        JSR     add_y
        ADD     R3, R3, #0
        BRz     multiplied
ripple: ADD     R2, R2, #1
        LDR     R0, R2, #-1
        ADD     R0, R0, #1
        STR     R0, R2, #-1
        BRz     ripple
multiplied:
        LDR     R0, R6, #3
        ADD     R0, R0, #-1
        STR     R0, R6, #3
        BRp     multiply
        ADD     R2, R6, #8
        ADD     R5, R6, #4
        BR      leave

; The quotient grows from the bottom. A remainder that goes below zero is not restored: the next
; step adds y instead of subtracting it.
__quotient_df:
        ADD     R6, R6, #-8
        STR     R7, R6, #0
        LD      R0, quotient_steps
        JSR     enter
        BR      reduce
divide: JSR     double
reduce: JSR     oppose
        ADD     R2, R6, #8
        JSR     add_y
        LDR     R0, R6, #11
        BRn     reduced
        LDR     R0, R6, #4
        ADD     R0, R0, #1
        STR     R0, R6, #4
reduced:
        LDR     R0, R6, #3
        ADD     R0, R0, #-1
        STR     R0, R6, #3
        BRp     divide
        LDR     R0, R6, #11
        BRzp    divided
        JSR     oppose
        ADD     R2, R6, #8
        JSR     add_y
divided:
        ADD     R2, R6, #4
        ADD     R5, R6, #8

; Return the four words at R2, with the lowest bit set unless those at R5 are zero.
leave:  LDR     R0, R2, #0
        LD      R4, words
lost:   ADD     R5, R5, #1
        LDR     R1, R5, #-1
        BRz     none_lost
        AND     R0, R0, #-2
        ADD     R0, R0, #1
none_lost:
        ADD     R4, R4, #-1
        BRp     lost
        LDR     R1, R2, #1
        LDR     R3, R2, #2
        LDR     R2, R2, #3
        STR     R0, R6, #7
        STR     R1, R6, #8
        STR     R3, R6, #9
        STR     R2, R6, #10
        LDR     R7, R6, #0
        LDR     R5, R6, #1
        LDR     R4, R6, #2
        ADD     R6, R6, #7
        RET

; Fill in the rest of the frame, with the count from R0.
enter:  STR     R5, R6, #1
        STR     R4, R6, #2
        STR     R0, R6, #3
        AND     R0, R0, #0
        STR     R0, R6, #4
        STR     R0, R6, #5
        STR     R0, R6, #6
        STR     R0, R6, #7
        RET

; Shift the eight words left by one bit. Keeps R4.
double: ADD     R2, R6, #11
        LD      R3, upper_words
        LDR     R1, R2, #0
shift:  ADD     R0, R1, R1
        LDR     R1, R2, #-1
        BRzp    shifted
        ADD     R0, R0, #1
shifted:
        STR     R0, R2, #0
        ADD     R2, R2, #-1
        ADD     R3, R3, #-1
        BRp     shift
        ADD     R0, R1, R1
        STR     R0, R2, #0
        RET

; Invert y, if need be, so that its sign is not that of x. R3 becomes the carry that makes it -y.
oppose: AND     R3, R3, #0
        LDR     R1, R6, #15
        LDR     R0, R6, #11
        BRn     compare
        ADD     R3, R3, #1
        NOT     R1, R1
compare:
        ADD     R1, R1, #0
        BRzp    opposed
        ADD     R2, R6, #12
        LD      R4, words
invert: LDR     R0, R2, #0
        NOT     R0, R0
        STR     R0, R2, #0
        ADD     R2, R2, #1
        ADD     R4, R4, #-1
        BRp     invert
opposed:
        RET

; Add y and the carry in R3 to the four words at R2. R2 ends past them, and R3 as the carry out.
add_y:  ADD     R5, R6, #12
        LD      R4, words
column: LDR     R0, R2, #0
        LDR     R1, R5, #0
        ADD     R3, R3, R0
        ADD     R3, R3, R1
        STR     R3, R2, #0
        BRn     needs_both              ; the top bits of the two words and their sum give the carry
        ADD     R0, R0, #0
        BRn     carry
        NOT     R0, R0
needs_both:
        AND     R3, R3, #0
        AND     R0, R0, R1
        BRzp    carried
carry:  LD      R3, one
carried:
        ADD     R2, R2, #1
        ADD     R5, R5, #1
        ADD     R4, R4, #-1
        BRp     column
        RET

one:            .FILL #1
words:          .FILL #4
upper_words:    .FILL #7
product_steps:  .FILL #64
quotient_steps: .FILL #56

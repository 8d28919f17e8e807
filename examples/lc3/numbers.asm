; A relocatable module: it has no .ORIG, so the linker chooses its address.
; Both routines keep R2 to R6, and need a stack in R6.
        .GLOBAL MULTIPLY, PRINT_NUMBER
        .SECTION text

; R0 = R0 * R1, for R1 > 0.
MULTIPLY
        ADD R6, R6, #-1
        STR R2, R6, #0
        ADD R2, R0, #0
        AND R0, R0, #0
more    ADD R0, R0, R2
        ADD R1, R1, #-1
        BRp more
        LDR R2, R6, #0
        ADD R6, R6, #1
        RET

; Print R0 >= 0 in decimal: first its tens, by recursion, and then its last digit.
PRINT_NUMBER
        ADD R6, R6, #-2
        STR R7, R6, #0
        ADD R1, R0, #0
        AND R0, R0, #0
        ADD R0, R0, #-1
divide  ADD R0, R0, #1
        ADD R1, R1, #-10
        BRzp divide
        STR R1, R6, #1          ; the last digit, less ten
        ADD R0, R0, #0
        BRz digit
        JSR PRINT_NUMBER
digit   LDR R0, R6, #1
        LD R1, ten
        ADD R0, R0, R1
        OUT
        LDR R7, R6, #0
        ADD R6, R6, #2
        RET
ten     .FILL '0' + 10

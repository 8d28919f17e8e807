; The third edition's service routines. TRAP enters them in supervisor mode with
; the caller's PC and PSR on the supervisor stack, so they save registers there
; and end with RTI, which also brings back the condition codes.

        .EXTERNAL OS_DO_PUTS, OS_DO_IN, OS_DO_PUTSP

        .ORIG x0300

; Wait for a key, and leave it in R0.
OS_GETC LDI R0, OS_KBSR
        BRzp OS_GETC
        LDI R0, OS_KBDR
        RTI

; Wait for the display, and give it the character in R0.
OS_OUT
        ADD R6, R6, #-1
        STR R1, R6, #0
OS_OUT_WAIT
        LDI R1, OS_DSR
        BRzp OS_OUT_WAIT
        STI R0, OS_DDR
        LDR R1, R6, #0
        ADD R6, R6, #1
        RTI

; Print the string at R0, one character to a word.
OS_PUTS
        ADD R6, R6, #-4
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R7, R6, #3
        JSR OS_DO_PUTS
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R7, R6, #3
        ADD R6, R6, #4
        RTI

; Prompt for a key, show it, and leave it in R0.
OS_IN
        ADD R6, R6, #-3
        STR R1, R6, #0
        STR R2, R6, #1
        STR R7, R6, #2
        JSR OS_DO_IN
        LDR R1, R6, #0
        LDR R2, R6, #1
        LDR R7, R6, #2
        ADD R6, R6, #3
        RTI

; Print the string at R0, two characters to a word.
OS_PUTSP
        ADD R6, R6, #-6
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R3, R6, #3
        STR R4, R6, #4
        STR R7, R6, #5
        JSR OS_DO_PUTSP
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R3, R6, #3
        LDR R4, R6, #4
        LDR R7, R6, #5
        ADD R6, R6, #6
        RTI

; Stop the clock, by clearing bit 15 of the machine control register.
OS_HALT
        ADD R6, R6, #-1
        STR R0, R6, #0
        AND R0, R0, #0
        STI R0, OS_MCR
        LDR R0, R6, #0
        ADD R6, R6, #1
        RTI

OS_KBSR         .FILL xFE00
OS_KBDR         .FILL xFE02
OS_DSR          .FILL xFE04
OS_DDR          .FILL xFE06
OS_MCR          .FILL xFFFE
        .END

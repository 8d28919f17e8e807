; The third edition's service routines. TRAP enters them in supervisor mode with
; the caller's PC and PSR on the supervisor stack, so they save registers there
; and end with RTI, which also brings back the condition codes.

        .EXTERNAL OS_BAD_TRAP

        .ORIG x0000             ; the trap vectors
        .BLKW 32, OS_BAD_TRAP
        .FILL OS_GETC           ; x20
        .FILL OS_OUT            ; x21
        .FILL OS_PUTS           ; x22
        .FILL OS_IN             ; x23
        .FILL OS_PUTSP          ; x24
        .FILL OS_HALT           ; x25
        .BLKW 218, OS_BAD_TRAP
        .END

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
        ADD R6, R6, #-2
        STR R0, R6, #0
        STR R1, R6, #1
        ADD R1, R0, #0
OS_PUTS_NEXT
        LDR R0, R1, #0
        BRz OS_PUTS_DONE
        OUT
        ADD R1, R1, #1
        BR OS_PUTS_NEXT
OS_PUTS_DONE
        LDR R0, R6, #0
        LDR R1, R6, #1
        ADD R6, R6, #2
        RTI

; Prompt for a key, show it, and leave it in R0.
OS_IN
        ADD R6, R6, #-1
        STR R1, R6, #0
        LEA R0, OS_PROMPT
        PUTS
        GETC
        OUT
        ADD R1, R0, #0
        LD R0, OS_NEWLINE
        OUT
        ADD R0, R1, #0
        LDR R1, R6, #0
        ADD R6, R6, #1
        RTI

; Print the string at R0, two characters to a word, low byte first.
OS_PUTSP
        ADD R6, R6, #-4
        STR R0, R6, #0
        STR R1, R6, #1
        STR R2, R6, #2
        STR R3, R6, #3
        ADD R1, R0, #0
OS_PUTSP_NEXT
        LDR R2, R1, #0
        LD R0, OS_LOW_BYTE
        AND R0, R0, R2
        BRz OS_PUTSP_DONE
        OUT
        AND R0, R0, #0          ; there is no right shift, so move the top
        ADD R3, R0, #8          ; eight bits of R2 into R0 one at a time
OS_PUTSP_BIT
        ADD R0, R0, R0
        ADD R2, R2, #0
        BRzp OS_PUTSP_SHIFT
        ADD R0, R0, #1
OS_PUTSP_SHIFT
        ADD R2, R2, R2
        ADD R3, R3, #-1
        BRp OS_PUTSP_BIT
        ADD R0, R0, #0
        BRz OS_PUTSP_DONE
        OUT
        ADD R1, R1, #1
        BR OS_PUTSP_NEXT
OS_PUTSP_DONE
        LDR R0, R6, #0
        LDR R1, R6, #1
        LDR R2, R6, #2
        LDR R3, R6, #3
        ADD R6, R6, #4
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
OS_LOW_BYTE     .FILL x00FF
OS_NEWLINE      .FILL x000A
OS_PROMPT       .STRINGZ "\nInput a character> "
        .END

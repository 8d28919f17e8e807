; The second edition's service routines. TRAP calls them like subroutines, with
; the return address in R7, and they end with RET. The caller may have no stack,
; so each routine saves registers in words of its own.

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
        RET

; Wait for the display, and give it the character in R0.
OS_OUT
        ST R1, OS_OUT_R1
OS_OUT_WAIT
        LDI R1, OS_DSR
        BRzp OS_OUT_WAIT
        STI R0, OS_DDR
        LD R1, OS_OUT_R1
        RET

; Print the string at R0, one character to a word.
OS_PUTS
        ST R0, OS_PUTS_R0
        ST R1, OS_PUTS_R1
        ST R7, OS_PUTS_R7
        ADD R1, R0, #0
OS_PUTS_NEXT
        LDR R0, R1, #0
        BRz OS_PUTS_DONE
        OUT
        ADD R1, R1, #1
        BR OS_PUTS_NEXT
OS_PUTS_DONE
        LD R0, OS_PUTS_R0
        LD R1, OS_PUTS_R1
        LD R7, OS_PUTS_R7
        RET

; Prompt for a key, show it, and leave it in R0.
OS_IN
        ST R1, OS_IN_R1
        ST R7, OS_IN_R7
        LEA R0, OS_PROMPT
        PUTS
        GETC
        OUT
        ADD R1, R0, #0
        LD R0, OS_NEWLINE
        OUT
        ADD R0, R1, #0
        LD R1, OS_IN_R1
        LD R7, OS_IN_R7
        RET

; Print the string at R0, two characters to a word, low byte first.
OS_PUTSP
        ST R0, OS_PUTSP_R0
        ST R1, OS_PUTSP_R1
        ST R2, OS_PUTSP_R2
        ST R3, OS_PUTSP_R3
        ST R7, OS_PUTSP_R7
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
        LD R0, OS_PUTSP_R0
        LD R1, OS_PUTSP_R1
        LD R2, OS_PUTSP_R2
        LD R3, OS_PUTSP_R3
        LD R7, OS_PUTSP_R7
        RET

; Stop the clock, by clearing bit 15 of the machine control register.
OS_HALT
        ST R0, OS_HALT_R0
        AND R0, R0, #0
        STI R0, OS_MCR
        LD R0, OS_HALT_R0
        RET

OS_OUT_R1       .BLKW 1
OS_PUTS_R0      .BLKW 1
OS_PUTS_R1      .BLKW 1
OS_PUTS_R7      .BLKW 1
OS_IN_R1        .BLKW 1
OS_IN_R7        .BLKW 1
OS_PUTSP_R0     .BLKW 1
OS_PUTSP_R1     .BLKW 1
OS_PUTSP_R2     .BLKW 1
OS_PUTSP_R3     .BLKW 1
OS_PUTSP_R7     .BLKW 1
OS_HALT_R0      .BLKW 1

OS_KBSR         .FILL xFE00
OS_KBDR         .FILL xFE02
OS_DSR          .FILL xFE04
OS_DDR          .FILL xFE06
OS_MCR          .FILL xFFFE
OS_LOW_BYTE     .FILL x00FF
OS_NEWLINE      .FILL x000A
OS_PROMPT       .STRINGZ "\nInput a character> "
        .END

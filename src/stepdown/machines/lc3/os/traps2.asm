; The second edition's service routines. TRAP calls them like subroutines, with
; the return address in R7, and they end with RET. The caller may have no stack,
; so each routine saves registers in words of its own.

        .EXTERNAL OS_DO_PUTS, OS_DO_IN, OS_DO_PUTSP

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
        ST R2, OS_PUTS_R2
        ST R7, OS_PUTS_R7
        JSR OS_DO_PUTS
        LD R0, OS_PUTS_R0
        LD R1, OS_PUTS_R1
        LD R2, OS_PUTS_R2
        LD R7, OS_PUTS_R7
        RET

; Prompt for a key, show it, and leave it in R0.
OS_IN
        ST R1, OS_IN_R1
        ST R2, OS_IN_R2
        ST R7, OS_IN_R7
        JSR OS_DO_IN
        LD R1, OS_IN_R1
        LD R2, OS_IN_R2
        LD R7, OS_IN_R7
        RET

; Print the string at R0, two characters to a word.
OS_PUTSP
        ST R0, OS_PUTSP_R0
        ST R1, OS_PUTSP_R1
        ST R2, OS_PUTSP_R2
        ST R3, OS_PUTSP_R3
        ST R4, OS_PUTSP_R4
        ST R7, OS_PUTSP_R7
        JSR OS_DO_PUTSP
        LD R0, OS_PUTSP_R0
        LD R1, OS_PUTSP_R1
        LD R2, OS_PUTSP_R2
        LD R3, OS_PUTSP_R3
        LD R4, OS_PUTSP_R4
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
OS_PUTS_R2      .BLKW 1
OS_PUTS_R7      .BLKW 1
OS_IN_R1        .BLKW 1
OS_IN_R2        .BLKW 1
OS_IN_R7        .BLKW 1
OS_PUTSP_R0     .BLKW 1
OS_PUTSP_R1     .BLKW 1
OS_PUTSP_R2     .BLKW 1
OS_PUTSP_R3     .BLKW 1
OS_PUTSP_R4     .BLKW 1
OS_PUTSP_R7     .BLKW 1
OS_HALT_R0      .BLKW 1

OS_KBSR         .FILL xFE00
OS_KBDR         .FILL xFE02
OS_DSR          .FILL xFE04
OS_DDR          .FILL xFE06
OS_MCR          .FILL xFFFE
        .END

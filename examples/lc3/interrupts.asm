; Interrupt-driven input. A handler puts each key in a ring buffer, while the
; user program takes keys out and prints them in upper case, up to a full stop.
;     stepdown run interrupts.asm --dialect 3 --device-delay 40

; The first block is in system space, so the machine starts here in supervisor mode.
        .ORIG x0800
        AND R2, R2, #0          ; no keys taken yet
        LD R0, ENABLE
        STI R0, KBSR            ; let the keyboard interrupt
        ADD R6, R6, #-2         ; RTI pops a PC and a PSR: the way into user mode
        LD R0, USER_PC
        STR R0, R6, #0
        LD R0, USER_PSR
        STR R0, R6, #1
        RTI
ENABLE   .FILL x4000
KBSR     .FILL xFE00
USER_PC  .FILL NEXT
USER_PSR .FILL x8002

; The handler can arrive between any two instructions, so it saves all that it uses.
ON_KEY  ADD R6, R6, #-2
        STR R0, R6, #0
        STR R1, R6, #1
        LDI R0, HEAD_AT
        AND R0, R0, #15
        LD R1, RING_AT
        ADD R1, R1, R0
        LDI R0, KBDR            ; reading the key clears the ready bit
        STR R0, R1, #0
        LDI R0, HEAD_AT
        ADD R0, R0, #1
        STI R0, HEAD_AT
        LDR R0, R6, #0
        LDR R1, R6, #1
        ADD R6, R6, #2
        RTI
KBDR    .FILL xFE02
HEAD_AT .FILL HEAD
RING_AT .FILL RING
        .END

        .ORIG x0180             ; the keyboard's interrupt vector
        .FILL ON_KEY
        .END

; R2 counts the keys taken out; HEAD counts those put in.
        .ORIG x3000
NEXT    LD R0, HEAD
        NOT R0, R0
        ADD R0, R0, #1
        ADD R0, R0, R2
        BRz NEXT                ; a real program would do useful work meanwhile
        AND R0, R2, #15
        LEA R1, RING
        ADD R1, R1, R0
        LDR R0, R1, #0
        ADD R2, R2, #1
        LD R1, MINUS_A
        ADD R1, R0, R1
        BRn SHOW
        LD R1, CAPITAL
        AND R0, R0, R1
SHOW    OUT
        LD R1, MINUS_STOP
        ADD R1, R0, R1
        BRnp NEXT
        LD R0, NEWLINE
        OUT
        HALT
MINUS_A    .FILL #-97
MINUS_STOP .FILL #-46
CAPITAL    .FILL xFFDF
NEWLINE    .FILL x000A
HEAD       .FILL #0
RING       .BLKW 16
        .END

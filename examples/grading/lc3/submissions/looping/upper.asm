; Print TEXT in capitals.
        .ORIG   x3000
        LEA     R0, TEXT
        JSR     UPPER
        PUTS
        HALT
TEXT    .STRINGZ "Hello, world"

; Change the string at R0 to capitals. Keeps R0 to R2.
UPPER   ST      R0, SAVE0
        ST      R1, SAVE1
        ST      R2, SAVE2
NEXT    LDR     R1, R0, #0
        BRz     DONE
        LD      R2, NEG_A
        ADD     R2, R1, R2
        BRn     SKIP
        LD      R2, NEG_Z
        ADD     R2, R1, R2
        BRp     SKIP
        ADD     R1, R1, #-16
        ADD     R1, R1, #-16
        STR     R1, R0, #0
SKIP    ADD     R1, R0, #1
        BR      NEXT
DONE    LD      R0, SAVE0
        LD      R1, SAVE1
        LD      R2, SAVE2
        RET
NEG_A   .FILL   #-97
NEG_Z   .FILL   #-122
SAVE0   .BLKW   1
SAVE1   .BLKW   1
SAVE2   .BLKW   1
        .END

; Prints the squares of 1 to 12, with routines from another module.
;     stepdown run squares.asm numbers.asm
        .EXTERNAL MULTIPLY, PRINT_NUMBER

        .ORIG x3000
        LD R6, STACK
        AND R4, R4, #0
AGAIN   ADD R4, R4, #1
        ADD R0, R4, #0
        ADD R1, R4, #0
        JSR MULTIPLY            ; the linker fills in this offset, as it is in reach
        LD R1, PRINTER
        JSRR R1                 ; this way reaches any address
        LD R0, NEWLINE
        OUT
        ADD R0, R4, #-12
        BRn AGAIN
        HALT
STACK   .FILL xFE00
NEWLINE .FILL x000A
PRINTER .FILL PRINT_NUMBER
        .END

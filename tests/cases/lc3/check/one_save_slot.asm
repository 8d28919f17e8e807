; expect: line 10: every level of the recursion saves R7 in the same word
        .ORIG x3000
        LD R0, THREE
        JSR DOWN
        HALT
DOWN    ST R7, SAVED
        ADD R0, R0, #-1
        BRz DONE
        JSR DOWN
DONE    LD R7, SAVED
        RET
THREE   .FILL #3
SAVED   .BLKW 1
        .END

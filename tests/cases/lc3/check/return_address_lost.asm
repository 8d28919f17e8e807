; expect: line 6: this call overwrites R7, which TWICE has not saved
        .ORIG x3000
        LD R0, THREE
        JSR TWICE
        HALT
TWICE   JSR SAME
        ADD R0, R0, R0
        RET
SAME    ADD R0, R0, #0
        RET
THREE   .FILL #3
        .END

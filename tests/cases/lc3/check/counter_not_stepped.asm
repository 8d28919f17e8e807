; expect: line 7: the loop tests R1, but only R0 changes
        .ORIG x3000
        AND R0, R0, #0
        LD R1, THREE
MORE    ADD R0, R0, #2
        ADD R1, R1, #0
        BRp MORE
        HALT
THREE   .FILL #3
        .END

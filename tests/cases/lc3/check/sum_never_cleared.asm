; expect: line 4: the sum starts from whatever R0 held
        .ORIG x3000
        LD R1, THREE
MORE    ADD R0, R0, R1
        ADD R1, R1, #-1
        BRp MORE
        LD R1, DIGIT
        ADD R0, R0, R1
        OUT
        HALT
THREE   .FILL #3
DIGIT   .FILL x30
        .END

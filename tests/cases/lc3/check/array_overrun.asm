; expect: line 5: the fifth store lands in TOTAL
        .ORIG x3000
        LD R1, ARRAYAT
        LD R2, FOUR
FILL    STR R2, R1, #0
        ADD R1, R1, #1
        ADD R2, R2, #-1
        BRzp FILL
        HALT
FOUR    .FILL #4
ARRAYAT .FILL ARRAY
ARRAY   .BLKW 4
TOTAL   .FILL #0
        .END

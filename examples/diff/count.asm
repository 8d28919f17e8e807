; Counts down from two. count.trace is what a faulty simulator might print for it.
        .ORIG x3000
        LD R1, COUNT
LOOP    ADD R1, R1, #-1
        BRp LOOP
        HALT
COUNT   .FILL 2
        .END

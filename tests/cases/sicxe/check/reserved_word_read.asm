. expect: line 3: TOTAL is reserved, but nothing has been stored in it
PROG    START   0
        LDA     TOTAL
        ADD     #1
        COMP    #5
        JEQ     HALT
HALT    J       HALT
TOTAL   RESW    1
        END     PROG

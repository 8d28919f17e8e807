. expect: line 8: the loop compares X, but only A changes
PROG    START   0
        CLEAR   A
        CLEAR   X
        LDT     #3
MORE    ADD     #2
        COMPR   X,T
        JLT     MORE
HALT    J       HALT
        END     PROG

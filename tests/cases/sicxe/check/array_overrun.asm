. expect: line 5: the fifth store lands in TOTAL
PROG    START   0
        CLEAR   X
        LDA     #7
FILL    STCH    BUFFER,X
        TIX     #5
        JLT     FILL
HALT    J       HALT
BUFFER  RESB    4
TOTAL   WORD    0
        END     PROG

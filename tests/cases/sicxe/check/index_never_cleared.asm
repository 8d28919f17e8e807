. expect: line 4: X is used as an index, but nothing has set it
PROG    START   0
        CLEAR   A
MORE    LDCH    TEXT,X
        WD      #1
        TIX     #2
        JLT     MORE
HALT    J       HALT
TEXT    BYTE    C'HI'
        END     PROG

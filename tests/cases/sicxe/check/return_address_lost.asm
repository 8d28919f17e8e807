. expect: line 6: this call overwrites L, which TWICE has not saved
PROG    START   0
        LDA     #3
        JSUB    TWICE
HALT    J       HALT
TWICE   JSUB    SAME
        MUL     #2
        RSUB
SAME    RSUB
        END     PROG

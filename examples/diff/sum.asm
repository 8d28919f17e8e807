. Adds up a table. The files beside this one are what a faulty assembler might make of it.
SUM     START   0
FIRST   LDX     #0
        LDA     #0
LOOP    ADD     TABLE,X
        LDS     #3
        ADDR    S,X
        LDT     #6
        COMPR   X,T
        JLT     LOOP
        STA     TOTAL
        RSUB
TOTAL   RESW    1
TABLE   WORD    7
        WORD    5
        END     FIRST

. Store the largest of the LENGTH words of TABLE in RESULT.
LARGE   START   0
FIRST   JSUB    MAX
        STA     RESULT
HALT    J       HALT
.
. A = the largest. There is at least one.
MAX     LDA     LENGTH
        MUL     #3
        RMO     A,T
        LDS     #3
        CLEAR   X
        LDA     TABLE
NEXT    COMP    TABLE,X
        JGT     SKIP
        LDA     TABLE,X
SKIP    ADDR    S,X
        COMPR   X,T
        JLT     NEXT
        RSUB
LENGTH  WORD    1
RESULT  RESW    1
TABLE   RESW    100
        END     FIRST

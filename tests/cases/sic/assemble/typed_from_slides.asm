. records derived from docs/sic.md (no peer reads this form)
5    MOVE    START   2A00       COPY A STRING
10   FIRST   LDX     ZERO       CLEAR INDEX
15   AGAIN   LDCH    SRC, X     GET ONE CHARACTER
20           STCH    DST, X     STORE IT
25           TIX     FIVE       ADD 1, THEN COMPARE
30           JLT     AGAIN
35           RSUB               RETURN TO CALLER
40   .
45   .       DATA
50   SRC     BYTE    C’A. B,’   IT'S FIVE BYTES
55   DEV     BYTE    X‘05’
60   DST     RESB    5
65   ZERO    WORD    0
70   FIVE    WORD    5
75           END     FIRST

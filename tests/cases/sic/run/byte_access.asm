. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md
BYTES    START   1000
FIRST    LDA     ABC
         LDCH    ZED             ONLY THE LOW BYTE OF A CHANGES
         STA     BUF
         LDA     ABC
         AND     MASK
         OR      LOWER
         STA     BUF2
         LDCH    NL
         STCH    BUF3
         LDX     ZERO
LOOP     LDCH    BUF,X
         WD      OUT
         TIX     SEVEN
         JLT     LOOP
HALT     J       HALT
ABC      BYTE    C'ABC'
ZED      BYTE    C'Z'
NL       BYTE    X'0A'
OUT      BYTE    X'01'
MASK     BYTE    X'FFFFFD'
LOWER    BYTE    X'200020'
ZERO     WORD    0
SEVEN    WORD    7
BUF      RESW    1
BUF2     RESW    1
BUF3     RESB    1
         END     FIRST

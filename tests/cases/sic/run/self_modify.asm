. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md
PATCH    START   4000
. plain SIC has no pointers, so programs add to an instruction's address field
FIRST    LDA     GET
         STA     SAVED
GET      LDA     TABLE
         JSUB    NUM
         LDA     GET
         ADD     THREE
         STA     GET
         SUB     SAVED
         COMP    NINE
         JLT     GET
HALT     J       HALT
TABLE    WORD    11
         WORD    222
         WORD    3333
THREE    WORD    3
NINE     WORD    9
SAVED    RESW    1
. print A (not negative) in decimal, then a newline
NUM      STL     NUMRET
         STA     NUMVAL
         LDX     ZERO
NUM1     LDA     NUMVAL
         DIV     TEN
         STA     NUMQ
         MUL     TEN
         STA     NUMT
         LDA     NUMVAL
         SUB     NUMT
         ADD     CHAR0
         STCH    DIGITS,X
         TIX     ZERO
         LDA     NUMQ
         STA     NUMVAL
         COMP    ZERO
         JGT     NUM1
         STX     NUMT
NUM2     LDA     NUMT
         SUB     ONE
         STA     NUMT
         LDX     NUMT
         LDCH    DIGITS,X
         JSUB    PUT
         LDA     NUMT
         COMP    ZERO
         JGT     NUM2
         LDA     TEN
         JSUB    PUT
         LDL     NUMRET
         RSUB
PUT      TD      OUT
         JEQ     PUT
         WD      OUT
         RSUB
ZERO     WORD    0
ONE      WORD    1
TEN      WORD    10
CHAR0    WORD    48
OUT      BYTE    X'01'
NUMRET   RESW    1
NUMVAL   RESW    1
NUMQ     RESW    1
NUMT     RESW    1
DIGITS   RESB    8
         END     FIRST

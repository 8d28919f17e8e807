. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md, entered by JSUB
SUM      START   1000
TABLE    WORD    500
         WORD    -20
         WORD    8000000
         WORD    -7000000
         WORD    3
FIRST    STL     RETADR          ENTRY IS NOT THE FIRST ADDRESS
LOOP     LDX     INDEX
         LDA     TOTAL
         ADD     TABLE,X
         STA     TOTAL
         LDA     INDEX
         ADD     THREE
         STA     INDEX
         COMP    SIZE
         JLT     LOOP
         LDA     TOTAL
         JSUB    NUM
         LDL     RETADR
         RSUB
INDEX    WORD    0
TOTAL    WORD    0
THREE    WORD    3
SIZE     WORD    15
RETADR   RESW    1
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

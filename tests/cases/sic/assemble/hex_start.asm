. records derived from docs/sic.md: START is hex, 15-bit addresses, no M records
SUMS     START   1000
FIRST    LDX     ZERO
         LDA     ZERO
LOOP     ADD     TABLE,X
         STA     TOTAL
         STX     SAVE
         LDA     SAVE
         ADD     THREE
         STA     SAVE
         LDX     SAVE
         COMP    LIMIT
         LDA     TOTAL
         JLT     LOOP
         RSUB
ZERO     WORD    0
THREE    WORD    3
TOTAL    RESW    1
SAVE     RESW    1
TABLE    RESW    100
LIMIT    WORD    300
MINUS    WORD    -2
TAG      BYTE    C'OK'
DEV      BYTE    X'F1'
         END     FIRST

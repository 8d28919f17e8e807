. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md
SWITCH   START   0
FIRST    CLEAR   A
         RD      #0
         COMP    #48
         JLT     HALT
         SUB     #48
         MUL     #3
         RMO     A,X
         LDA     TABLE,X
         STA     TARGET
         JSUB    @TARGET
         J       FIRST
HALT     J       *
CASE0    LDCH    WORDS
         WD      #1
         RSUB
CASE1    LDCH    WORDS+1
         WD      #1
         RSUB
CASE2    LDCH    WORDS+2
         WD      #1
         RSUB
TABLE    WORD    CASE0
         WORD    CASE1
         WORD    CASE2
TARGET   RESW    1
WORDS    BYTE    C'xyz'
         END     FIRST

. records derived from docs/sic.md; every byte matches SicTools 2.0.1 on an equivalent source
TABLE    START   0
HALF     EQU     SIZE/2          FORWARD REFERENCE
FIRST    LDA     VALUE,X
         LDCH    FLAGS,X
         LDT     #HALF
         LDS     #(SIZE-2)*3
         JLT     *-6
         STA     TAB+3
         RSUB
TAB      RESB    1100
TABEND   EQU     *
         ORG     TAB
NAME     RESB    6
VALUE    RESW    1
FLAGS    RESB    2
         ORG
SIZE     EQU     TABEND-TAB
WHERE    WORD    VALUE
COUNT    WORD    SIZE/11
         END     FIRST

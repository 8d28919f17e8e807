. records derived from docs/sic.md, in the style of textbook figures 2.17 and 3.9
MAIN     START   0
         EXTDEF  LIST,LAST
         EXTREF  SCAN,TOTAL
FIRST    +JSUB   SCAN
         +LDA    TOTAL+3
         +STA    LIST
         RSUB
LIST     RESW    10
LAST     EQU     *
SCAN     CSECT
         EXTDEF  TOTAL
         EXTREF  LIST,LAST
         LDT     SPAN
         +LDCH   LIST,X
         COMP    =C'END'
         RSUB
SPAN     WORD    LAST-LIST
MIXED    WORD    LIST-(TOTAL-6)
TOTAL    RESW    2
         END     FIRST

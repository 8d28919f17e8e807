. records derived from docs/sic.md; every byte matches SicTools 2.0.1
PARTS    START   0
FIRST    LDA     COUNT
         USE     DATA
COUNT    WORD    7
         USE     BULK
AREA     RESB    5000
AREND    EQU     *
SIZE     EQU     AREND-AREA
         USE
         +LDT    #SIZE
         STCH    AREA,X
         +STA    AREND
         USE     DATA
FLAG     BYTE    X'01'
         USE
         LDCH    FLAG
         RSUB
         END     FIRST

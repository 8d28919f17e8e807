. Print A as six hexadecimal digits. See proga.asm.
PROGB   START   0
        EXTDEF  LISTB,ENDB
        EXTREF  LISTA,ENDA,LISTC,PROGC
        RMO     L,T
        RMO     A,S
        CLEAR   X
NEXT    SHIFTL  S,4
        RMO     S,A
       +JSUB    PROGC
        TIX     #6
        JLT     NEXT
        LDA     #10
        WD      #1
        RMO     T,L
        RSUB
        RESB    96-(*-PROGB)
LISTB   RESB    16
ENDB    EQU     *
REF4    WORD    ENDA-LISTA+LISTC
        RESW    4
        END

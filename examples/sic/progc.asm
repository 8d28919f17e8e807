. Print the last hexadecimal digit of A. See proga.asm.
PROGC   START   0
        EXTDEF  LISTC,ENDC
        EXTREF  LISTA,ENDA
        AND     #15
        COMP    #10
        JLT     DIGIT
        ADD     #7
DIGIT   ADD     #48
        WD      #1
        RSUB
        RESB    48-(*-PROGC)
LISTC   RESB    18
ENDC    EQU     *
REF4    WORD    ENDA-LISTA+LISTC
        RESW    4
        END

. The record copier as three control sections, which the loader places and links.
. stepdown run copy_sections.asm --device F1=records.dat --device 05=- --load-address 0x4000
COPIER  START   0
        EXTDEF  COUNT,AREA,AREND
        EXTREF  GETREC,PUTREC
MAIN    STL     WAYOUT
AGAIN  +JSUB    GETREC          AN EXTERNAL NAME NEEDS FORMAT 4
        LDA     COUNT
        COMP    #0
        JEQ     FINISH
       +JSUB    PUTREC
        J       AGAIN
FINISH  LDA     =C'EOF'
        STA     AREA
        LDA     #3
        STA     COUNT
       +JSUB    PUTREC
        J       @WAYOUT
        LTORG
WAYOUT  RESW    1
COUNT   RESW    1
AREA    RESB    4096
AREND   EQU     *
.
GETREC  CSECT
        EXTREF  COUNT,AREA,AREND
        CLEAR   X
        CLEAR   A
        LDT     ROOM
GETONE  TD      =X'F1'
        JEQ     GETONE
        RD      =X'F1'
        COMP    #0
        JEQ     GOTALL
       +STCH    AREA,X
        TIXR    T
        JLT     GETONE
GOTALL +STX     COUNT
        RSUB
ROOM    WORD    AREND-AREA      THE LOADER WORKS THIS OUT
.
PUTREC  CSECT
        EXTREF  COUNT,AREA
        CLEAR   X
       +LDT     COUNT
PUTONE  TD      =X'05'
        JEQ     PUTONE
       +LDCH    AREA,X
        WD      =X'05'
        TIXR    T
        JLT     PUTONE
        RSUB
        END     MAIN

. The record copier with program blocks. The buffer goes to the end of the program,
. so everything else is within reach of format 3 and no base register is needed.
. stepdown run copy_blocks.asm --device F1=records.dat --device 05=-
COPIER  START   0
MAIN    STL     WAYOUT
AGAIN   JSUB    GETREC
        LDA     COUNT
        COMP    #0
        JEQ     FINISH
        JSUB    PUTREC
        J       AGAIN
FINISH  LDA     =C'EOF'
        STA     AREA
        LDA     #3
        STA     COUNT
        JSUB    PUTREC
        J       @WAYOUT
        USE     SMALL
WAYOUT  RESW    1
COUNT   RESW    1
        USE     LARGE
AREA    RESB    4096
ROOM    EQU     *-AREA
.
        USE
GETREC  CLEAR   X
        CLEAR   A
       +LDT     #ROOM
GETONE  TD      SOURCE
        JEQ     GETONE
        RD      SOURCE
        COMP    #0
        JEQ     GOTALL
        STCH    AREA,X
        TIXR    T
        JLT     GETONE
GOTALL  STX     COUNT
        RSUB
        USE     SMALL
SOURCE  BYTE    X'F1'
.
        USE
PUTREC  CLEAR   X
        LDT     COUNT
PUTONE  TD      =X'05'
        JEQ     PUTONE
        LDCH    AREA,X
        WD      =X'05'
        TIXR    T
        JLT     PUTONE
        RSUB
        USE     SMALL
        LTORG
        END     MAIN

. The record copier for SIC/XE: immediate operands, literals, register instructions,
. and a base register to reach back over the 4096-byte buffer.
. stepdown run copy_xe.asm --device F1=records.dat --device 05=-
COPIER  START   0
MAIN    STL     WAYOUT
        LDB     #COUNT
        BASE    COUNT           A PROMISE ABOUT WHAT B HOLDS
AGAIN  +JSUB    GETREC          TOO FAR FOR FORMAT 3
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
        LTORG                   KEEP THE LITERAL ON THIS SIDE OF THE BUFFER
WAYOUT  RESW    1
COUNT   RESW    1
AREA    RESB    4096
ROOM    EQU     *-AREA
.
GETREC  CLEAR   X
        CLEAR   A
       +LDT     #ROOM
GETONE  TD      =X'F1'
        JEQ     GETONE
        RD      =X'F1'
        COMP    #0
        JEQ     GOTALL
        STCH    AREA,X
        TIXR    T
        JLT     GETONE
GOTALL  STX     COUNT
        RSUB
.
PUTREC  CLEAR   X
        LDT     COUNT
PUTONE  TD      =X'05'
        JEQ     PUTONE
        LDCH    AREA,X
        WD      =X'05'
        TIXR    T
        JLT     PUTONE
        RSUB
        END     MAIN

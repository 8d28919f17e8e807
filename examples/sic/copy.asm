. Copy records from device F1 to device 05, in plain SIC. A zero byte ends a record,
. and an empty record ends the file. The copy ends with EOF.
. stepdown run copy.asm --device F1=records.dat --device 05=-
COPIER  START   1000
MAIN    STL     WAYOUT          JSUB IS ABOUT TO OVERWRITE L
AGAIN   JSUB    GETREC
        LDA     COUNT
        COMP    ZERO
        JEQ     FINISH          AN EMPTY RECORD
        JSUB    PUTREC
        J       AGAIN
FINISH  LDA     MARK            THREE CHARACTERS FIT IN A WORD
        STA     AREA
        LDA     THREE
        STA     COUNT
        JSUB    PUTREC
        LDL     WAYOUT
        RSUB                    BACK TO THE SYSTEM
.
. Read one record into AREA, and its length into COUNT.
GETREC  LDX     ZERO
        LDA     ZERO            RD CHANGES ONLY THE LAST BYTE OF A
GETONE  TD      SOURCE
        JEQ     GETONE
        RD      SOURCE
        COMP    ZERO
        JEQ     GOTALL
        STCH    AREA,X
        TIX     ROOM
        JLT     GETONE
GOTALL  STX     COUNT
        RSUB
.
. Write COUNT bytes from AREA.
PUTREC  LDX     ZERO
PUTONE  TD      SINK
        JEQ     PUTONE
        LDCH    AREA,X
        WD      SINK
        TIX     COUNT
        JLT     PUTONE
        RSUB
.
SOURCE  BYTE    X'F1'
SINK    BYTE    X'05'
MARK    BYTE    C'EOF'
ZERO    WORD    0
THREE   WORD    3
ROOM    WORD    4096
WAYOUT  RESW    1
COUNT   RESW    1
AREA    RESB    4096
        END     MAIN

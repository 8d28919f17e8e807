. Copy device F1 to device 05 up to a zero byte, and leave the number of bytes in COUNT.
COPY    START   1000
FIRST   LDX     ZERO
NEXT    LDA     ZERO
        TD      INPUT
        JEQ     NEXT
        RD      INPUT
        COMP    ZERO
        JEQ     DONE
WAIT    TD      OUTPUT
        JEQ     WAIT
        WD      OUTPUT
        TIX     ZERO
        J       NEXT
DONE    STX     COUNT
        J       DONE
INPUT   BYTE    X'F1'
OUTPUT  BYTE    X'05'
ZERO    WORD    0
COUNT   RESW    1
        END     FIRST

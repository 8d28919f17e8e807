. A tiny supervisor. The user program may not touch devices, so it prints through SVC 1.
. It then loops for ever, until the interval timer takes the processor away from it.
KERNEL  START   0
        ORG     256             THE WORK AREA FOR SVC, AT 100
        BYTE    X'800000'       THE HANDLER'S SW: SUPERVISOR MODE, NO INTERRUPTS
        WORD    ONSVC
CALLER  RESB    30              THE USER'S SW, PC AND REGISTERS
        ORG     352             THE TIMER'S, AT 160
        BYTE    X'800000'
        WORD    ONTIME
        ORG     512
FIRST   STI     #5
        LPS     USER
.
ONSVC   WD      #1              A IS STILL THE USER'S
        LPS     CALLER
.
ONTIME  CLEAR   X
NEXT    LDCH    NOTICE,X
        WD      #1
        TIX     #12
        JLT     NEXT
        J       *
NOTICE  BYTE    X'0A',C'time is up',X'0A'
.
USER    BYTE    X'00A000'       USER MODE; SVC AND TIMER INTERRUPTS ALLOWED
        WORD    TASK
        RESB    24
TASK    LDA     #C'h'
        SVC     1
        LDA     #C'i'
        SVC     1
SPIN    ADD     #1
        J       SPIN
        END     FIRST

. Print a greeting on device 01, which is standard output.
. dialect: book
HELLO   START   1000
FIRST   LDX     ZERO
LOOP    TD      OUTPUT          WAIT UNTIL THE DEVICE IS READY
        JEQ     LOOP
        LDCH    TEXT,X
        WD      OUTPUT
        TIX     LENGTH          ADD 1 TO X, THEN COMPARE
        JLT     LOOP
        RSUB                    RETURN TO THE SYSTEM
TEXT    BYTE    C'Hello, world!'
        BYTE    X'0A'
OUTPUT  BYTE    X'01'
ZERO    WORD    0
LENGTH  WORD    14
        END     FIRST

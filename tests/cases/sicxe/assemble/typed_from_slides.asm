. records derived from docs/sic.md; every byte matches SicTools 2.0.1 on an equivalent source
5     SHOW    START    0           PRINT A BUFFER
10    FIRST   STL      RETADR      SAVE RETURN ADDRESS
12            LDB     #COUNT       SET UP BASE
13            BASE     COUNT
15           +LDT     #4096
20            CLEAR    X           CLEAR INDEX
25    LOOP    TD      =X’05’       TEST DEVICE
30            JEQ      LOOP        WAIT, IF BUSY
35            LDCH     BUFFER, X
40            COMPR    A, S        END OF TEXT?
45            J       @RETADR
50            LTORG
55    RETADR  RESW     1
60    COUNT   RESW     1
65    BUFFER  RESB     4096        4096-BYTE AREA
70    LATE    STX      COUNT
75            RSUB                 GO BACK
80            END      FIRST

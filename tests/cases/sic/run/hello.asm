. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md, entered by JSUB
HELLO    START   1000
FIRST    LDX     ZERO
LOOP     TD      OUT             WAIT FOR THE DEVICE
         JEQ     LOOP
         LDCH    TEXT,X
         WD      OUT
         TIX     LEN
         JLT     LOOP
         RSUB                    BACK TO THE OPERATING SYSTEM
TEXT     BYTE    C'Hello, SIC. Bye.'
         BYTE    X'0A'
LEN      WORD    17
ZERO     WORD    0
OUT      BYTE    X'01'
         END     FIRST

. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md
UPPER    START   2000
NEXT     LDA     ZERO
WAIT     TD      IN
         RD      IN              GIVES 0 AT END OF INPUT
         COMP    ZERO
         JEQ     HALT
         COMP    LOWA
         JLT     WRITE
         COMP    LOWZ
         JGT     WRITE
         SUB     CASE
WRITE    WD      OUT
         J       NEXT
HALT     J       HALT
ZERO     WORD    0
LOWA     WORD    97
LOWZ     WORD    122
CASE     WORD    32
IN       BYTE    X'00'
OUT      BYTE    X'01'
         END     NEXT

. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md, entered by JSUB
REV      START   0               REVERSE ONE LINE
FIRST    STL     RETADR
         CLEAR   X
         CLEAR   A
READ     TD      =X'00'
         JEQ     READ
         RD      =X'00'
         COMP    #10
         JEQ     BACK
         STCH    LINE,X
         TIX     #80
         JLT     READ
BACK     LDS     #1
         CLEAR   T
WRITE    SUBR    S,X
         LDCH    LINE,X
         TD      =X'01'
         JEQ     *-3
         WD      =X'01'
         COMPR   X,T
         JGT     WRITE
         J       @RETADR         RETURN WITHOUT RSUB
         LTORG
RETADR   RESW    1
LINE     RESB    80
         END     FIRST

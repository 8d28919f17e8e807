. records derived from docs/sic.md; every byte matches SicTools 2.0.1
ALL      START   0
         ADD     DATA
         ADDF    DATA
         AND     DATA
         COMP    DATA
         COMPF   DATA
         DIV     DATA
         DIVF    DATA
         J       DATA
         JEQ     DATA
         JGT     DATA
         JLT     DATA
         JSUB    DATA
         LDA     DATA
         LDB     DATA
         LDCH    DATA
         LDF     DATA
         LDL     DATA
         LDS     DATA
         LDT     DATA
         LDX     DATA
         LPS     DATA
         MUL     DATA
         MULF    DATA
         OR      DATA
         RD      DATA
         RSUB
         SSK     DATA
         STA     DATA
         STB     DATA
         STCH    DATA
         STF     DATA
         STI     DATA
         STL     DATA
         STS     DATA
         STSW    DATA
         STT     DATA
         STX     DATA
         SUB     DATA
         SUBF    DATA
         TD      DATA
         TIX     DATA
         WD      DATA
         FIX
         FLOAT
         HIO
         NORM
         SIO
         TIO
         ADDR    A,X
         SUBR    L,B
         MULR    S,T
         DIVR    T,A
         COMPR   A,S
         RMO     F,A
         SHIFTL  T,1
         SHIFTR  S,16
         SVC     13
         CLEAR   B
         TIXR    T
DATA     WORD    0
         END     0

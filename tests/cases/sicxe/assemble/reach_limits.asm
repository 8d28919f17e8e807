. records derived from docs/sic.md; every byte matches SicTools 2.0.1
REACH    START   0
FIRST    LDA     EDGE            PC + 2047
         BASE    PAST
         RESB    2042
         J       FIRST           PC - 2048
         RESB    2
EDGE     BYTE    X'00'
PAST     LDA     #4095
         LDA     TOP,X           BASE + 4095
         LDA     @TOP
         LDA     #TOP
         +LDA    #4096
         +JSUB   FIRST
         LDA     PAST            PC-RELATIVE WINS OVER BASE
         RESB    4072
TOP      BYTE    X'FF'
         END     FIRST

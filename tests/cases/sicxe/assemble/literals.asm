. records derived from docs/sic.md; every byte matches SicTools 2.0.1 on an equivalent source
LITS     START   0
FIRST    LDA     =C'YES'
         TD      =X'05'
         WD      =X'05'
         COMP    =X'594553'      SAME BYTES AS THE FIRST
         J       OVER
         LTORG
OVER     LDCH    =C'N'
         WD      =X'05'          A NEW POOL
         +LDT    =C'YES'
         RSUB
         END     FIRST

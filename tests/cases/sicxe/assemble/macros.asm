. records derived from docs/sic.md; every byte matches SicTools 2.0.1 on an equivalent source
GEN      START   0
SUMOF    MACRO   &ID,&ITEMS,&OP=ADD
         CLEAR   A
&I       SET     1
         WHILE   (&I LE %NITEMS(&ITEMS))
         &OP     V&ITEMS[&I]
&I       SET     &I+1
         ENDW
         IF      (&ID NE '')
         STA     R&ID->1
         ELSE
$WAIT    TD      =X'05'
         JEQ     $WAIT
         WD      =X'05'
         ENDIF
         MEND
FIRST    SUMOF   A,(1,2,3)
AGAIN    SUMOF   ,(3,1),OP=OR
         SUMOF   ,(2)
         J       AGAIN
V1       WORD    1
V2       WORD    2
V3       WORD    4
RA1      RESW    1
         END     FIRST

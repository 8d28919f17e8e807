. output recorded from SicTools 2.0.1 running object code derived from docs/sic.md, entered by JSUB
STARS    START   0
REPEAT   MACRO   &CHAR,&TIMES=1
         CLEAR   X
$AGAIN   LDCH    =C'&CHAR'
         WD      =X'01'
         TIX     #&TIMES
         JLT     $AGAIN
         MEND
FIRST    REPEAT  A,TIMES=3
         REPEAT  B
         REPEAT  TIMES=2,CHAR=C
         RSUB
         END     FIRST

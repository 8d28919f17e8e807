. Macros: keyword parameters, unique labels, conditions, loops over a list, and one calling another.
RULER   START   0
PUT     MACRO   &BYTE,&TIMES=1,&DEVICE=01
        LDCH    =&BYTE
        IF      (&TIMES EQ 1)
        WD      =X'&DEVICE'
        ELSE
        CLEAR   X
$AGAIN  WD      =X'&DEVICE'
        TIX     #&TIMES
        JLT     $AGAIN
        ENDIF
        MEND
.
BARS    MACRO   &LENGTHS
&I      SET     1
        WHILE   (&I LE %NITEMS(&LENGTHS))
        PUT     C'#',TIMES=&LENGTHS[&I]
        PUT     X'0A'
&I      SET     &I+1
        ENDW
        MEND
.
FIRST   BARS    (3,1,4,1,5)
        RSUB
        END     FIRST

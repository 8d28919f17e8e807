. Doubles A.
DOUBLE  START   0
        EXTDEF  TWICE
TWICE   +MUL    TWO
        RSUB
TWO     WORD    2
        END

. expect: line 5: the program runs on into its data
PROG    START   0
        LDA     FIVE
        STA     COPY
FIVE    WORD    5
COPY    RESW    1
        END     PROG

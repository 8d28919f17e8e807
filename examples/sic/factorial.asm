. A recursive factorial on the software stack, whose pointer is B. It reads one digit.
FACTOR  START   0
FIRST  +LDB     #TOP
        CLEAR   A
        RD      #0
        SUB     #48
        STA     (B)+0           THE ARGUMENT
        JSUB    FACT
        STA     (B)+0
        JSUB    PRINT
        LDA     #10
        WD      #1
DONE    J       *
.
. A = the factorial of the argument. Frame: +0 argument of the next call, +3 L; +6 is our own.
FACT    LDT     #6
        SUBR    T,B
        STL     (B)+3
        LDA     (B)+6
        COMP    #1
        JGT     DEEPER
        LDA     #1
        J       LEAVE
DEEPER  SUB     #1
        STA     (B)+0
        JSUB    FACT
        MUL     (B)+6
LEAVE   LDL     (B)+3
        LDT     #6
        ADDR    T,B
        RSUB
.
. Print the argument in decimal: all but the last digit, then the last. Its frame is the same.
PRINT   LDT     #6
        SUBR    T,B
        STL     (B)+3
        LDA     (B)+6
        DIV     #10
        COMP    #0
        JEQ     DIGIT
        STA     (B)+0
        JSUB    PRINT
DIGIT   LDA     (B)+6
        DIV     #10
        MUL     =-10
        ADD     (B)+6
        ADD     #48
        WD      #1
        J       LEAVE
        LTORG
        RESW    100
TOP     RESW    1
        END     FIRST

. dialect: book
. A jmp_buf holds B and L. Compiled code keeps nothing else in registers across a call.
        EXTDEF  setjmp,longjmp

setjmp: LDX     (B)+0
        STB     0,X
        STL     3,X
        CLEAR   A
        RSUB

longjmp: LDX    (B)+0
        LDA     (B)+3
        LDB     0,X
        LDL     3,X
        COMP    #0
        JEQ     one
        RSUB
one:    LDA     #1                      . a value of 0 becomes 1
        RSUB
        END

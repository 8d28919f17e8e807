; A jmp_buf holds R5, R6 and R7. Compiled code keeps nothing else in registers across a call.
        .GLOBAL setjmp, longjmp
        .SECTION text

setjmp: LDR     R1, R6, #0
        STR     R5, R1, #0
        STR     R6, R1, #1
        STR     R7, R1, #2
        AND     R0, R0, #0
        BR      return

longjmp:
        LDR     R1, R6, #0
        LDR     R0, R6, #1
        BRnp    restore
        ADD     R0, R0, #1              ; a value of 0 becomes 1
restore:
        LDR     R5, R1, #0
        LDR     R6, R1, #1
        LDR     R7, R1, #2
return: ADD     R6, R6, #-1
        STR     R0, R6, #0
        RET

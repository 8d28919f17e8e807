; A small operating system for the LC-3: start-up, exceptions and interrupts.
; Link it with the service routines of one edition, traps2.asm or traps3.asm.
;
; A program's own blocks may replace any vector. To replace the whole system,
; give `run --boot` a file with a block at x0200, such as your copy of this one.

        .ORIG x0100             ; the exception and interrupt vectors
        .FILL OS_PRIVILEGE      ; x00  RTI in user mode
        .FILL OS_ILLEGAL        ; x01  illegal opcode
        .FILL OS_ACCESS         ; x02  access violation
        .BLKW 253, OS_IGNORE    ; x80 is the keyboard
        .END

; The machine starts here, in supervisor mode. The only way down to user mode
; is RTI, so make the frame that an interrupt of the user's program would have left.
        .ORIG x0200
OS_START
        LD R6, OS_STACK
        ADD R6, R6, #-2
        LD R0, OS_USER_PC
        STR R0, R6, #0
        LD R0, OS_USER_PSR
        STR R0, R6, #1
        AND R0, R0, #0
        RTI
OS_STACK        .FILL x3000
OS_USER_PC      .FILL x3000     ; the loader puts the program's start here
OS_USER_PSR     .FILL x8002     ; user mode, priority 0, Z

; An interrupt that nobody asked for.
OS_IGNORE
        RTI

; What a program cannot go on from: say so, and halt with a failing status.
OS_PRIVILEGE
        LEA R0, OS_PRIVILEGE_TEXT
        BR OS_FAIL
OS_ILLEGAL
        LEA R0, OS_ILLEGAL_TEXT
        BR OS_FAIL
OS_ACCESS
        LEA R0, OS_ACCESS_TEXT
        BR OS_FAIL
OS_BAD_TRAP
        LEA R0, OS_BAD_TRAP_TEXT
OS_FAIL PUTS
        AND R0, R0, #0
        ADD R0, R0, #1
        ST R0, __exit_status
        HALT

__exit_status           .FILL #0
OS_PRIVILEGE_TEXT       .STRINGZ "\n\n--- Privilege violation ---\n\n"
OS_ILLEGAL_TEXT         .STRINGZ "\n\n--- Illegal opcode ---\n\n"
OS_ACCESS_TEXT          .STRINGZ "\n\n--- Access violation ---\n\n"
OS_BAD_TRAP_TEXT        .STRINGZ "\n\n--- Undefined trap executed ---\n\n"
        .END

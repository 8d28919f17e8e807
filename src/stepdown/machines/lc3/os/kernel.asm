; A small operating system for the LC-3: start-up, exceptions, interrupts, and what
; the services do in both editions. Link it with traps2.asm or traps3.asm, whose
; routines are entered and left in one edition's way.
;
; A program's own blocks may replace any vector. To replace the whole system,
; give `run --boot` a file with a block at x0200, such as your copy of this one.

        .EXTERNAL OS_GETC, OS_OUT, OS_PUTS, OS_IN, OS_PUTSP, OS_HALT

        .ORIG x0000             ; the trap vectors
        .BLKW 32, OS_BAD_TRAP
        .FILL OS_GETC           ; x20
        .FILL OS_OUT            ; x21
        .FILL OS_PUTS           ; x22
        .FILL OS_IN             ; x23
        .FILL OS_PUTSP          ; x24
        .FILL OS_HALT           ; x25
        .BLKW 218, OS_BAD_TRAP
        .END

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

; The work of PUTS, IN and PUTSP. Each is called with JSR and saves nothing. It
; moves its return address to R2, since a second-edition trap overwrites R7.

; Print the string at R0, one character to a word. Changes R0 to R2.
OS_DO_PUTS
        ADD R2, R7, #0
        ADD R1, R0, #0
OS_PUTS_NEXT
        LDR R0, R1, #0
        BRz OS_DONE
        OUT
        ADD R1, R1, #1
        BR OS_PUTS_NEXT
OS_DONE JMP R2

; Prompt for a key, show it, and leave it in R0. Changes R1 and R2.
OS_DO_IN
        ADD R2, R7, #0
        LEA R0, OS_PROMPT
        PUTS
        GETC
        OUT
        ADD R1, R0, #0
        LD R0, OS_NEWLINE
        OUT
        ADD R0, R1, #0
        JMP R2

; Print the string at R0, two characters to a word, low byte first. Changes R0 to R4.
OS_DO_PUTSP
        ADD R2, R7, #0
        ADD R1, R0, #0
OS_PUTSP_NEXT
        LDR R4, R1, #0
        LD R0, OS_LOW_BYTE
        AND R0, R0, R4
        BRz OS_DONE
        OUT
        AND R0, R0, #0          ; there is no right shift, so move the top
        ADD R3, R0, #8          ; eight bits of R4 into R0 one at a time
OS_PUTSP_BIT
        ADD R0, R0, R0
        ADD R4, R4, #0
        BRzp OS_PUTSP_SHIFT
        ADD R0, R0, #1
OS_PUTSP_SHIFT
        ADD R4, R4, R4
        ADD R3, R3, #-1
        BRp OS_PUTSP_BIT
        ADD R0, R0, #0
        BRz OS_DONE
        OUT
        ADD R1, R1, #1
        BR OS_PUTSP_NEXT

OS_LOW_BYTE     .FILL x00FF
OS_NEWLINE      .FILL x000A
OS_PROMPT       .STRINGZ "\nInput a character> "
        .END

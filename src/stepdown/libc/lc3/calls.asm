; The traps, which C cannot write. The second edition's traps overwrite R7.
        .GLOBAL __put_console, __get_console, __key_or_end, _Exit, __exit_status, __service

; void __put_console(int c)
        .SECTION text.put
__put_console:
        ADD     R1, R7, #0
        LDR     R0, R6, #0
        OUT
        ADD     R7, R1, #0
        ADD     R6, R6, #-1
        RET

; int __get_console(void). At this label our GETC reads typed lines, and gives -1 at the end of input.
        .SECTION text.get
__get_console:
        ADD     R1, R7, #0
__key_or_end:
        GETC
        ADD     R7, R1, #0
        ADD     R6, R6, #-1
        STR     R0, R6, #0
        RET

; void _Exit(int status). Our HALT reports the word at this label.
        .SECTION text.exit
_Exit:  LDR     R0, R6, #0
        ST      R0, __exit_status
stop:   HALT
        BR      stop
__exit_status:
        .FILL   #0

; int __service(int number, ...)
        .SECTION text.service
__service:
        ADD     R1, R7, #0
        TRAP    xF7
        ADD     R7, R1, #0
        ADD     R6, R6, #-1
        STR     R0, R6, #0
        RET

; Where a C program starts.
        .GLOBAL   __start
        .EXTERNAL main, exit, __globals, __stack

        .SECTION text
__start:
        LD      R4, globals
        LD      R6, stack
        ADD     R5, R6, #0
        ADD     R6, R6, #-2
        LEA     R0, argv
        STR     R0, R6, #1
        LD      R0, argc
        STR     R0, R6, #0
        LD      R3, to_main
        JSRR    R3
        LD      R3, to_exit             ; the result of main is where the argument of exit goes
        JSRR    R3

globals: .FILL  __globals
stack:  .FILL   __stack
to_main: .FILL  main
to_exit: .FILL  exit
argc:   .FILL   #1
argv:   .FILL   name, #0
name:   .STRINGZ ""

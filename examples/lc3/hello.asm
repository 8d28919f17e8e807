; The smallest useful LC-3 program.
        .ORIG x3000
        LEA R0, GREETING
        PUTS
        HALT
GREETING .STRINGZ "Hello, world!\n"
        .END

; expect: line 5: the program runs on into its string
        .ORIG x3000
        LEA R0, TEXT
        PUTS
TEXT    .STRINGZ "hi"
        .END

. dialect: book
. Where a C program starts. The linker puts this first, so that nothing has the address NULL and
. nothing lies over the interrupt work areas.
        EXTDEF  __start
        EXTREF  main,exit,__stack

        RESB    512

__start: +LDB   #__stack-6
        LDA     #1
        STA     (B)+0
        LDA     #argv
        STA     (B)+3
        +JSUB   main
        STA     (B)+0
        +JSUB   exit

argv:   WORD    name,0
name:   BYTE    0
        END

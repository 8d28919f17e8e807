. dialect: book
. The linker puts this last. The heap starts after it, and grows towards the stack.
        EXTDEF  __stack,__stack_limit,__heap

__stack EQU     0xE0000                 . shared libraries go above it
__stack_limit:
        WORD    __heap+256              . the heap's end, and what a function may use without checking
__heap: RESB    1
        END

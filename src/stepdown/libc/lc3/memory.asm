; How far the heap has grown, and how far the stack may. The linker works out where they start.
        .GLOBAL   __heap_end, __stack_limit
        .EXTERNAL __heap, __first_limit

        .SECTION data
__heap_end:     .FILL __heap
__stack_limit:  .FILL __first_limit     ; inverted, so that adding R6 compares them

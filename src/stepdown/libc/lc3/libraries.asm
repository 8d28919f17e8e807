; <dlfcn.h>, through the loader's traps. The second edition's traps overwrite R7.
        .GLOBAL dlopen, dlsym, dlclose, __load_error
        .SECTION text

dlopen: ADD     R2, R7, #0
        LDR     R0, R6, #0
        TRAP    xF0
        BR      return

dlsym:  ADD     R2, R7, #0
        LDR     R0, R6, #0
        LDR     R1, R6, #1
        TRAP    xF1
        BR      return

dlclose:
        ADD     R2, R7, #0
        LDR     R0, R6, #0
        TRAP    xF2
        BR      return

__load_error:
        ADD     R2, R7, #0
        LDR     R0, R6, #0
        LDR     R1, R6, #1
        TRAP    xF3
return: ADD     R7, R2, #0
        ADD     R6, R6, #-1
        STR     R0, R6, #0
        RET

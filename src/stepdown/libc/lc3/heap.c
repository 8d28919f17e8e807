/* The heap grows up from the end of the program, towards the stack. */
#include "primitives.h"

enum { STACK_MARGIN = 64 }; /* what a function may use without checking; c_memory.py has it too */
enum { STACK_KEPT = 320 }; /* enough for `printf` to say that memory has run out */

extern char *__heap_end, __stack[];
extern unsigned __stack_limit;

void *__grow_heap(size_t size)
{
    char here, *start = __heap_end;
    char *top = &here > start ? &here : __stack; /* assembly may have put the stack among its data */
    size_t room = top - start;
    unsigned floor;

    if (room < STACK_KEPT || size > room - STACK_KEPT)
        return NULL;
    __heap_end += size;
    floor = (unsigned)__heap_end + STACK_MARGIN;
    if (floor > ~__stack_limit)
        __stack_limit = ~floor;
    return start;
}

/* The heap, and the variable-length arrays on it. */
#include <stdlib.h>

#include "primitives.h"

enum { STACK_MARGIN = 256 }; /* as in memory.asm */

extern char *__stack_limit, __stack[];
_Noreturn void __no_room_for_array(void);

/* The heap grows up from the end of the program, towards the stack. */
void *__grow_heap(size_t size)
{
    char here, *start = __stack_limit - STACK_MARGIN;
    char *top = &here > start ? &here : __stack; /* assembly may have put the stack among its data */
    int room = top - start - 2 * STACK_MARGIN;

    if (room < 0 || size > (size_t)room)
        return NULL;
    __stack_limit += size;
    return start;
}

/* Each array starts with a pointer to the one before it. */
void **__top_array;

void *__push_array(size_t size)
{
    void **array = (int)size < 0 ? NULL : malloc(sizeof(void *) + size);

    if (!array)
        __no_room_for_array();
    *array = __top_array;
    __top_array = array;
    return array + 1;
}

void __pop_arrays(void **kept)
{
    while (__top_array != kept) {
        void **array = __top_array;

        __top_array = *array;
        free(array);
    }
}

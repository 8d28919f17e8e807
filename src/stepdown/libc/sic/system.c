/* Standard error, the heap and variable-length arrays. */
#include <errno.h>
#include <stdlib.h>

#include "primitives.h"

enum { STACK_MARGIN = 256 }; /* as in start.asm */

extern char *__stack_limit, __stack[];
void __put_device(int c, int device);
_Noreturn void __no_room_for_array(void);

int __write(int descriptor, const void *from, size_t size)
{
    const unsigned char *text = from;

    if (descriptor != 1 && descriptor != 2)
        return -EBADF;
    for (size_t i = 0; i < size; i++)
        __put_device(text[i], descriptor);
    return size;
}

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

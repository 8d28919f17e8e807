/* For a machine whose only input is its keyboard. Nothing is read ahead, so assembly can share it. */
#include <errno.h>

#include "primitives.h"

int __get_console(void); /* negative at the end of input */

int __read(int descriptor, void *to, size_t size)
{
    int c;

    if (descriptor != 0)
        return -EBADF;
    if (size == 0 || (c = __get_console()) < 0)
        return 0;
    *(unsigned char *)to = c;
    return 1;
}

/* For a machine with a console but no files or clock. */
#include <errno.h>

#include "primitives.h"

int __write(int descriptor, const void *from, size_t size)
{
    const unsigned char *text = from;

    if (descriptor != 1 && descriptor != 2)
        return -EBADF;
    for (size_t i = 0; i < size; i++)
        __put_console(text[i]);
    return size;
}

int __open(const char *path, int flags) { return -ENOSYS; }
int __close(int descriptor) { return 0; }
long __seek(int descriptor, long offset, int whence) { return -ESPIPE; }
int __remove(const char *path) { return -ENOSYS; }
int __rename(const char *from, const char *to) { return -ENOSYS; }
void __flush_console(void) {}
long __seconds(void) { return -1; }
long __microseconds(void) { return -1; }
int __sleep(long seconds, long nanoseconds) { return 0; }

long __precise_time(long *nanoseconds)
{
    *nanoseconds = 0;
    return __seconds();
}

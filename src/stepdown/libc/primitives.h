/* All that the library asks of a machine. A failure is the negative of an errno value. */
#pragma once
#include <errno.h>
#include <stddef.h>

/* Flags for __open. */
#define OPEN_READ 0x0
#define OPEN_WRITE 0x1
#define OPEN_BOTH 0x2
#define OPEN_APPEND 0x8
#define OPEN_CREATE 0x100
#define OPEN_TRUNCATE 0x200
#define OPEN_EXCLUSIVE 0x400
#define OPEN_BINARY 0x4000 /* only where a char is wider than a byte */

/* Every machine has these. Descriptors 0, 1 and 2 are the console. */
void __put_console(int c);
int __read(int descriptor, void *to, size_t size); /* may stop short; gives 0 only at the end of input */
void *__grow_heap(size_t size);                    /* fresh, fully aligned memory, or NULL */
_Noreturn void _Exit(int status);

/* A machine may leave these to fallback/system.c. */
int __write(int descriptor, const void *from, size_t size);
int __open(const char *path, int flags);
int __close(int descriptor);
long __seek(int descriptor, long offset, int whence);
int __remove(const char *path);
int __rename(const char *from, const char *to);
void __flush_console(void);
long __seconds(void);      /* since 1970 */
long __microseconds(void); /* of processor time */
long __precise_time(long *nanoseconds); /* gives the seconds */
int __sleep(long seconds, long nanoseconds);

/* A primitive's result as the library's callers expect it. */
static inline long or_errno(long result)
{
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}

/* The primitives as Linux o32 system calls, so that a program also runs on Linux and under QEMU. */
#include <errno.h>
#include <time.h>

#include "primitives.h"

enum {
    PRINT_STRING = 4,
    READ = 4003,
    WRITE = 4004,
    OPEN = 4005,
    CLOSE = 4006,
    UNLINK = 4010,
    TIME = 4013,
    LSEEK = 4019,
    RENAME = 4038,
    BRK = 4045,
    NANOSLEEP = 4166,
    EXIT_GROUP = 4246,
    CLOCK_GETTIME = 4263,
};
enum { HEAP_ALIGNMENT = 8 };

long __linux(long a, long b, long c, int number);
void __print_char(int c);

/* Under stepdown each character goes straight out through print_char, which is quick. Nothing is then
   lost when the program faults, and C and assembly print in order. Linux has no such service, and
   gets a line at a time. */
static enum { UNKNOWN, DIRECT, BY_LINE } console;
static char line[256];
static size_t line_length;

void __flush_console(void)
{
    for (size_t done = 0; done < line_length;) {
        long written = __linux(1, (long)(line + done), line_length - done, WRITE);
        if (written <= 0)
            break;
        done += written;
    }
    line_length = 0;
}

static void put_slowly(int c)
{
    if (console == UNKNOWN) {
        console = __linux((long)"", 0, 0, PRINT_STRING) == -ENOSYS ? BY_LINE : DIRECT;
        __put_console(c);
        return;
    }
    line[line_length++] = c;
    if (c == '\n' || line_length == sizeof line)
        __flush_console();
}

void __put_console(int c)
{
    if (console == DIRECT)
        __print_char(c);
    else
        put_slowly(c);
}

int __read(int descriptor, void *to, size_t size)
{
    __flush_console();
    return __linux(descriptor, (long)to, size, READ);
}

int __write(int descriptor, const void *from, size_t size)
{
    __flush_console();
    return __linux(descriptor, (long)from, size, WRITE);
}

int __open(const char *path, int flags) { return __linux((long)path, flags, 0666, OPEN); }
int __close(int descriptor) { return __linux(descriptor, 0, 0, CLOSE); }
long __seek(int descriptor, long offset, int whence) { return __linux(descriptor, offset, whence, LSEEK); }
int __remove(const char *path) { return __linux((long)path, 0, 0, UNLINK); }
int __rename(const char *from, const char *to) { return __linux((long)from, (long)to, 0, RENAME); }
long __seconds(void) { return __linux(0, 0, 0, TIME); }

long __precise_time(long *nanoseconds)
{
    struct timespec now = {0};

    __linux(CLOCK_REALTIME, (long)&now, 0, CLOCK_GETTIME);
    *nanoseconds = now.tv_nsec;
    return now.tv_sec;
}

int __sleep(long seconds, long nanoseconds)
{
    __flush_console();
    return __linux((long)&(struct timespec){seconds, nanoseconds}, 0, 0, NANOSLEEP);
}

/* Counts from the first call, as a simulator's clock may have been running for years. */
long __microseconds(void)
{
    static struct timespec first = {-1};
    struct timespec used;

    if (__linux(CLOCK_PROCESS_CPUTIME_ID, (long)&used, 0, CLOCK_GETTIME) < 0)
        return -1;
    if (first.tv_sec < 0)
        first = used;
    return (used.tv_sec - first.tv_sec) * 1000000 + (used.tv_nsec - first.tv_nsec) / 1000;
}

/* The break is read afresh each time, because assembly in the same program may have moved it. */
void *__grow_heap(size_t size)
{
    size_t start = (__linux(0, 0, 0, BRK) + HEAP_ALIGNMENT - 1) & -HEAP_ALIGNMENT, end = start + size;

    return end > start && (size_t)__linux(end, 0, 0, BRK) == end ? (void *)start : NULL;
}

void _Exit(int status)
{
    __flush_console();
    for (;;)
        __linux(status, 0, 0, EXIT_GROUP);
}

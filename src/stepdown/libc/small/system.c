/* The primitives of a machine with no operating system. machines/c_services.py stands in for one. */
#include <dlfcn.h>

#include "primitives.h"

enum { OPEN, CLOSE, READ, WRITE, SEEK, REMOVE, SECONDS, MICROSECONDS };

int __service(int number, ...);
int __get_console(void); /* negative at the end of input */
int __load_error(char *to, size_t size);

/* The keyboard is never read ahead, so assembly can share it. */
int __read(int descriptor, void *to, size_t size)
{
    int c;

    if (descriptor != 0)
        return __service(READ, descriptor, to, size);
    if (size == 0 || (c = __get_console()) < 0)
        return 0;
    *(unsigned char *)to = c;
    return 1;
}

int __write(int descriptor, const void *from, size_t size) { return __service(WRITE, descriptor, from, size); }
int __open(const char *path, int flags) { return __service(OPEN, path, flags); }
int __close(int descriptor) { return __service(CLOSE, descriptor); }
int __remove(const char *path) { return __service(REMOVE, path); }

long __seek(int descriptor, long offset, int whence)
{
    int failure = __service(SEEK, descriptor, &offset, whence);

    return failure ? failure : offset;
}

static inline long ask_time(int number)
{
    long answer;

    __service(number, &answer);
    return answer;
}

long __seconds(void) { return ask_time(SECONDS); }
long __microseconds(void) { return ask_time(MICROSECONDS); }

char *dlerror(void)
{
    static char message[160];

    return __load_error(message, sizeof message) ? message : NULL;
}

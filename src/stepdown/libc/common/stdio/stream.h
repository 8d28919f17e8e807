/* A FILE is anything that characters go to or come from: the console, a file or a string. */
#pragma once
#include <stdarg.h>
#include <stdio.h>

#include "primitives.h"

enum { CAN_READ = 1, CAN_WRITE = 2, AT_END = 4, HAS_FAILED = 8, IS_UNBUFFERED = 16 };

struct __file {
    int (*put)(int c, FILE *stream); /* gives EOF on failure; NULL for the console */
    int (*refill)(FILE *stream);     /* gives the next character when `next` has reached `end`; may be NULL */
    unsigned char *next, *end;       /* read but not yet taken */
    unsigned char *buffer;           /* BUFSIZ long, after one place for ungetc */
    size_t unwritten;                /* how much of the buffer waits to be written */
    int descriptor, flags;
    FILE *older; /* in the list of open files */
};

extern FILE __stdin, __stdout, __stderr;

int __fail(FILE *stream, int number);
int __flush(FILE *stream);
int __refill(FILE *stream);
int __refuse_put(int c, FILE *stream);

static inline int put(int c, FILE *stream)
{
    if (stream->put)
        return stream->put(c, stream);
    __put_console(c);
    return c;
}

static inline int get(FILE *stream)
{
    if (stream->next != stream->end)
        return *stream->next++;
    return stream->refill ? stream->refill(stream) : EOF;
}

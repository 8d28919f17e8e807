#include "stream.h"

/* Standard error is never held back. */
static int put_error(int c, FILE *stream)
{
    unsigned char one = c;

    return __write(2, &one, 1) == 1 ? c : EOF;
}

FILE __stdout = {.descriptor = 1, .flags = CAN_WRITE};
FILE __stderr = {.put = put_error, .descriptor = 2, .flags = CAN_WRITE};
FILE *const stdout = &__stdout;
FILE *const stderr = &__stderr;

int putchar(int c) { return put((unsigned char)c, &__stdout); }
int putc(int c, FILE *stream) { return put((unsigned char)c, stream); }
int fputc(int c, FILE *stream) { return put((unsigned char)c, stream); }

int fputs(const char *text, FILE *stream)
{
    for (; *text; text++)
        if (put((unsigned char)*text, stream) == EOF)
            return EOF;
    return 1;
}

int puts(const char *text) { return fputs(text, &__stdout) == EOF ? EOF : put('\n', &__stdout); }

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    const unsigned char *next = items;

    for (size_t done = 0; done < count; done++)
        for (size_t i = 0; i < size; i++)
            if (put(*next++, stream) == EOF && stream->flags & HAS_FAILED)
                return done;
    return size ? count : 0;
}

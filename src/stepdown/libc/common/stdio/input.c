#include <errno.h>
#include <stdlib.h>

#include "stream.h"

static unsigned char console_buffer[1 + BUFSIZ];

FILE __stdin = {.put = __refuse_put, .refill = __refill, .buffer = console_buffer + 1, .flags = CAN_READ};
FILE *const stdin = &__stdin;

int __fail(FILE *stream, int number)
{
    stream->flags |= HAS_FAILED;
    errno = number;
    return EOF;
}

int __refuse_put(int c, FILE *stream) { return __fail(stream, EBADF); }

int __refill(FILE *stream)
{
    int count = stream->flags & AT_END ? 0 : __read(stream->descriptor, stream->buffer, BUFSIZ);

    if (count < 0)
        return __fail(stream, -count);
    if (count == 0) {
        stream->flags |= AT_END;
        return EOF;
    }
    stream->next = stream->buffer;
    stream->end = stream->next + count;
    return *stream->next++;
}

int getchar(void) { return get(&__stdin); }
int getc(FILE *stream) { return get(stream); }
int fgetc(FILE *stream) { return get(stream); }

int ungetc(int c, FILE *stream)
{
    if (c == EOF || !(stream->flags & CAN_READ) || stream->unwritten)
        return EOF;
    if (!stream->next)
        stream->next = stream->end = stream->buffer;
    if (stream->next < stream->buffer)
        return EOF;
    stream->flags &= ~AT_END;
    return *--stream->next = c;
}

char *fgets(char *line, int size, FILE *stream)
{
    char *out = line;

    for (int c = 0; size > 1 && c != '\n' && (c = get(stream)) != EOF; size--)
        *out++ = c;
    if (out == line && size != 1)
        return NULL;
    *out = '\0';
    return line;
}

char *gets(char *line)
{
    char *out = line;
    int c;

    while ((c = getchar()) != EOF && c != '\n')
        *out++ = c;
    if (c == EOF && out == line)
        return NULL;
    *out = '\0';
    return line;
}

ssize_t getline(char **line, size_t *room, FILE *stream)
{
    size_t length = 0;

    for (int c = 0; c != '\n' && (c = get(stream)) != EOF;) {
        if (!*line || length + 2 > *room) {
            char *longer = realloc(*line, 2 * length + 64);
            if (!longer)
                return -1;
            *line = longer;
            *room = 2 * length + 64;
        }
        (*line)[length++] = c;
        (*line)[length] = '\0';
    }
    return length ? length : -1;
}

size_t fread(void *items, size_t size, size_t count, FILE *stream)
{
    unsigned char *out = items;

    for (size_t done = 0; done < count; done++)
        for (size_t i = 0; i < size; i++) {
            int c = get(stream);
            if (c == EOF && (!stream->refill || stream->flags & (AT_END | HAS_FAILED)))
                return done;
            *out++ = c;
        }
    return size ? count : 0;
}

int feof(FILE *stream) { return (stream->flags & AT_END) != 0; }
int ferror(FILE *stream) { return (stream->flags & HAS_FAILED) != 0; }
void clearerr(FILE *stream) { stream->flags &= ~(AT_END | HAS_FAILED); }

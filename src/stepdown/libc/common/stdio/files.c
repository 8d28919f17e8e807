/* A file's one buffer holds either what has been read ahead or what waits to be written, never both. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"

extern void (*__flush_files)(void);

static FILE *newest;

static inline int checked(long result) { return or_errno(result) < 0 ? -1 : 0; }

int __flush(FILE *stream)
{
    size_t size = stream->unwritten;

    stream->unwritten = 0;
    for (size_t done = 0; done < size;) {
        int count = __write(stream->descriptor, stream->buffer + done, size - done);
        if (count <= 0)
            return __fail(stream, count ? -count : EIO);
        done += count;
    }
    return 0;
}

int fflush(FILE *stream)
{
    __flush_console();
    if (stream)
        return __flush(stream);
    if (__flush_files)
        __flush_files();
    return 0;
}

static void flush_all(void)
{
    for (FILE *stream = newest; stream; stream = stream->older)
        __flush(stream);
}

static int put_in_file(int c, FILE *stream)
{
    if (stream->next != stream->end)
        fseek(stream, 0, SEEK_CUR);
    stream->buffer[stream->unwritten++] = c;
    return stream->unwritten < BUFSIZ && !(stream->flags & IS_UNBUFFERED) || __flush(stream) == 0 ? c : EOF;
}

static int refill_from_file(FILE *stream)
{
    if (!(stream->flags & CAN_READ))
        return __fail(stream, EBADF);
    return __flush(stream) == 0 ? __refill(stream) : EOF;
}

static int open_flags(const char *mode)
{
    int access = strchr(mode, '+') ? OPEN_BOTH : *mode == 'r' ? OPEN_READ : OPEN_WRITE;

    switch (*mode) {
    case 'r': return access;
    case 'w': return access | OPEN_CREATE | (strchr(mode, 'x') ? OPEN_EXCLUSIVE : OPEN_TRUNCATE);
    case 'a': return access | OPEN_CREATE | OPEN_APPEND;
    default: return -1;
    }
}

static FILE *open_into(FILE *stream, const char *path, const char *mode)
{
    int flags = open_flags(mode), descriptor;
    int binary = __CHAR_BIT__ > 8 && strchr(mode, 'b') ? OPEN_BINARY : 0;
    unsigned char *buffer = malloc(1 + BUFSIZ);

    descriptor = flags < 0 || !path ? -EINVAL : buffer ? __open(path, flags | binary) : -ENOMEM;
    if (checked(descriptor) < 0) {
        free(buffer);
        return NULL;
    }
    *stream = (FILE){
        .put = flags == OPEN_READ ? __refuse_put : put_in_file,
        .refill = refill_from_file,
        .buffer = buffer + 1,
        .descriptor = descriptor,
        .flags = (flags & OPEN_WRITE ? 0 : CAN_READ) | (flags == OPEN_READ ? 0 : CAN_WRITE),
        .older = newest,
    };
    if (*mode == 'a' && flags & OPEN_WRITE)
        __seek(descriptor, 0, SEEK_END);
    __flush_files = flush_all;
    return newest = stream;
}

static int close_in_place(FILE *stream)
{
    int result = fflush(stream);

    for (FILE **link = &newest; *link; link = &(*link)->older)
        if (*link == stream) {
            *link = stream->older;
            free(stream->buffer - 1);
            result |= checked(__close(stream->descriptor));
            break;
        }
    *stream = (FILE){.put = __refuse_put, .descriptor = -1};
    return result;
}

FILE *fopen(const char *path, const char *mode)
{
    FILE *stream = malloc(sizeof *stream);

    if (stream && open_into(stream, path, mode))
        return stream;
    free(stream);
    return NULL;
}

FILE *freopen(const char *path, const char *mode, FILE *stream)
{
    close_in_place(stream);
    return open_into(stream, path, mode);
}

int fclose(FILE *stream)
{
    int result = close_in_place(stream);

    if (stream != &__stdin && stream != &__stdout && stream != &__stderr)
        free(stream);
    return result;
}

int fseek(FILE *stream, long offset, int whence)
{
    if (whence == SEEK_CUR)
        offset -= stream->end - stream->next;
    if (__flush(stream) != 0 || checked(__seek(stream->descriptor, offset, whence)) < 0)
        return -1;
    stream->next = stream->end = NULL;
    stream->flags &= ~AT_END;
    return 0;
}

long ftell(FILE *stream)
{
    long position;

    __flush(stream);
    position = __seek(stream->descriptor, 0, SEEK_CUR);
    return checked(position) < 0 ? -1 : position - (stream->end - stream->next);
}

int fgetpos(FILE *stream, fpos_t *position) { return (*position = ftell(stream)) < 0 ? -1 : 0; }
int fsetpos(FILE *stream, const fpos_t *position) { return fseek(stream, *position, SEEK_SET); }

void rewind(FILE *stream)
{
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

/* The stream keeps its own buffer. Asking for lines gets no buffering at all. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size)
{
    stream->flags = mode == _IOFBF ? stream->flags & ~IS_UNBUFFERED : stream->flags | IS_UNBUFFERED;
    return 0;
}

void setbuf(FILE *stream, char *buffer) { setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }

int fileno(FILE *stream) { return stream->descriptor; }
int remove(const char *path) { return checked(__remove(path)); }
int rename(const char *from, const char *to) { return checked(__rename(from, to)); }

/* It is made in the current folder, and loses its name at once. */
FILE *tmpfile(void)
{
    char name[] = "tmpfile-a";
    FILE *stream;

    while (!(stream = fopen(name, "w+bx")))
        if (errno != EEXIST || name[sizeof name - 2]++ == 'z')
            return NULL;
    __remove(name);
    return stream;
}

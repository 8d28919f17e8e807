/* Blocks of memory, a word at a time where a word holds several chars. The compiler calls memcpy and
   memset for large structures, so they must not copy one themselves. */
#include <string.h>

enum { WORD = sizeof(unsigned) };

static inline int is_aligned(size_t address) { return address % _Alignof(unsigned) == 0; }

void *memcpy(void *to, const void *from, size_t size)
{
    char *out = to, *end = out + size;
    const char *in = from;

    if (WORD > 1 && is_aligned((size_t)out | (size_t)in))
        for (char *last = end - size % WORD; out != last; out += WORD, in += WORD)
            *(unsigned *)out = *(const unsigned *)in;
    while (out != end)
        *out++ = *in++;
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    char *out = (char *)to + size;
    const char *in = (const char *)from + size;

    if ((size_t)to - (size_t)from >= size)
        return memcpy(to, from, size); /* ours copies upwards, which is safe here */
    if (WORD > 1 && is_aligned((size_t)out | (size_t)in))
        for (char *last = (char *)to + size % WORD; out != last;)
            *(unsigned *)(out -= WORD) = *(const unsigned *)(in -= WORD);
    while (out != to)
        *--out = *--in;
    return to;
}

void *memset(void *to, int c, size_t size)
{
    char *out = to, *end = out + size;

    if (WORD > 1 && size >= 2 * WORD) {
        unsigned word = (unsigned char)c * (-1U / (unsigned char)-1);
        while (!is_aligned((size_t)out))
            *out++ = c;
        for (char *last = end - (size_t)(end - out) % WORD; out != last; out += WORD)
            *(unsigned *)out = word;
    }
    while (out != end)
        *out++ = c;
    return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
    for (const unsigned char *p = a, *q = b, *end = p + size; p != end; p++, q++)
        if (*p != *q)
            return WORD > 1 ? *p - *q : *p < *q ? -1 : 1;
    return 0;
}

void *memchr(const void *block, int c, size_t size)
{
    for (const unsigned char *p = block; size > 0; p++, size--)
        if (*p == (unsigned char)c)
            return (void *)p;
    return NULL;
}

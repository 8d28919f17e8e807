#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Where a char is as wide as an int, the difference of two might not fit. */
static inline int order(unsigned char a, unsigned char b)
{
    return sizeof(int) > 1 ? a - b : (a > b) - (a < b);
}

size_t strlen(const char *text)
{
    const char *end = text;

    while (*end)
        end++;
    return end - text;
}

size_t strnlen(const char *text, size_t limit)
{
    size_t length = 0;

    while (length < limit && text[length])
        length++;
    return length;
}

size_t wcslen(const wchar_t *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}

char *strcpy(char *to, const char *from)
{
    for (char *out = to; (*out++ = *from++);) {}
    return to;
}

char *strncpy(char *to, const char *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((to[i] = *from))
            from++;
    return to;
}

char *strcat(char *to, const char *from)
{
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit)
{
    char *out = to + strlen(to);

    for (; limit > 0 && *from; limit--)
        *out++ = *from++;
    *out = '\0';
    return to;
}

char *strdup(const char *text) { return strndup(text, -1); }

char *strndup(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    char *copy = malloc(length + 1);

    if (!copy)
        return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

int strcmp(const char *a, const char *b)
{
    while (*a == *b && *a)
        a++, b++;
    return order(*a, *b);
}

int strncmp(const char *a, const char *b, size_t limit)
{
    while (limit > 0 && *a == *b && *a)
        a++, b++, limit--;
    return limit ? order(*a, *b) : 0;
}

int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, -1); }

int strncasecmp(const char *a, const char *b, size_t limit)
{
    while (limit > 0 && tolower(*a) == tolower(*b) && *a)
        a++, b++, limit--;
    return limit ? order(tolower(*a), tolower(*b)) : 0;
}

int strcoll(const char *a, const char *b) { return strcmp(a, b); }

size_t strxfrm(char *to, const char *from, size_t size)
{
    size_t length = strlen(from);

    if (length < size)
        strcpy(to, from);
    return length;
}

char *strchr(const char *text, int c)
{
    for (; *text != (char)c; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int c)
{
    const char *last = NULL;

    do
        if (*text == (char)c)
            last = text;
    while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *part)
{
    for (;; text++) {
        size_t i = 0;
        while (part[i] && part[i] == text[i])
            i++;
        if (!part[i])
            return (char *)text;
        if (!text[i])
            return NULL;
    }
}

size_t strspn(const char *text, const char *accepted)
{
    size_t length = 0;

    while (text[length] && strchr(accepted, text[length]))
        length++;
    return length;
}

size_t strcspn(const char *text, const char *rejected)
{
    size_t length = 0;

    while (!strchr(rejected, text[length]))
        length++;
    return length;
}

char *strpbrk(const char *text, const char *wanted)
{
    text += strcspn(text, wanted);
    return *text ? (char *)text : NULL;
}

char *strsep(char **rest, const char *separators)
{
    char *text = *rest;

    if (text && (*rest = strpbrk(text, separators)))
        *(*rest)++ = '\0';
    return text;
}

char *strtok_r(char *text, const char *separators, char **rest)
{
    char *end;

    if (!text && !(text = *rest))
        return NULL;
    text += strspn(text, separators);
    end = text + strcspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end)
        *end = '\0';
    return end > text ? text : NULL;
}

char *strtok(char *text, const char *separators)
{
    static char *rest;

    return strtok_r(text, separators, &rest);
}

char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }
void bzero(void *block, size_t size) { memset(block, 0, size); }

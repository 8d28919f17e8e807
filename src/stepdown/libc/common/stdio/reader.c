/* Reading a number with one character of look-ahead, for scanf and for strtol and its kin. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include "format.h"

/* `c` is only looked at. It stays in the stream until the reader moves past it. */
void __look(struct reader *reader)
{
    reader->c = reader->left > 0 ? get(reader->stream) : EOF;
    if (reader->c != EOF)
        reader->stream->next--;
}

void __advance(struct reader *reader)
{
    reader->stream->next++;
    reader->taken++;
    reader->left--;
    __look(reader);
}

void __skip_space(struct reader *reader)
{
    reader->left = INT_MAX;
    for (__look(reader); isspace(reader->c); reader->left++)
        __advance(reader);
}

/* The stream never reaches its end, because no number goes past the string's final zero. */
void __start_number(struct reader *reader, const char *text, FILE *stream)
{
    stream->next = (unsigned char *)text;
    stream->end = stream->next - 1;
    reader->stream = stream;
    reader->taken = reader->valid = 0;
    __skip_space(reader);
}

int __read_sign(struct reader *reader)
{
    int is_negative = reader->c == '-';

    if (is_negative || reader->c == '+')
        __advance(reader);
    return is_negative;
}

/* Pass over a 0x, and settle a base of 0. */
int __read_base(struct reader *reader, int base)
{
    if ((base != 0 && base != 16) || __read_digit(reader, 1) < 0)
        return base ? base : 10;
    if ((reader->c | 0x20) != 'x')
        return base ? base : 8;
    __advance(reader);
    return 16;
}

/* Take a digit, or give -1. */
int __read_digit(struct reader *reader, int base)
{
    int c = reader->c, digit = c >= '0' && c <= '9' ? c - '0' : isalpha(c) ? (c | 0x20) - 'a' + 10 : base;

    if (digit >= base)
        return -1;
    __advance(reader);
    reader->valid = reader->taken;
    return digit;
}

/* `limit` is the largest value of the type. A signed type reaches one further below zero. */
uintmax_t __text_to_integer(const char *text, char **end, int base, uintmax_t limit, int is_signed)
{
    FILE stream;
    struct reader reader;
    uintmax_t n = 0, cutoff;
    int is_negative, last_digit, overflows = 0;

    __start_number(&reader, text, &stream);
    is_negative = __read_sign(&reader);
    if (base < 0 || base == 1 || base > 36) {
        errno = EINVAL;
    } else {
        base = __read_base(&reader, base);
        limit += is_signed && is_negative;
        cutoff = limit / base;
        last_digit = limit - cutoff * base;
        for (int digit; (digit = __read_digit(&reader, base)) >= 0; n = n * base + digit)
            overflows |= n > cutoff || (n == cutoff && digit > last_digit);
    }
    if (end)
        *end = (char *)text + reader.valid;
    if (overflows)
        errno = ERANGE;
    return overflows ? limit : is_negative ? -n : n;
}

long strtol(const char *text, char **end, int base)
{
    return __text_to_integer(text, end, base, LONG_MAX, 1);
}

unsigned long strtoul(const char *text, char **end, int base)
{
    return __text_to_integer(text, end, base, ULONG_MAX, 0);
}

long atol(const char *text) { return strtol(text, NULL, 10); }

#ifdef __SIZEOF_LONG_LONG__
long long strtoll(const char *text, char **end, int base)
{
    return __text_to_integer(text, end, base, LLONG_MAX, 1);
}

unsigned long long strtoull(const char *text, char **end, int base)
{
    return __text_to_integer(text, end, base, ULLONG_MAX, 0);
}

long long atoll(const char *text) { return strtoll(text, NULL, 10); }
#endif

/* On its own, because it is common and needs no wide arithmetic. */
int atoi(const char *text)
{
    unsigned n = 0;
    int is_negative;

    while (isspace(*text))
        text++;
    is_negative = *text == '-';
    for (text += is_negative || *text == '+'; *text >= '0' && *text <= '9'; text++)
        n = n * 10 + (*text - '0');
    return is_negative ? -n : n;
}

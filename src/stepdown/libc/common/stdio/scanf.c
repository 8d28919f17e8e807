#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "digits.h"

static void scan_int(struct reader *reader, int base, int is_negative, void *result) { READ_DIGITS(int); }

static void scan_integer(struct reader *reader, int letter, enum length length, void *result)
{
    int is_negative = __read_sign(reader), n;
    int is_decimal = letter == 'd' || letter == 'u';
    int base = __read_base(reader, is_decimal ? 10 : letter == 'i' ? 0 : letter == 'o' ? 8 : 16);
    uintmax_t wide;

    if (result && length == AS_LONG_LONG) {
        __scan_long_long(reader, base, is_negative, &wide);
        memcpy(result, &wide, reader->valid ? sizeof wide : 0);
    } else if (result && length == AS_LONG && sizeof(long) > sizeof(int)) {
        __scan_long(reader, base, is_negative, &wide);
        memcpy(result, &wide, reader->valid ? sizeof(long) : 0);
    } else {
        scan_int(reader, base, is_negative, &n);
        if (result && reader->valid)
            __store_integer(n, result, length);
    }
}

/* `set` runs from after the '[' to `end`, which is the ']'. */
static int is_in_set(int c, const char *set, const char *end)
{
    int is_wanted = *set != '^';

    for (set += !is_wanted; set < end; set++) {
        unsigned char first = *set;
        if (set[1] == '-' && set + 2 < end)
            set += 2;
        if (c >= first && c <= (unsigned char)*set)
            return is_wanted;
    }
    return !is_wanted;
}

/* For %c, %s and %[. Gives the last character of the conversion in the format. */
static const char *scan_text(struct reader *reader, const char *format, char *out)
{
    const char *end = format;

    if (*format == '[' && (!format[1] || !(end = strchr(format + 2 + (format[1] == '^' && format[2]), ']'))))
        return format;
    while (reader->c != EOF) {
        if (*format == 's' ? isspace(reader->c) : *format == '[' && !is_in_set(reader->c, format + 1, end))
            break;
        if (out)
            *out++ = reader->c;
        __advance(reader);
        reader->valid = reader->taken;
    }
    if (out && reader->valid && *format != 'c')
        *out = '\0';
    return end;
}

int vfscanf(FILE *stream, const char *format, va_list arguments)
{
    struct reader reader = {stream};
    int stored = 0;

    for (; *format; format++) {
        int is_conversion = *format == '%', is_stored, width = 0;
        enum length length;
        void *result;

        if (isspace(*format)) {
            __skip_space(&reader);
            continue;
        }
        if (!is_conversion || *++format == '%') {
            if (is_conversion)
                __skip_space(&reader);
            reader.left = 1;
            __look(&reader);
            if (reader.c != (unsigned char)*format)
                return reader.c == EOF && !stored ? EOF : stored;
            __advance(&reader);
            continue;
        }
        is_stored = *format != '*';
        for (format += !is_stored; isdigit(*format); format++)
            width = width * 10 + (*format - '0');
        length = __read_length(&format);
        result = is_stored ? va_arg(arguments, void *) : NULL;
        if (*format == 'n') {
            if (result)
                __store_integer(reader.taken, result, length);
            continue;
        }
        if (*format != 'c' && *format != '[')
            __skip_space(&reader);
        reader.left = width ? width : *format == 'c' ? 1 : INT_MAX;
        reader.valid = 0;
        __look(&reader);
        if (reader.c == EOF || !*format)
            return stored ? stored : EOF;
        if (strchr("diuoxXp", *format))
            scan_integer(&reader, *format, length, result);
        else if (strchr("cs[", *format))
            format = scan_text(&reader, format, result);
        else if (strchr("aefg", *format | 0x20))
            __scan_double(&reader, length, result);
        if (!reader.valid)
            break;
        stored += is_stored;
    }
    return stored;
}

int vsscanf(const char *text, const char *format, va_list arguments)
{
    FILE string = {.next = (unsigned char *)text, .end = (unsigned char *)text + strlen(text)};

    return vfscanf(&string, format, arguments);
}

int vscanf(const char *format, va_list arguments) { return vfscanf(&__stdin, format, arguments); }

int scanf(const char *format, ...) { WITH_ARGUMENTS(vfscanf(&__stdin, format, arguments)); }
int fscanf(FILE *stream, const char *format, ...) { WITH_ARGUMENTS(vfscanf(stream, format, arguments)); }
int sscanf(const char *text, const char *format, ...) { WITH_ARGUMENTS(vsscanf(text, format, arguments)); }

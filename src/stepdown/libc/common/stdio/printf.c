#include <stdint.h>
#include <string.h>

#include "digits.h"

enum { MAX_DIGITS = sizeof(uintmax_t) * __CHAR_BIT__ };

static inline void emit(struct field *field, int c)
{
    field->total++;
    put(c, field->stream);
}

void __repeat(struct field *field, int c, int count)
{
    for (; count > 0; count--)
        emit(field, c);
}

/* Print what goes before `length` characters: padding and a sign or 0x, in the order that the flags say. */
void __start_field(struct field *field, const char *prefix, int length)
{
    for (const char *p = prefix; *p; p++)
        length++;
    field->width -= length;
    if (!field->is_left && !field->is_zero_padded)
        __repeat(field, ' ', field->width);
    while (*prefix)
        emit(field, *prefix++);
    if (!field->is_left && field->is_zero_padded)
        __repeat(field, '0', field->width);
}

void __end_field(struct field *field)
{
    if (field->is_left)
        __repeat(field, ' ', field->width);
}

enum length __read_length(const char **format)
{
    enum length length = AS_INT;

    for (;; ++*format)
        if (**format == 'h')
            length = length == AS_SHORT ? AS_CHAR : AS_SHORT;
        else if (**format == 'l')
            length = length == AS_LONG ? AS_LONG_LONG : AS_LONG;
        else if (**format == 'j' || **format == 'L')
            length = AS_LONG_LONG;
        else if (**format != 'z' && **format != 't')
            break;
#ifndef __SIZEOF_LONG_LONG__
    if (length == AS_LONG_LONG)
        length = AS_LONG;
#endif
    return length;
}

static char *int_digits(char *end, int number, unsigned base, int *is_negative) { WRITE_DIGITS(int, number); }

static char *take_digits(char *end, va_list *arguments, enum length length, unsigned base, int *is_negative)
{
    int n;

    if (length == AS_LONG_LONG)
        return __long_long_digits(end, arguments, base, is_negative);
    if (length == AS_LONG && sizeof(long) > sizeof(int))
        return __long_digits(end, arguments, base, is_negative);
    n = va_arg(*arguments, int);
    if (length == AS_SHORT)
        n = *is_negative ? (short)n : (unsigned short)n;
    if (length == AS_CHAR)
        n = *is_negative ? (signed char)n : (unsigned char)n;
    return int_digits(end, n, base, is_negative);
}

static void print_text(struct field *field, const char *text, int length)
{
    field->is_zero_padded = 0;
    __start_field(field, "", length);
    for (; length > 0; length--)
        emit(field, (unsigned char)*text++);
}

static void print_integer(struct field *field, va_list *arguments, enum length length, unsigned base)
{
    char buffer[MAX_DIGITS], *end = buffer + MAX_DIGITS, letter = field->letter;
    int is_signed = letter == 'd' || letter == 'i', is_negative = is_signed;
    char *digits = take_digits(end, arguments, length, base, &is_negative);
    char prefix[3] = {is_negative ? '-' : is_signed ? field->sign : 0};
    int count = end - digits, zeros = (field->precision < 0 ? 1 : field->precision) - count;

    if (letter == 'p' && count == 0) {
        print_text(field, "(nil)", 5);
        return;
    }
    if (letter == 'p' || (field->is_alternate && (base == 16 || base == 2) && count > 0)) {
        prefix[0] = '0';
        prefix[1] = letter == 'p' ? 'x' : letter;
    }
    if (zeros <= 0)
        zeros = field->is_alternate && base == 8;
    if (field->precision >= 0)
        field->is_zero_padded = 0;
    __start_field(field, prefix, zeros + count);
    __repeat(field, '0', zeros);
    for (; digits != end; digits++)
        emit(field, letter == 'X' && *digits > '9' ? *digits - 0x20 : *digits);
}

void __store_integer(int n, void *result, enum length length)
{
    if (length == AS_CHAR)
        *(char *)result = n;
    else if (length == AS_SHORT)
        *(short *)result = n;
    else if (length == AS_INT)
        *(int *)result = n;
    else if (length == AS_LONG)
        *(long *)result = n;
#ifdef __SIZEOF_LONG_LONG__
    else
        *(long long *)result = n;
#endif
}

static void convert(struct field *field, va_list *arguments, enum length length)
{
    char letter = field->letter, lower = letter | 0x20;

    if (letter == 'd' || letter == 'i' || letter == 'u') {
        print_integer(field, arguments, length, 10);
    } else if (lower == 'x' || letter == 'p' || letter == 'o' || lower == 'b') {
        print_integer(field, arguments, length, letter == 'o' ? 8 : lower == 'b' ? 2 : 16);
    } else if (letter == 's') {
        const char *text = va_arg(*arguments, char *);
        text = text ? text : "(null)";
        print_text(field, text, strnlen(text, field->precision < 0 ? -1 : field->precision));
    } else if (letter == 'c') {
        char c = va_arg(*arguments, int);
        print_text(field, &c, 1);
    } else if (lower == 'f' || lower == 'e' || lower == 'g' || lower == 'a') {
        __print_double(field, arguments);
    } else if (letter == 'n') {
        __store_integer(field->total, va_arg(*arguments, void *), length);
    } else {
        field->is_left = 0;
        __repeat(field, '%', 1);
        __repeat(field, letter, letter != '%');
    }
    __end_field(field);
}

static int read_number(const char **format, va_list *arguments)
{
    int n = 0;

    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    while (**format >= '0' && **format <= '9')
        n = n * 10 + (*(*format)++ - '0');
    return n;
}

static const char *read_flags(struct field *field, const char *format)
{
    field->is_left = field->is_zero_padded = field->is_alternate = field->sign = 0;
    for (;; format++)
        if (*format == '-')
            field->is_left = 1;
        else if (*format == '0')
            field->is_zero_padded = 1;
        else if (*format == '#')
            field->is_alternate = 1;
        else if (*format == '+' || *format == ' ')
            field->sign = field->sign == '+' ? '+' : *format;
        else if (*format != '\'')
            return format;
}

/* Print the conversion that starts after a '%', and give the rest of the format. */
static const char *print_field(struct field *field, const char *format, va_list *arguments)
{
    enum length length;

    format = read_flags(field, format);
    if ((field->width = read_number(&format, arguments)) < 0) {
        field->width = -field->width;
        field->is_left = 1;
    }
    field->precision = -1;
    if (*format == '.') {
        format++;
        field->precision = read_number(&format, arguments);
    }
    length = __read_length(&format);
    if (!(field->letter = *format))
        return format;
    convert(field, arguments, length);
    return format + 1;
}

int vfprintf(FILE *stream, const char *format, va_list arguments)
{
    struct field field;

    field.stream = stream;
    field.total = 0;
    for (unsigned char c; (c = *format++);)
        if (c == '%')
            format = print_field(&field, format, &arguments);
        else
            emit(&field, c);
    return stream->flags & HAS_FAILED ? EOF : field.total;
}

static int put_in_string(int c, FILE *string)
{
    if (string->unwritten > 1) {
        string->unwritten--;
        *string->next++ = c;
    }
    return c;
}

int vsnprintf(char *to, size_t size, const char *format, va_list arguments)
{
    FILE string = {.put = put_in_string, .next = (unsigned char *)to, .unwritten = size};
    int total = vfprintf(&string, format, arguments);

    if (size > 0)
        *string.next = '\0';
    return total;
}

int vprintf(const char *format, va_list arguments) { return vfprintf(&__stdout, format, arguments); }
int vsprintf(char *to, const char *format, va_list arguments) { return vsnprintf(to, -1, format, arguments); }

int printf(const char *format, ...) { WITH_ARGUMENTS(vfprintf(&__stdout, format, arguments)); }
int fprintf(FILE *stream, const char *format, ...) { WITH_ARGUMENTS(vfprintf(stream, format, arguments)); }
int sprintf(char *to, const char *format, ...) { WITH_ARGUMENTS(vsnprintf(to, -1, format, arguments)); }

int snprintf(char *to, size_t size, const char *format, ...)
{
    WITH_ARGUMENTS(vsnprintf(to, size, format, arguments));
}

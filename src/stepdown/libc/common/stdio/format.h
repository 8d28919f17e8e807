/* What printf and scanf share with the parts of them that a program may do without (see lean/). */
#pragma once
#include "stream.h"

enum length { AS_CHAR, AS_SHORT, AS_INT, AS_LONG, AS_LONG_LONG };

/* One conversion of printf. */
struct field {
    FILE *stream;
    int total; /* printed by the whole call so far */
    int width, precision; /* the precision is negative if it was not given */
    char is_left, is_zero_padded, is_alternate;
    char sign; /* '+', ' ' or nothing, to go before a number that is not negative */
    char letter;
};

/* One conversion of scanf, or one call of strtol or strtod. */
struct reader {
    FILE *stream;
    int c;        /* the character being looked at, which is EOF past the width */
    int left;     /* of the width */
    size_t taken; /* characters before `c` */
    size_t valid; /* what `taken` was when the text last made a whole number */
};

#define WITH_ARGUMENTS(call)      \
    va_list arguments;            \
    va_start(arguments, format);  \
    return call

enum length __read_length(const char **format);
void __store_integer(int n, void *result, enum length length);

void __repeat(struct field *field, int c, int count);
void __start_field(struct field *field, const char *prefix, int length);
void __end_field(struct field *field);
char *__long_digits(char *end, va_list *arguments, unsigned base, int *is_negative);
char *__long_long_digits(char *end, va_list *arguments, unsigned base, int *is_negative);
void __print_double(struct field *field, va_list *arguments);

void __look(struct reader *reader);
void __advance(struct reader *reader);
void __skip_space(struct reader *reader);
void __start_number(struct reader *reader, const char *text, FILE *stream);
int __read_sign(struct reader *reader);
int __read_base(struct reader *reader, int base);
int __read_digit(struct reader *reader, int base);
void __scan_long(struct reader *reader, int base, int is_negative, void *result);
void __scan_long_long(struct reader *reader, int base, int is_negative, void *result);
void __scan_double(struct reader *reader, enum length length, void *result);

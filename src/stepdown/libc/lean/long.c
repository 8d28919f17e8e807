/* For a program that passes no long to a variadic function. */
#include "common/stdio/format.h"

char *__long_digits(char *end, va_list *arguments, unsigned base, int *is_negative)
{
    *is_negative = 0;
    *--end = '?';
    return end;
}

void __scan_long(struct reader *reader, int base, int is_negative, void *result) {}

/* The conversions of integers wider than int. */
#include "digits.h"

char *__long_digits(char *end, va_list *arguments, unsigned base, int *is_negative)
{
    WRITE_DIGITS(long, va_arg(*arguments, long));
}

void __scan_long(struct reader *reader, int base, int is_negative, void *result) { READ_DIGITS(long); }

#ifdef __SIZEOF_LONG_LONG__
char *__long_long_digits(char *end, va_list *arguments, unsigned base, int *is_negative)
{
    WRITE_DIGITS(long long, va_arg(*arguments, long long));
}

void __scan_long_long(struct reader *reader, int base, int is_negative, void *result)
{
    READ_DIGITS(long long);
}
#endif

/* For a program that passes no floating-point number to a variadic function. */
#include "common/stdio/format.h"

void __print_double(struct field *field, va_list *arguments) { __repeat(field, '?', 1); }
void __scan_double(struct reader *reader, enum length length, void *result) {}

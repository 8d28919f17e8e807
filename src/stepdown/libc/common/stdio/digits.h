/* Each integer type gets its own copy of these two loops, so that printing an int on a small machine does
   not link wide division. */
#pragma once
#include "format.h"

/* Take an argument, and write its digits backwards from `end`. `*is_negative` comes in as "is signed". */
#define WRITE_DIGITS(type, argument)                      \
    unsigned type n = argument;                           \
    *is_negative = *is_negative && (signed type)n < 0;    \
    for (n = *is_negative ? -n : n; n != 0;) {            \
        unsigned type rest = n / base;                    \
        *--end = "0123456789abcdef"[n - rest * base];     \
        n = rest;                                         \
    }                                                     \
    return end

#define READ_DIGITS(type)                                          \
    unsigned type n = 0;                                           \
    for (int digit; (digit = __read_digit(reader, base)) >= 0;)    \
        n = n * base + digit;                                      \
    *(unsigned type *)result = is_negative ? -n : n

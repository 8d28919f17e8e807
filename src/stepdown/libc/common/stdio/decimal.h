/* A number as all of its decimal digits. Multiplying or dividing by two never loses one, so printing and
   reading a double through this form is exact, whatever the machine's format. */
#pragma once
#include <float.h>

enum {
    DECIMAL_DIGITS = (DBL_MANT_DIG - DBL_MIN_EXP) / 4 * 3 + DBL_MANT_DIG / 2,
    DECIMAL_SPARE = 10,                /* room for a carry */
    DECIMAL_STEP = __INT_WIDTH__ - 5, /* the most bits that one pass can shift in an int */
};

/* Its value is 0.DIGITS times ten to the `point`. The first digit is not zero; zero has none. */
struct decimal {
    int count, point;
    int is_inexact; /* there were more digits, and not all zeros */
    char digits[DECIMAL_DIGITS + DECIMAL_SPARE];
};

void __decimal_multiply(struct decimal *d, int bits, unsigned addend);
void __decimal_shift(struct decimal *d, int bits);
void __decimal_round(struct decimal *d, int count);

static inline int digit_at(const struct decimal *d, int index)
{
    return index >= 0 && index < d->count ? d->digits[index] : 0;
}

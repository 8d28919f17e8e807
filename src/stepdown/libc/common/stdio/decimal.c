#include <string.h>

#include "decimal.h"

/* Multiply by two to the `bits`, and add `addend` in the place of the last digit. */
void __decimal_multiply(struct decimal *d, int bits, unsigned addend)
{
    char lead[DECIMAL_SPARE];
    int extra = 0;

    for (int i = d->count - 1; i >= 0; i--) {
        unsigned n = ((unsigned)d->digits[i] << bits) + addend;
        addend = n / 10;
        d->digits[i] = n - addend * 10;
    }
    for (; addend != 0; addend /= 10)
        lead[DECIMAL_SPARE - ++extra] = addend % 10;
    memmove(d->digits + extra, d->digits, d->count);
    memcpy(d->digits, lead + DECIMAL_SPARE - extra, extra);
    d->point += extra;
    for (d->count += extra; d->count > DECIMAL_DIGITS;)
        d->is_inexact |= d->digits[--d->count];
}

/* Long division by two to the `bits`, in place. */
static void divide(struct decimal *d, int bits)
{
    unsigned rest = 0, mask = (1U << bits) - 1;
    int written = 0;

    for (int i = 0; (i < d->count || rest != 0) && written < DECIMAL_DIGITS; i++) {
        rest = rest * 10 + digit_at(d, i);
        if (written > 0 || rest > mask)
            d->digits[written++] = rest >> bits;
        else
            d->point--;
        rest &= mask;
    }
    d->is_inexact |= rest != 0;
    d->count = written;
}

/* Multiply by two to the `bits`, which may be negative. */
void __decimal_shift(struct decimal *d, int bits)
{
    for (int step; bits > 0; bits -= step)
        __decimal_multiply(d, step = bits < DECIMAL_STEP ? bits : DECIMAL_STEP, 0);
    for (int step; bits < 0; bits += step)
        divide(d, step = -bits < DECIMAL_STEP ? -bits : DECIMAL_STEP);
}

/* Keep `count` digits, rounding to the nearest and a tie to even. No zeros are left at the end. */
void __decimal_round(struct decimal *d, int count)
{
    while (d->count > 0 && d->digits[d->count - 1] == 0)
        d->count--;
    if (count < d->count) {
        int next = digit_at(d, count), breaks_tie = d->is_inexact || count + 1 < d->count;
        int goes_up = next > 5 || (next == 5 && (breaks_tie || digit_at(d, count - 1) & 1));
        while (count > 0 && d->digits[count - 1] == (goes_up ? 9 : 0))
            count--;
        d->count = count < 0 ? 0 : count;
        if (goes_up && count > 0) {
            d->digits[count - 1]++;
        } else if (goes_up) {
            d->digits[d->count++] = 1;
            d->point++;
        }
    }
}

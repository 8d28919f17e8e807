/* Arithmetic on INTEGER by way of its two halves, of type HALF. Taking it apart costs nothing, as
 * the compiler holds it in words anyway. A digit is half of a half, so that two multiply in one.
 */
typedef unsigned INTEGER whole;
typedef unsigned HALF half;

#define HALF_BITS (BITS / 2)
#define DIGIT_BITS (BITS / 4)
#define DIGIT_MASK (((half)1 << DIGIT_BITS) - 1)
#define LOW(x) ((half)(x))
#define HIGH(x) ((half)((whole)(x) >> HALF_BITS))
#define WHOLE(high, low) ((whole)(half)(high) << HALF_BITS | (half)(low))

whole JOINED(__add, MODE, 3)(whole a, whole b)
{
    half low = LOW(a) + LOW(b);

    return WHOLE(HIGH(a) + HIGH(b) + (low < LOW(b)), low);
}

whole JOINED(__sub, MODE, 3)(whole a, whole b)
{
    return WHOLE(HIGH(a) - HIGH(b) - (LOW(a) < LOW(b)), LOW(a) - LOW(b));
}

whole JOINED(__neg, MODE, 2)(whole a)
{
    return WHOLE(-HIGH(a) - (LOW(a) != 0), -LOW(a));
}

/* These give 0, 1 or 2 for less, equal or greater. */
int JOINED(__ucmp, MODE, 2)(whole a, whole b)
{
    if (HIGH(a) != HIGH(b))
        return HIGH(a) < HIGH(b) ? 0 : 2;
    return LOW(a) == LOW(b) ? 1 : LOW(a) < LOW(b) ? 0 : 2;
}

int JOINED(__cmp, MODE, 2)(INTEGER a, INTEGER b)
{
    if ((a < 0) != (b < 0))
        return a < 0 ? 0 : 2;
    return JOINED(__ucmp, MODE, 2)(a, b);
}

whole JOINED(__ashl, MODE, 3)(whole x, int count)
{
    if (count == 0)
        return x;
    if (count >= HALF_BITS)
        return WHOLE(LOW(x) << (count - HALF_BITS), 0);
    return WHOLE(HIGH(x) << count | LOW(x) >> (HALF_BITS - count), LOW(x) << count);
}

whole JOINED(__lshr, MODE, 3)(whole x, int count)
{
    if (count == 0)
        return x;
    if (count >= HALF_BITS)
        return HIGH(x) >> (count - HALF_BITS);
    return WHOLE(HIGH(x) >> count, LOW(x) >> count | HIGH(x) << (HALF_BITS - count));
}

INTEGER JOINED(__ashr, MODE, 3)(INTEGER x, int count)
{
    return x < 0 ? ~(~(whole)x >> count) : (whole)x >> count;
}

whole JOINED(__mul, MODE, 3)(whole a, whole b)
{
    half a0 = LOW(a) & DIGIT_MASK, a1 = LOW(a) >> DIGIT_BITS;
    half b0 = LOW(b) & DIGIT_MASK, b1 = LOW(b) >> DIGIT_BITS;
    half low = a0 * b0;
    half middle = a1 * b0 + (low >> DIGIT_BITS);
    half other = a0 * b1 + (middle & DIGIT_MASK);
    half high = a1 * b1 + (middle >> DIGIT_BITS) + (other >> DIGIT_BITS);

    return WHOLE(high + LOW(a) * HIGH(b) + HIGH(a) * LOW(b), (other << DIGIT_BITS) + (low & DIGIT_MASK));
}

/* One step of Knuth's Algorithm D: bring a digit down beside *rest, and divide by d, whose top bit is set. */
static half next_digit(half *rest, half digit, half d)
{
    half d1 = d >> DIGIT_BITS, d0 = d & DIGIT_MASK;
    half guess = *rest / d1, left = *rest - guess * d1;

    while (left <= DIGIT_MASK && (guess > DIGIT_MASK || guess * d0 > (left << DIGIT_BITS) + digit)) {
        guess--;
        left += d1;
    }
    *rest = (*rest << DIGIT_BITS) + digit - guess * d;
    return guess;
}

static whole divide_by_half(whole n, half d, int wants_remainder)
{
    half high = HIGH(n) / d, rest = HIGH(n) - high * d, low = LOW(n), quotient;
    int scale = 0;

    for (; (HALF)d > 0; scale++) {
        d += d;
        rest += rest + ((HALF)low < 0);
        low += low;
    }
    quotient = next_digit(&rest, low >> DIGIT_BITS, d) << DIGIT_BITS;
    quotient += next_digit(&rest, low & DIGIT_MASK, d);
    return wants_remainder ? rest >> scale : WHOLE(high, quotient);
}

static whole divide(whole n, whole d, int wants_remainder)
{
    whole rest = HIGH(n);
    half low = LOW(n);

    if (HIGH(d) == 0 && HIGH(n) == 0)
        return wants_remainder ? LOW(n) % LOW(d) : LOW(n) / LOW(d);
    if (HIGH(d) == 0)
        return divide_by_half(n, LOW(d), wants_remainder);
    /* The quotient fits in a half. It enters low at the bottom as the dividend leaves at the top. */
    for (int step = 0; step < HALF_BITS; step++) {
        rest = (rest + rest) | ((HALF)low < 0);
        low += low;
        if (rest >= d) {
            rest -= d;
            low++;
        }
    }
    return wants_remainder ? rest : low;
}

#include "division.h"

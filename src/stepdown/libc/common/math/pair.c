#include "pair.h"

#define SPLITTER ((double)(1L << (DBL_MANT_DIG + 1) / 2) + 1)
#define THIRD PAIR(0xAAAAAAp-25, 0xAAAAAAp-49, 0xAAAAAAp-73, 0xAAAAAAp-97, 0xAAAAAAp-121)
#define FIFTH PAIR(0xCCCCCCp-26, 0xCCCCCCp-50, 0xCCCCCCp-74, 0xCCCCCCp-98, 0xCCCCCCp-122)

static inline pair normalized(double high, double low)
{
    double sum = high + low;

    return (pair){sum, high - sum + low};
}

/* The upper half of the bits of x. Products of such halves are exact. */
static inline double upper(double x)
{
    double big = x * SPLITTER;

    return big - (big - x);
}

pair __pair_add(pair a, pair b)
{
    double sum = a.high + b.high, of_b = sum - a.high;

    return normalized(sum, a.high - (sum - of_b) + (b.high - of_b) + (a.low + b.low));
}

pair __pair_multiply(pair a, pair b)
{
    double a1 = upper(a.high), a2 = a.high - a1, b1 = upper(b.high), b2 = b.high - b1;
    double product = a.high * b.high, error = a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2;

    return normalized(product, error + (a.high * b.low + a.low * b.high));
}

pair __pair_divide(pair a, pair b)
{
    double quotient = a.high / b.high;

    return normalized(quotient, __pair_add(a, times(b, -quotient)).high / b.high);
}

pair __pair_sqrt(pair a)
{
    double root = __square_root(a.high);

    return root == 0 ? a : normalized(root, __pair_add(a, times(exactly(root), -root)).high / (2 * root));
}

/* s + s^3/3 + s^5/5 + ... is atanh s, and with signs that alternate it is atan s. For |s| < 0.2. */
pair __odd_series(pair s, double sign)
{
    pair z = scaled(__pair_multiply(s, s), sign), sum;
    double tail = 0;

    for (int n = 2 * TERMS(13) + 1; n > 5; n -= 2)
        tail = (tail + 1.0 / n) * z.high;
    sum = __pair_multiply(z, plus(FIFTH, tail));
    sum = __pair_multiply(z, __pair_add(THIRD, sum));
    return __pair_add(s, __pair_multiply(s, sum));
}

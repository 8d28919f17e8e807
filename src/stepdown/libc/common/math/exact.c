/* The functions whose results need no rounding. They need only arithmetic, so any format will do. */
#include <errno.h>

#include "pair.h"

#define ALL_WHOLE (1 / DBL_EPSILON) /* from here up, no double has a fraction */

enum { STEPS = 4 };
static const int step_bits[STEPS] = {64, 16, 4, 1};
static const double step_up[STEPS] = {0x1p64, 0x1p16, 0x1p4, 0x1p1};
static const double step_down[STEPS] = {0x1p-64, 0x1p-16, 0x1p-4, 0x1p-1};

/* A short cut for the ordinary numbers of IEEE 754's double format. */
#if DBL_MANT_DIG == 53 && __INT_WIDTH__ == 32 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
enum { EXPONENT_SHIFT = 20, EXPONENT_OF_HALF = 1022, EXPONENT_ALL_ONES = 0x7FF };

typedef union {
    double x;
    struct { unsigned low, high; };
} ieee;

static inline int stored_exponent(ieee number) { return number.high >> EXPONENT_SHIFT & EXPONENT_ALL_ONES; }
static inline int is_ordinary(unsigned stored) { return stored - 1 < EXPONENT_ALL_ONES - 1; }
#define HAS_SHORT_CUT
#endif

double __domain_error(void)
{
    errno = EDOM;
#ifdef NAN
    return NAN;
#else
    return 0;
#endif
}

double __range_error(double result)
{
    errno = ERANGE;
    return result;
}

int __classify(double x, double smallest_normal)
{
    if (is_nan(x) || is_infinite(x))
        return is_nan(x) ? FP_NAN : FP_INFINITE;
    return x == 0 ? FP_ZERO : fabs(x) < smallest_normal ? FP_SUBNORMAL : FP_NORMAL;
}

/* The sign is the first bit in every format that has a negative zero. */
int __signbit(double x)
{
    union { double x; signed char chars[sizeof x]; } stored = {x};

    if (x != 0 || !__DBL_HAS_INFINITY__)
        return x < 0;
    return stored.chars[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 0 : sizeof x - 1] < 0;
}

double fabs(double x) { return x > 0 ? x : x < 0 ? -x : x == 0 ? 0 : x; }
double copysign(double x, double y) { return signbit(x) == signbit(y) ? x : -x; }
double fmin(double x, double y) { return x < y || is_nan(y) ? x : y; }
double fmax(double x, double y) { return x > y || is_nan(y) ? x : y; }
double fdim(double x, double y) { return x <= y ? 0 : x - y; }

double frexp(double x, int *exponent)
{
#ifdef HAS_SHORT_CUT
    ieee number = {x};
    if (is_ordinary(stored_exponent(number))) {
        *exponent = stored_exponent(number) - EXPONENT_OF_HALF;
        number.high -= (unsigned)*exponent << EXPONENT_SHIFT;
        return number.x;
    }
#endif
    double size = fabs(x);

    *exponent = 0;
    if (x == 0 || is_nan(x) || is_infinite(x))
        return x;
    for (int i = 0; i < STEPS; i++) {
        for (; size >= step_up[i] / 2; size *= step_down[i])
            *exponent += step_bits[i];
        for (; size < step_down[i]; size *= step_up[i])
            *exponent -= step_bits[i];
    }
    return x < 0 ? -size : size;
}

/* The largest steps come last, so that only the final one can round. */
double ldexp(double x, int exponent)
{
    int own, left;

#ifdef HAS_SHORT_CUT
    ieee number = {x};
    if (is_ordinary(stored_exponent(number)) && is_ordinary(stored_exponent(number) + (unsigned)exponent)) {
        number.high += (unsigned)exponent << EXPONENT_SHIFT;
        return number.x;
    }
#endif
    x = frexp(x, &own);
    if (x == 0 || is_nan(x) || is_infinite(x))
        return x;
    if (exponent > DBL_MAX_EXP - own)
        return __range_error(x < 0 ? -HUGE_VAL : HUGE_VAL);
    if (exponent < DBL_MIN_EXP - own - (__DBL_HAS_INFINITY__ ? DBL_MANT_DIG : 0))
        return __range_error(x * 0);
    exponent += own;
    left = exponent < 0 ? -exponent : exponent;
    for (int i = STEPS - 1; i >= 0; i--)
        for (; i > 0 ? left & (step_bits[i - 1] - 1) : left; left -= step_bits[i])
            x *= exponent < 0 ? step_down[i] : step_up[i];
    return x;
}

double scalbn(double x, int exponent) { return ldexp(x, exponent); }

double trunc(double x)
{
    double size = fabs(x), whole;

    if (!(size < ALL_WHOLE) || x == 0)
        return x;
    whole = size + ALL_WHOLE - ALL_WHOLE;
    if (whole > size)
        whole--;
    return x < 0 ? -whole : whole;
}

double floor(double x)
{
    double whole = trunc(x);

    return whole > x ? whole - 1 : whole;
}

double ceil(double x) { return -floor(-x); }

double round(double x)
{
    double whole = trunc(x), fraction = x - whole;

    return fraction >= 0.5 ? whole + 1 : fraction <= -0.5 ? whole - 1 : whole;
}

double rint(double x) { return fabs(x - trunc(x)) == 0.5 ? 2 * round(x / 2) : round(x); }
double nearbyint(double x) { return rint(x); }
long lround(double x) { return round(x); }
long lrint(double x) { return rint(x); }

#ifdef __SIZEOF_LONG_LONG__
long long llround(double x) { return round(x); }
long long llrint(double x) { return rint(x); }
#endif

double modf(double x, double *whole)
{
    *whole = trunc(x);
    return copysign(is_infinite(x) ? 0 : x - *whole, x);
}

/* Long division in binary. Each subtraction is of numbers within a factor of two, and so is exact. */
double fmod(double x, double y)
{
    double rest = fabs(x), part = y = fabs(y);

    if (is_nan(x) || is_nan(y))
        return x + y;
    if (y == 0 || is_infinite(x))
        return __domain_error();
    if (rest < y)
        return x;
    while (part <= rest - part)
        part *= 2;
    for (;; part /= 2) {
        if (rest >= part)
            rest -= part;
        if (part == y)
            return x < 0 ? -rest : rest;
    }
}

double remainder(double x, double y)
{
    double size = fabs(y), rest = size <= DBL_MAX / 2 ? fmod(fabs(x), 2 * size) : fabs(x);
    int is_odd = rest >= size;

    if (is_nan(y) || is_infinite(x))
        return fmod(x, y);
    if (is_odd)
        rest -= size;
    if (rest > size - rest || (rest == size - rest && is_odd))
        rest -= size;
    return signbit(x) ? -rest : rest;
}

int ilogb(double x)
{
    int exponent;

    frexp(x, &exponent);
    return x == 0 ? FP_ILOGB0 : isfinite(x) ? exponent - 1 : FP_ILOGBNAN;
}

double logb(double x) { return x == 0 ? __range_error(-HUGE_VAL) : isfinite(x) ? ilogb(x) : fabs(x); }

double nextafter(double x, double y)
{
    double smallest = __DBL_HAS_INFINITY__ ? DBL_MIN * DBL_EPSILON : DBL_MIN, step;
    int exponent;

    if (!(x < y || x > y))
        return x == y ? y : x + y;
    if (x == 0 || is_infinite(x))
        return x == 0 ? copysign(smallest, y) : copysign(DBL_MAX, x);
    if (fabs(frexp(x, &exponent)) == 0.5 && (x < y) == (x < 0))
        exponent--; /* the steps below a power of two are half as long */
    step = exponent < DBL_MIN_EXP ? smallest : ldexp(1, exponent - DBL_MANT_DIG);
    return copysign(x < y ? x + step : x - step, x);
}

/* Roots, exponentials, logarithms and the hyperbolic functions. */
#include "pair.h"

#define FAR_POWER (2.0 * DBL_MAX_EXP) /* e to this overflows, and e to its negative underflows */
#define FAR_FROM_ONE (1 / DBL_EPSILON)

double sqrt(double x) { return x < 0 ? __domain_error() : __square_root(x); }

double hypot(double x, double y)
{
    int exponent;

    if (is_infinite(x) || is_infinite(y))
        return HUGE_VAL;
    x = fabs(x);
    y = fabs(y);
    if (!(x * DBL_EPSILON < y && y * DBL_EPSILON < x))
        return x + y;
    x = frexp(x, &exponent);
    y = ldexp(y, -exponent);
    return ldexp(__pair_sqrt(__pair_add(times(exactly(x), x), times(exactly(y), y))).high, exponent);
}

/* With x = twos * ln 2 + r, gives e^r - 1 = r + r^2/2 * (1 + r/3 * (1 + r/4 * ...)). */
pair __pair_expm1(pair x, int *twos)
{
    double tail = 0;
    pair r;

    *twos = x.high * M_LOG2E + (x.high < 0 ? -0.5 : 0.5);
    r = __pair_add(x, times(LN_2, -*twos));
    for (int n = TERMS(14); n > 3; n--)
        tail = (1 + tail) * r.high / n;
    x = plus(over(plus(r, r.high * tail), 3), 1);
    return __pair_add(r, __pair_multiply(scaled(__pair_multiply(r, r), 0.5), x));
}

double __exponential(pair x)
{
    int twos;

    if (is_nan(x.high) || is_infinite(x.high))
        return x.high < 0 ? 0 : x.high;
    if (fabs(x.high) > FAR_POWER)
        return __range_error(x.high < 0 ? 0 : HUGE_VAL);
    x = plus(__pair_expm1(x, &twos), 1);
    return ldexp(x.high, twos);
}

double exp(double x) { return __exponential(exactly(x)); }
double exp2(double x) { return __exponential(fabs(x) < 2 * FAR_POWER ? times(LN_2, x) : exactly(x)); }

/* e^x - 1, for an x of modest size. */
pair __grown(double x)
{
    int twos;
    pair r = __pair_expm1(exactly(x), &twos);

    return twos ? plus(scaled(plus(r, 1), ldexp(1, twos)), -1) : r;
}

double expm1(double x)
{
    return is_tiny(x) ? x : fabs(x) < DBL_MANT_DIG ? __grown(x).high : x < 0 ? -1 : exp(x);
}

double sinh(double x)
{
    pair t;

    if (!(fabs(x) < DBL_MANT_DIG / 2))
        return x < 0 ? -cosh(x) : cosh(x);
    t = __grown(fabs(x));
    return is_tiny(x) ? x : copysign(__pair_add(t, __pair_divide(t, plus(t, 1))).high / 2, x);
}

double cosh(double x)
{
    pair t = exactly(x = fabs(x));

    if (!(x < DBL_MANT_DIG / 2))
        return __exponential(x < FAR_POWER ? __pair_add(t, negated(LN_2)) : t);
    t = plus(__grown(x), 1);
    return __pair_add(t, __pair_divide(exactly(1), t)).high / 2;
}

double tanh(double x)
{
    pair t;

    if (is_tiny(x) || is_nan(x))
        return x;
    if (fabs(x) > DBL_MANT_DIG / 2)
        return copysign(1, x);
    t = __grown(2 * x);
    return __pair_divide(t, plus(t, 2)).high;
}

/* With x = 2^exponent * m and m near 1, ln m = 2 atanh((m - 1) / (m + 1)). */
pair __pair_log(pair x)
{
    int exponent;
    pair m = {frexp(x.high, &exponent), x.low};

    if (m.high < M_SQRT1_2) {
        m.high *= 2;
        exponent--;
    }
    if (m.low != 0)
        m.low = m.low / x.high * m.high;
    m = __odd_series(__pair_divide(plus(m, -1), plus(m, 1)), 1);
    return __pair_add(times(LN_2, exponent), scaled(m, 2));
}

double __logarithm(pair x, pair of_base)
{
    if (x.high <= 0)
        return x.high < 0 ? __domain_error() : __range_error(-HUGE_VAL);
    if (is_nan(x.high) || is_infinite(x.high))
        return x.high;
    x = __pair_log(x);
    return of_base.high == 1 ? x.high : __pair_divide(x, of_base).high;
}

double log(double x) { return __logarithm(exactly(x), exactly(1)); }
double log2(double x) { return __logarithm(exactly(x), LN_2); }
double log10(double x) { return __logarithm(exactly(x), LN_10); }

double log1p(double x)
{
    return is_tiny(x) ? x : __logarithm(is_infinite(x) ? exactly(x) : plus(exactly(x), 1), exactly(1));
}

/* ln(x + sqrt(x^2 + one)). */
double __area(double x, double one)
{
    if (is_nan(x) || is_infinite(x))
        return x;
    if (x > FAR_FROM_ONE)
        return __pair_add(__pair_log(exactly(x)), LN_2).high;
    return __pair_log(plus(__pair_sqrt(plus(times(exactly(x), x), one)), x)).high;
}

double asinh(double x) { return is_tiny(x * x) ? x : copysign(__area(fabs(x), 1), x); }
double acosh(double x) { return x < 1 ? __domain_error() : __area(x, -1); }

double atanh(double x)
{
    if (fabs(x) >= 1)
        return fabs(x) > 1 ? __domain_error() : __range_error(x * HUGE_VAL);
    if (is_nan(x) || is_tiny(x * x))
        return x;
    return __pair_log(__pair_divide(plus(exactly(x), 1), plus(exactly(-x), 1))).high / 2;
}

double cbrt(double x)
{
    if (x == 0 || is_nan(x) || is_infinite(x))
        return x;
    return copysign(__exponential(over(__pair_log(exactly(fabs(x))), 3)), x);
}

/* For an x that is not negative. */
static double positive_power(double x, double y)
{
    if (x == 1)
        return 1;
    if (x == 0 && y < 0)
        return __range_error(HUGE_VAL);
    if (x == 0 || is_infinite(x) || is_infinite(y))
        return (x > 1) == (y > 0) ? HUGE_VAL : 0;
    if (fabs(y) > 4 * FAR_POWER * FAR_FROM_ONE)
        return __range_error((x > 1) == (y > 0) ? HUGE_VAL : 0);
    return __exponential(times(__pair_log(exactly(x)), y));
}

double pow(double x, double y)
{
    int is_whole = y == trunc(y);

    if (y == 0 || x == 1)
        return 1;
    if (is_nan(x) || is_nan(y))
        return x + y;
    if (y == 2 && fabs(x) < FAR_FROM_ONE)
        return x * x;
    if (x < 0 && !is_whole && !is_infinite(x))
        return __domain_error();
    if (signbit(x) && is_whole && y / 2 != trunc(y / 2))
        return -positive_power(-x, y);
    return positive_power(fabs(x), y);
}

/* The fused multiply-add, and the gamma and error functions. */
#include "pair.h"

double fma(double x, double y, double z)
{
    int of_x, of_y, of_z;
    pair product, sum, rest;

    if (x == 0 || y == 0 || !isfinite(x) || !isfinite(y))
        return x * y + z;
    product = times(exactly(frexp(x, &of_x)), frexp(y, &of_y));
    frexp(z, &of_z);
    of_z -= of_x + of_y;
    if (z == 0)
        return x * y;
    if (!isfinite(z) || of_z > 2 * DBL_MANT_DIG)
        return z;
    z = of_z < -3 * DBL_MANT_DIG ? copysign(ldexp(1, -3 * DBL_MANT_DIG), z) : ldexp(z, -of_x - of_y);
    sum = plus(exactly(product.high), z);
    rest = plus(exactly(sum.low), product.low);
    sum = plus(exactly(sum.high), rest.high);
    /* What is left over matters only if it breaks a tie. */
    if (rest.low != 0 && (rest.low < 0) == (sum.low < 0) && sum.high + 2 * sum.low - sum.high == 2 * sum.low)
        sum.high += 2 * sum.low;
    return ldexp(sum.high, of_x + of_y);
}

/* ln gamma(x) for a positive x: step up until Stirling's series is good enough. */
static pair log_gamma(pair x)
{
    static const double series[] = {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360};
    pair steps = exactly(1), sum;
    double tail = 0;

    for (; x.high < 20; x = plus(x, 1))
        steps = __pair_multiply(steps, x);
    for (int i = 0; i < 5; i++)
        tail = (tail + series[i]) / x.high / x.high;
    sum = __pair_add(__pair_multiply(plus(x, -0.5), __pair_log(x)), negated(x));
    sum = __pair_add(sum, __pair_divide(plus(over(exactly(1), 12), tail), x));
    return __pair_add(sum, __pair_log(__pair_divide(__pair_sqrt(scaled(HALF_PI, 4)), steps)));
}

/* ln |gamma(x)|, by gamma(x) gamma(1 - x) = pi / sin(pi x) if x is negative. */
static pair log_of_size(double x)
{
    pair pi_over_sine;

    if (x > 0)
        return log_gamma(exactly(x));
    pi_over_sine = over(scaled(HALF_PI, 2), sin(M_PI * fabs(x - round(x))));
    return __pair_add(__pair_log(pi_over_sine), negated(log_gamma(plus(exactly(-x), 1))));
}

double lgamma(double x)
{
    if (!isfinite(x) || x == 1 || x == 2)
        return isfinite(x) ? 0 : fabs(x);
    if (x <= 0 && x == trunc(x))
        return __range_error(HUGE_VAL);
    if (is_tiny(x) || x > 1 / DBL_EPSILON / DBL_EPSILON)
        return x < 1 ? -log(fabs(x)) : x * (log(x) - 1);
    return log_of_size(x).high;
}

double tgamma(double x)
{
    if (is_nan(x) || is_tiny(x))
        return x == 0 ? __range_error(copysign(HUGE_VAL, x)) : 1 / x;
    if (x < 0 && x == trunc(x))
        return __domain_error();
    if (x > DBL_MAX_EXP)
        return __range_error(HUGE_VAL);
    return (x < 0 && fmod(floor(x), 2) != 0 ? -1 : 1) * __exponential(log_of_size(x));
}

/* For |x| < 2.5, erf x = 2/sqrt(pi) * (x - x^3/3 + x^5/(2! 5) - ...). */
static pair error_series(double x)
{
    pair term = exactly(x), sum = term, z = times(term, -x);

    for (int n = 1; fabs(term.high) > fabs(x) * (DBL_EPSILON / 65536); n++) {
        term = over(__pair_multiply(term, z), n);
        sum = __pair_add(sum, over(term, 2 * n + 1));
    }
    return __pair_divide(sum, __pair_sqrt(scaled(HALF_PI, 0.5)));
}

/* Further out, erfc x = e^(-x^2) / sqrt(pi) / (x + (1/2) / (x + (2/2) / (x + ...))). */
double erfc(double x)
{
    double size = fabs(x), fraction = size, tail = 0;

    if (is_nan(x) || size < 2.5)
        return is_nan(x) ? x : plus(negated(error_series(x)), 1).high;
    if (size < DBL_MAX_EXP) {
        for (int n = TERMS(60); n > 0; n--)
            fraction = size + n / (2 * fraction);
        tail = __exponential(times(exactly(x), -x)) * (M_2_SQRTPI / 2) / fraction;
    }
    return x < 0 ? 2 - tail : tail;
}

double erf(double x)
{
    if (is_tiny(x))
        return x * M_2_SQRTPI;
    return fabs(x) < 2.5 ? error_series(x).high : copysign(1 - erfc(fabs(x)), x);
}

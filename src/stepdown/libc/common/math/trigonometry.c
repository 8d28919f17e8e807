#include "pair.h"

#define NEAR_ANGLE 8192.0

enum { MANTISSA_BYTES = DBL_MANT_DIG / 8 + 2, FRACTION_BYTES = 3 * MANTISSA_BYTES };

/* 2 / pi in base 256, from just after the point, far enough for the largest double. */
static const unsigned char two_over_pi[] = {
    0xA2, 0xF9, 0x83, 0x6E, 0x4E, 0x44, 0x15, 0x29, 0xFC, 0x27, 0x57, 0xD1, 0xF5, 0x34, 0xDD, 0xC0,
    0xDB, 0x62, 0x95, 0x99, 0x3C, 0x43, 0x90, 0x41, 0xFE, 0x51, 0x63, 0xAB, 0xDE, 0xBB, 0xC5, 0x61,
    0xB7, 0x24, 0x6E, 0x3A, 0x42, 0x4D, 0xD2, 0xE0, 0x06, 0x49, 0x2E, 0xEA, 0x09, 0xD1, 0x92, 0x1C,
    0xFE, 0x1D, 0xEB, 0x1C, 0xB1, 0x29, 0xA7, 0x3E, 0xE8, 0x82, 0x35, 0xF5, 0x2E, 0xBB, 0x44, 0x84,
    0xE9, 0x9C, 0x70, 0x26, 0xB4, 0x5F, 0x7E, 0x41, 0x39, 0x91, 0xD6, 0x39, 0x83, 0x53, 0x39, 0xF4,
    0x9C, 0x84, 0x5F, 0x8B, 0xBD, 0xF9, 0x28, 0x3B, 0x1F, 0xF8, 0x97, 0xFF, 0xDE, 0x05, 0x98, 0x0F,
    0xEF, 0x2F, 0x11, 0x8B, 0x5A, 0x0A, 0x6D, 0x1F, 0x6D, 0x36, 0x7E, 0xCF, 0x27, 0xCB, 0x09, 0xB7,
    0x4F, 0x46, 0x3F, 0x66, 0x9E, 0x5F, 0xEA, 0x2D, 0x75, 0x27, 0xBA, 0xC7, 0xEB, 0xE5, 0xF1, 0x7B,
    0x3D, 0x07, 0x39, 0xF7, 0x8A, 0x52, 0x92, 0xEA, 0x6B, 0xFB, 0x5F, 0xB1, 0x1F, 0x8D, 0x5D, 0x08,
    0x56, 0x03, 0x30, 0x46, 0xFC, 0x7B, 0x6B, 0xAB, 0xF0, 0xCF, 0xBC, 0x20,
};

/* x * 2/pi by long multiplication, leaving out the digits that only add whole turns (Payne and Hanek). */
static pair reduce_exactly(double x, int *quadrant)
{
    unsigned mantissa[MANTISSA_BYTES], column = 0;
    unsigned long carry = 0;
    int exponent, bytes, complement;
    unsigned char fraction[FRACTION_BYTES];
    pair sum = exactly(0);

    frexp(x, &exponent);
    bytes = (exponent + 7) / 8;
    x = ldexp(x, -8 * bytes);
    for (int i = 0; i < MANTISSA_BYTES; i++)
        x = x * 256 - (mantissa[i] = x * 256);
    for (int place = FRACTION_BYTES; place >= 0; place--) {
        for (int i = 0; i < MANTISSA_BYTES && bytes + place - i >= 2; i++)
            carry += mantissa[i] * two_over_pi[bytes + place - i - 2];
        column = carry & 0xFF;
        carry >>= 8;
        if (place > 0)
            fraction[place - 1] = column;
    }
    complement = fraction[0] >= 0x80 ? 0xFF : 0; /* nearer to the next quadrant */
    *quadrant = column + (complement & 1);
    for (int i = FRACTION_BYTES - 1; i >= 0; i--)
        sum = scaled(plus(sum, fraction[i] ^ complement), 1.0 / 256);
    return __pair_multiply(complement ? negated(sum) : sum, HALF_PI);
}

/* What is left of a positive x after the nearest whole number of quarter turns. */
static pair reduce(double x, int *quadrant)
{
    if (x < NEAR_ANGLE) {
        pair rest;
        *quadrant = x * M_2_PI + 0.5;
        rest = plus(times(HALF_PI, -*quadrant), x);
        if (fabs(rest.high) >= x * (1024 * DBL_EPSILON))
            return rest;
    }
    return reduce_exactly(x, quadrant);
}

/* The sine of r plus some quarter turns. cos r is 1 - z/2 * (1 - z/12 * ...), where z = r^2, and
   sin r is r * (1 - z/6 * (1 - z/20 * ...)). */
static pair sine(pair r, int quadrant)
{
    pair z = __pair_multiply(r, r), sum;
    int first = quadrant & 1 ? 1 : 2;
    double tail = 0;

    for (int n = first + 2 * TERMS(8); n > first; n -= 2)
        tail = (1 - tail) * z.high / (n * (n + 1));
    sum = plus(over(plus(z, -z.high * tail), -first * (first + 1)), 1);
    if (first == 2)
        sum = __pair_multiply(r, sum);
    return quadrant & 2 ? negated(sum) : sum;
}

static double circular(double x, int quarter_turns, int is_tangent)
{
    int quadrant;
    pair r, result;

    if (is_nan(x) || is_infinite(x))
        return is_nan(x) ? x : __domain_error();
    if (is_tiny(x))
        return quarter_turns ? 1 : x;
    r = reduce(fabs(x), &quadrant);
    result = sine(r, quadrant + quarter_turns);
    if (is_tangent)
        result = __pair_divide(result, sine(r, quadrant + 1));
    return x < 0 && !quarter_turns ? -result.high : result.high;
}

double sin(double x) { return circular(x, 0, 0); }
double cos(double x) { return circular(x, 1, 0); }
double tan(double x) { return circular(x, 0, 1); }

/* The angle of (x, y), where y is not negative and neither is far from 1 unless the other is.
   Halving the angle twice brings its tangent under 0.2. */
static double angle(pair y, pair x)
{
    int is_backward = x.high < 0, is_steep = y.high > fabs(x.high);
    pair run = is_backward ? negated(x) : x, t = is_steep ? __pair_divide(run, y) : __pair_divide(y, run);

    if (!is_tiny(t.high)) {
        for (int i = 0; i < 2; i++)
            t = __pair_divide(t, plus(__pair_sqrt(plus(__pair_multiply(t, t), 1)), 1));
        t = scaled(__odd_series(t, -1), 4);
    }
    if (is_steep)
        t = __pair_add(HALF_PI, negated(t));
    return is_backward ? __pair_add(scaled(HALF_PI, 2), negated(t)).high : t.high;
}

double atan2(double y, double x)
{
    int exponent;
    double rise = fabs(y);

    if (is_nan(x) || is_nan(y))
        return x + y;
    if (is_infinite(x) || is_infinite(y)) {
        rise = is_infinite(y);
        x = copysign(is_infinite(x), x);
    }
    if (rise == 0)
        return copysign(signbit(x) ? M_PI : 0, y);
    if (x > 0 && rise < x * (DBL_EPSILON / 4))
        return y / x;
    frexp(fmax(rise, fabs(x)), &exponent);
    return copysign(angle(exactly(ldexp(rise, -exponent)), exactly(ldexp(x, -exponent))), y);
}

double atan(double x) { return atan2(x, 1); }

static pair other_side(double x) { return __pair_sqrt(plus(times(exactly(x), -x), 1)); }

double asin(double x)
{
    if (fabs(x) > 1)
        return __domain_error();
    return is_tiny(x) || is_nan(x) ? x : copysign(angle(exactly(fabs(x)), other_side(x)), x);
}

double acos(double x)
{
    return fabs(x) > 1 ? __domain_error() : is_nan(x) ? x : angle(other_side(x), exactly(x));
}

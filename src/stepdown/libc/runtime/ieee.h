/* IEEE 754 arithmetic on REAL, rounding to nearest with ties to even.
 *
 * A number is unpacked into a biased exponent and a significand whose leading 1 is at ONE. That
 * leaves three bits below the last that will be kept; the lowest is set if any 1 was lost beyond it.
 */
#undef BITS
#undef RAW
#if DIGITS == 24
#define BITS 32
#define RAW unsigned __LEAST32_BASE__
#else
#define BITS 64
#define RAW unsigned __LEAST64_BASE__
#endif

#define OWN(name) JOINED(__, name##_, REAL_MODE)
#define FRACTION (DIGITS - 1)
#define TOP_EXPONENT ((1 << (BITS - DIGITS)) - 1)
#define BIAS (TOP_EXPONENT / 2)
#define SIGN ((RAW)1 << (BITS - 1))
#define HIDDEN ((RAW)1 << FRACTION)
#define ONE (HIDDEN << 3)
#define INFINITE ((RAW)TOP_EXPONENT << FRACTION)
#define NOT_A_NUMBER (INFINITE | HIDDEN >> 1)

union OWN(bits) {
    REAL real;
    RAW raw;
};
#define RAW_OF(x) ((union OWN(bits)){.real = (x)}).raw
#define REAL_OF(x) ((union OWN(bits)){.raw = (x)}).real

RAW OWN(shift_down)(RAW x, int count)
{
    RAW kept = count < BITS ? x >> count : 0;

    return kept | (kept == 0 ? x != 0 : kept << count != x);
}

/* x is finite and has no sign. */
RAW OWN(unpack)(RAW x, int *exponent)
{
    *exponent = x >> FRACTION;
    x = (x & (HIDDEN - 1)) << 3;
    if (*exponent != 0)
        return x | ONE;
    for (*exponent = 1; x != 0 && !(x & ONE); x += x)
        --*exponent;
    return x;
}

REAL OWN(pack)(RAW sign, int exponent, RAW x)
{
    int spare;

    if (x == 0)
        return REAL_OF(sign);
    for (; x & -(ONE + ONE); exponent++)
        x = x >> 1 | (x & 1);
    for (; !(x & -(ONE >> 15)); exponent -= 16)
        x <<= 16;
    for (; !(x & ONE); exponent--)
        x += x;
    if (exponent >= TOP_EXPONENT)
        return REAL_OF(sign | INFINITE);
    if (exponent < 1) {
        x = OWN(shift_down)(x, 1 - exponent);
        exponent = 1;
    }
    spare = x & 15;
    /* The leading 1, and any carry from rounding, add to the exponent. */
    x = (x >> 3) + ((RAW)(exponent - 1) << FRACTION);
    if ((spare & 4) && spare != 4)
        x++;
    return REAL_OF(sign | x);
}

REAL JOINED(__add, REAL_MODE, 3)(REAL left, REAL right)
{
    RAW a = RAW_OF(left), b = RAW_OF(right), x = a & ~SIGN, y = b & ~SIGN;
    int exponent, other;

    if (x < y)
        return JOINED(__add, REAL_MODE, 3)(right, left);
    if (x >= INFINITE)
        return (a ^ b) == SIGN ? REAL_OF(NOT_A_NUMBER) : left;
    if (y == 0)
        return x == 0 ? REAL_OF(a & b) : left;
    x = OWN(unpack)(x, &exponent);
    y = OWN(unpack)(y, &other);
    y = OWN(shift_down)(y, exponent - other);
    x = (a ^ b) & SIGN ? x - y : x + y;
    return OWN(pack)(x == 0 ? 0 : a & SIGN, exponent, x);
}

REAL JOINED(__sub, REAL_MODE, 3)(REAL left, REAL right)
{
    return JOINED(__add, REAL_MODE, 3)(left, -right);
}

/* The upper half of x * y. */
RAW OWN(product)(RAW x, RAW y)
{
    RAW high = 0, low = 0;

    for (int step = 0; step < DIGITS + 3; step++, y += y) {
        high = (high + high) | ((low & SIGN) != 0);
        low += low;
        if (y & ONE && (low += x) < x)
            high++;
    }
    return high | (low != 0);
}

RAW OWN(quotient)(RAW x, RAW y)
{
    RAW quotient = 0;

    for (int step = 0; step < DIGITS + 3; step++, x += x) {
        quotient += quotient;
        if (x >= y) {
            x -= y;
            quotient |= 1;
        }
    }
    return quotient | (x != 0);
}

REAL JOINED(__mul, REAL_MODE, 3)(REAL left, REAL right)
{
    RAW sign = (RAW_OF(left) ^ RAW_OF(right)) & SIGN, x = RAW_OF(left) & ~SIGN, y = RAW_OF(right) & ~SIGN;
    int exponent, other;

    if (x >= INFINITE || y >= INFINITE)
        return REAL_OF(x > INFINITE || y > INFINITE || x == 0 || y == 0 ? NOT_A_NUMBER : sign | INFINITE);
    x = OWN(unpack)(x, &exponent) << (BITS - DIGITS - 3);
    y = OWN(unpack)(y, &other);
    return OWN(pack)(sign, exponent + other - BIAS + 1, OWN(product)(x, y));
}

REAL JOINED(__div, REAL_MODE, 3)(REAL left, REAL right)
{
    RAW sign = (RAW_OF(left) ^ RAW_OF(right)) & SIGN, x = RAW_OF(left) & ~SIGN, y = RAW_OF(right) & ~SIGN;
    int exponent, other;

    if (x > INFINITE || y > INFINITE || (x == y && (x == 0 || x == INFINITE)))
        return REAL_OF(NOT_A_NUMBER);
    if (x == INFINITE || y == 0)
        return REAL_OF(sign | INFINITE);
    if (y == INFINITE)
        return REAL_OF(sign);
    x = OWN(unpack)(x, &exponent);
    y = OWN(unpack)(y, &other);
    return OWN(pack)(sign, exponent - other + BIAS, OWN(quotient)(x, y));
}

/* Below zero for less, zero for equal, and above zero for greater or unordered. */
int JOINED(__le, REAL_MODE, 2)(REAL left, REAL right)
{
    RAW a = RAW_OF(left), b = RAW_OF(right);

    if ((a & ~SIGN) > INFINITE || (b & ~SIGN) > INFINITE)
        return 1;
    if (a == b || ((a | b) & ~SIGN) == 0)
        return 0;
    return ((a | b) & SIGN ? b < a : a < b) ? -1 : 1;
}

REAL JOINED(__float, si, REAL_MODE)(int x)
{
    return OWN(pack)(x < 0 ? SIGN : 0, BIAS + FRACTION + 3, x < 0 ? -(unsigned)x : (unsigned)x);
}

int JOINED(__fix, REAL_MODE, si)(REAL real)
{
    int exponent, excess;
    RAW x = OWN(unpack)(RAW_OF(real) & ~SIGN, &exponent);

    excess = BIAS + FRACTION + 3 - exponent;
    x = excess >= BITS || excess <= -WORD_BITS ? 0 : excess < 0 ? x << -excess : x >> excess;
    return RAW_OF(real) & SIGN ? -(unsigned)x : (unsigned)x;
}

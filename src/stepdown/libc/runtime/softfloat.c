/* Floating point for a machine that has none. */
#include "sizes.h"

#if __FLT_HAS_INFINITY__
#define ALGORITHM "ieee.h"
#include "each_real.h"

#if __SIZEOF_DOUBLE__ > __SIZEOF_FLOAT__
/* The macros of ieee.h now describe float. */
#define EXTRA_DIGITS (__DBL_MANT_DIG__ - __FLT_MANT_DIG__)
#define EXTRA_BIAS (__DBL_MAX_EXP__ - __FLT_MAX_EXP__)
#define DOUBLE_SIGN (1ull << 63)
#define DOUBLE_INFINITE (0x7FFull << 52)

double __extendsfdf2(float real)
{
    RAW x = RAW_OF(real) & ~SIGN;
    unsigned long long sign = RAW_OF(real) & SIGN ? DOUBLE_SIGN : 0, wide;
    int exponent;

    if (x >= INFINITE)
        return (union __bits_df){.raw = sign | DOUBLE_INFINITE | (unsigned long long)x << EXTRA_DIGITS}.real;
    wide = __unpack_sf(x, &exponent);
    return __pack_df(sign, exponent + EXTRA_BIAS, wide << EXTRA_DIGITS);
}

float __truncdfsf2(double real)
{
    unsigned long long x = (union __bits_df){.real = real}.raw;
    RAW sign = x & DOUBLE_SIGN ? SIGN : 0;
    int exponent;

    x &= ~DOUBLE_SIGN;
    if (x > DOUBLE_INFINITE)
        return REAL_OF(NOT_A_NUMBER);
    x = __unpack_df(x, &exponent);
    return __pack_sf(sign, exponent - EXTRA_BIAS, __shift_down_df(x, EXTRA_DIGITS));
}
#endif
#endif

/* Each float function rounds the result of its double one, and long double is no wider than double. */
#include <math.h>

float fabsf(float x) { return fabs(x); }
float floorf(float x) { return floor(x); }
float ceilf(float x) { return ceil(x); }
float truncf(float x) { return trunc(x); }
float roundf(float x) { return round(x); }
float rintf(float x) { return rint(x); }
float nearbyintf(float x) { return nearbyint(x); }
float sqrtf(float x) { return sqrt(x); }
float cbrtf(float x) { return cbrt(x); }
float expf(float x) { return exp(x); }
float exp2f(float x) { return exp2(x); }
float expm1f(float x) { return expm1(x); }
float logf(float x) { return log(x); }
float log2f(float x) { return log2(x); }
float log10f(float x) { return log10(x); }
float log1pf(float x) { return log1p(x); }
float sinf(float x) { return sin(x); }
float cosf(float x) { return cos(x); }
float tanf(float x) { return tan(x); }
float asinf(float x) { return asin(x); }
float acosf(float x) { return acos(x); }
float atanf(float x) { return atan(x); }
float sinhf(float x) { return sinh(x); }
float coshf(float x) { return cosh(x); }
float tanhf(float x) { return tanh(x); }
float asinhf(float x) { return asinh(x); }
float acoshf(float x) { return acosh(x); }
float atanhf(float x) { return atanh(x); }
float erff(float x) { return erf(x); }
float erfcf(float x) { return erfc(x); }
float lgammaf(float x) { return lgamma(x); }
float tgammaf(float x) { return tgamma(x); }

float fmodf(float x, float y) { return fmod(x, y); }
float remainderf(float x, float y) { return remainder(x, y); }
float powf(float x, float y) { return pow(x, y); }
float hypotf(float x, float y) { return hypot(x, y); }
float copysignf(float x, float y) { return copysign(x, y); }
float fminf(float x, float y) { return fmin(x, y); }
float fmaxf(float x, float y) { return fmax(x, y); }
float fdimf(float x, float y) { return fdim(x, y); }
float atan2f(float y, float x) { return atan2(y, x); }

float frexpf(float x, int *exponent) { return frexp(x, exponent); }
float ldexpf(float x, int exponent) { return ldexp(x, exponent); }
float scalbnf(float x, int exponent) { return ldexp(x, exponent); }
long lroundf(float x) { return lround(x); }
long lrintf(float x) { return lrint(x); }

float modff(float x, float *whole)
{
    double wide, fraction = modf(x, &wide);

    *whole = wide;
    return fraction;
}

long double fabsl(long double x) { return fabs(x); }
long double floorl(long double x) { return floor(x); }
long double ceill(long double x) { return ceil(x); }
long double roundl(long double x) { return round(x); }
long double truncl(long double x) { return trunc(x); }
long double sqrtl(long double x) { return sqrt(x); }
long double cbrtl(long double x) { return cbrt(x); }
long double expl(long double x) { return exp(x); }
long double logl(long double x) { return log(x); }
long double log2l(long double x) { return log2(x); }
long double log10l(long double x) { return log10(x); }
long double sinl(long double x) { return sin(x); }
long double cosl(long double x) { return cos(x); }
long double tanl(long double x) { return tan(x); }
long double asinl(long double x) { return asin(x); }
long double acosl(long double x) { return acos(x); }
long double atanl(long double x) { return atan(x); }
long double fmodl(long double a, long double b) { return fmod(a, b); }
long double powl(long double a, long double b) { return pow(a, b); }
long double atan2l(long double a, long double b) { return atan2(a, b); }
long double hypotl(long double a, long double b) { return hypot(a, b); }

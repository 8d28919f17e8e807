/* For a machine with no square root instruction. */
#include "common/math/pair.h"

/* Newton's method. The last step works in pairs, and so rounds correctly. */
double __square_root(double x)
{
    int exponent;
    double root;

    if (x == 0 || is_nan(x) || is_infinite(x))
        return x;
    x = frexp(x, &exponent);
    if (exponent & 1) {
        x *= 2;
        exponent--;
    }
    root = (x + 1) / 2;
    for (int bits = 4; bits < DBL_MANT_DIG; bits *= 2)
        root = (root + x / root) / 2;
    root += plus(times(exactly(root), -root), x).high / (2 * root);
    return ldexp(root, exponent / 2);
}

/* The four divisions of INTEGER, from divide(n, d, wants_remainder). */

static inline unsigned INTEGER magnitude(INTEGER x)
{
    return x < 0 ? -(unsigned INTEGER)x : (unsigned INTEGER)x;
}

unsigned INTEGER JOINED(__udiv, MODE, 3)(unsigned INTEGER n, unsigned INTEGER d)
{
    return divide(n, d, 0);
}

unsigned INTEGER JOINED(__umod, MODE, 3)(unsigned INTEGER n, unsigned INTEGER d)
{
    return divide(n, d, 1);
}

INTEGER JOINED(__div, MODE, 3)(INTEGER n, INTEGER d)
{
    unsigned INTEGER quotient = magnitude(n) / magnitude(d);

    return (n < 0) != (d < 0) ? -quotient : quotient;
}

INTEGER JOINED(__mod, MODE, 3)(INTEGER n, INTEGER d)
{
    unsigned INTEGER rest = magnitude(n) % magnitude(d);

    return n < 0 ? -rest : rest;
}

/* Unsigned division and shifts by a variable, from the signed MUL and DIV that the machine has. */
#define FOUR(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)

enum { TOP_BIT = 23 };

static const unsigned powers[] = {FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20)};

unsigned __udivsi3(unsigned n, unsigned d)
{
    unsigned quotient;

    if ((int)d < 0)
        return n >= d;
    if ((int)n >= 0)
        return (int)n / (int)d;
    quotient = (unsigned)((int)(n >> 1) / (int)d) * 2;
    return quotient + (n - quotient * d >= d);
}

unsigned __umodsi3(unsigned n, unsigned d) { return n - n / d * d; }

unsigned __ashlsi3(unsigned x, int count) { return count < 0 || count > TOP_BIT ? 0 : x * powers[count]; }

unsigned __lshrsi3(unsigned x, int count)
{
    return count <= 0 ? x : count > TOP_BIT ? 0 : (unsigned)((int)(x >> 1) / (int)powers[count - 1]);
}

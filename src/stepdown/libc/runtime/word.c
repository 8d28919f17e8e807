/* Multiplying, dividing and shifting a word, on a machine that can only add and mask. */
#include "sizes.h"

unsigned __mulsi3(unsigned a, unsigned b)
{
    unsigned product = 0;

    if ((int)b < 0) {
        a = -a;
        b = -b;
    }
    for (unsigned bit = 1; b != 0; bit += bit, a += a)
        if (b & bit) {
            product += a;
            b -= bit;
        }
    return product;
}

unsigned __ashlsi3(unsigned x, int count)
{
    for (; count > 0; count--)
        x += x;
    return x;
}

/* The bits that stay are carried, one by one, out of the top of x and into the bottom of the result. */
unsigned __lshrsi3(unsigned x, int count)
{
    unsigned result = 0;

    for (count -= WORD_BITS; count < 0; count++) {
        result += result;
        if ((int)x < 0)
            result++;
        x += x;
    }
    return result;
}

int __ashrsi3(int x, int count)
{
    return x < 0 ? ~__lshrsi3(~x, count) : __lshrsi3(x, count);
}

/* Long division. As the dividend leaves n at the top, the quotient enters at the bottom. */
static unsigned divide(unsigned n, unsigned d, int wants_remainder)
{
    unsigned rest = 0;
    int steps = WORD_BITS;

    if (n < d)
        return wants_remainder ? n : 0;
    if ((int)d < 0)
        return wants_remainder ? n - d : 1;
    for (; (int)n > 0; steps--)
        n += n;
    for (; steps > 0; steps--) {
        rest += rest;
        if ((int)n < 0)
            rest++;
        n += n;
        if ((int)(rest - d) >= 0) {
            rest -= d;
            n++;
        }
    }
    return wants_remainder ? rest : n;
}

#define INTEGER int
#define MODE si
#include "division.h"

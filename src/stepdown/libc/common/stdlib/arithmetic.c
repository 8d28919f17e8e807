#include <stdlib.h>

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
div_t div(int dividend, int divisor) { return (div_t){dividend / divisor, dividend % divisor}; }
ldiv_t ldiv(long dividend, long divisor) { return (ldiv_t){dividend / divisor, dividend % divisor}; }

#ifdef __SIZEOF_LONG_LONG__
long long llabs(long long n) { return n < 0 ? -n : n; }

lldiv_t lldiv(long long dividend, long long divisor)
{
    return (lldiv_t){dividend / divisor, dividend % divisor};
}
#endif

/* The additive generator x[n] = x[n-3] + x[n-31], seeded as the GNU C library seeds it, so that a program
   gives the output that it gives on Linux. A narrower int gets the top bits. */
enum { LAG = 31, SHORT_LAG = 3, WARM_UP = 10 * LAG };

static unsigned long history[LAG];
static int oldest = -1;

void srand(unsigned seed)
{
    long x = history[0] = seed ? seed : 1;

    for (int i = 1; i < LAG; i++) {
        /* x * 16807 mod (2^31 - 1) by Schrage's method, which stays within 32 bits */
        x = x % 127773 * 16807 - x / 127773 * 2836;
        history[i] = x += x < 0 ? 2147483647 : 0;
    }
    oldest = SHORT_LAG;
    for (int i = 0; i < WARM_UP; i++)
        rand();
}

int rand(void)
{
    unsigned long x;

    if (oldest < 0)
        srand(1);
    x = history[oldest] += history[oldest < SHORT_LAG ? oldest + LAG - SHORT_LAG : oldest - SHORT_LAG];
    if (++oldest == LAG)
        oldest = 0;
    return x >> (33 - __INT_WIDTH__) & RAND_MAX;
}

long random(void) { return rand(); }
void srandom(unsigned seed) { srand(seed); }

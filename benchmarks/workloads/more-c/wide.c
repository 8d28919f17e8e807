/* Thousands of warm blocks and no hot one: 512 different procedures, each called as often as the rest. */
#include <stdio.h>

static unsigned cells[64];

#define PROCEDURE(n)                                     \
    static __attribute__((noinline)) unsigned p##n(unsigned x) \
    {                                                    \
        if (x & 1u << 0##n % 7)                          \
            cells[0##n % 64] += x >> 0##n % 13;          \
        else                                             \
            cells[(0##n + 5) % 64] ^= x + 0##n;          \
        for (int i = 0; i < 2 + 0##n % 3; i++)           \
            x = x * 33 + cells[(x >> 5) % 64];           \
        return x + 0##n;                                 \
    }
#define CALL(n) x = p##n(x);
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SIXTY_FOUR(f, n) \
    EIGHT(f, n##0) EIGHT(f, n##1) EIGHT(f, n##2) EIGHT(f, n##3) EIGHT(f, n##4) EIGHT(f, n##5) EIGHT(f, n##6) EIGHT(f, n##7)
#define ALL(f) \
    SIXTY_FOUR(f, 0) SIXTY_FOUR(f, 1) SIXTY_FOUR(f, 2) SIXTY_FOUR(f, 3) SIXTY_FOUR(f, 4) SIXTY_FOUR(f, 5) SIXTY_FOUR(f, 6) SIXTY_FOUR(f, 7)

ALL(PROCEDURE)

int main(void)
{
    unsigned x = 1;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        ALL(CALL)
    }
    printf("wide %u\n", x);
    return 0;
}

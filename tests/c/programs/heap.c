#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

enum { BLOCKS = 16 };

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }

static void churn(void)
{
    static char *blocks[BLOCKS];
    static unsigned sizes[BLOCKS];
    unsigned state = 1;

    for (int round = 0; round < 150; round++) {
        unsigned k = (state = (state * 75 + 74) & 0x3FFF) / 64 % BLOCKS;
        unsigned size = state % (round & 3 ? 24 : 200) + 1;
        if (blocks[k])
            CHECK(blocks[k][0] == k && memcmp(blocks[k], blocks[k] + 1, sizes[k] - 1) == 0);
        if (round % 3 == 0 && blocks[k]) {
            blocks[k] = realloc(blocks[k], size);
            CHECK(blocks[k][(size < sizes[k] ? size : sizes[k]) - 1] == k);
        } else {
            free(blocks[k]);
            blocks[k] = malloc(size);
        }
        memset(blocks[k], k, sizes[k] = size);
    }
    for (int k = 0; k < BLOCKS; k++)
        free(blocks[k]);
}

int main(void)
{
    int items[] = {31, 12, 35, 11, 20, 30, 2}, sorted[] = {2, 12, 11, 20, 31, 35, 30}, key = 25;
    char *first = malloc(1000), *zeros;

    free(first);
    churn();
    CHECK(malloc(SIZE_MAX) == NULL && calloc(SIZE_MAX / 2, 4) == NULL && malloc(SIZE_MAX - 200) == NULL);
    zeros = calloc(250, 4);
    CHECK(zeros == first); /* everything has merged again */
    CHECK(zeros[0] == 0 && memcmp(zeros, zeros + 1, 999) == 0);
    qsort(items, 7, sizeof *items, by_tens);
    CHECK(memcmp(items, sorted, sizeof items) == 0);
    CHECK(bsearch(&key, items, 7, sizeof key, by_tens) == items + 3);
}

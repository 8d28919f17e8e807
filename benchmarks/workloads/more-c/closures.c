/* An expression interpreter that calls through function pointers, beside a hash table and 64-bit arithmetic. */
#include <stdio.h>
#include <stdlib.h>

struct term {
    unsigned (*value)(const struct term *, unsigned);
    const struct term *a, *b;
    unsigned number;
};

#define A t->a->value(t->a, x)
#define B t->b->value(t->b, x)
static unsigned number(const struct term *t, unsigned x) { return t->number; }
static unsigned variable(const struct term *t, unsigned x) { return x; }
static unsigned sum(const struct term *t, unsigned x) { return A + B; }
static unsigned product(const struct term *t, unsigned x) { return (unsigned long long)A * B >> 7; }
static unsigned choice(const struct term *t, unsigned x) { return x & t->number ? A : B; }
static unsigned residue(const struct term *t, unsigned x) { return A % (B | 1); }

static unsigned seed = 3;
static unsigned next(void) { return (seed = seed * 1664525 + 1013904223) >> 8; }

static const struct term *grow(int depth)
{
    static unsigned (*const kinds[])(const struct term *, unsigned) = {number, variable, sum, sum, product, choice, residue};
    struct term *t = malloc(sizeof *t);
    t->value = kinds[depth ? 2 + next() % 5 : next() % 2];
    t->number = 1u << next() % 12;
    t->a = depth ? grow(depth - 1) : NULL;
    t->b = depth ? grow(depth - 1) : NULL;
    return t;
}

int main(void)
{
    static unsigned table[1 << 16];
    const struct term *t = grow(7);
    unsigned distinct = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    for (unsigned x = 0; x < 100u * rounds; x++) {
        unsigned key = t->value(t, x) % 40000 + 1, slot = key * 2654435761u >> 16;
        while (table[slot] && table[slot] != key)
            slot = (slot + 1) & 0xffff;
        distinct += !table[slot];
        table[slot] = key;
    }
    printf("closures %u\n", distinct);
    return 0;
}

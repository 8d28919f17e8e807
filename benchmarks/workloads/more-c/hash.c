/* Counting words in a chained hash table that grows, with the string functions of the C library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { struct entry *next; unsigned hash, count; char word[]; };
static struct entry **buckets;
static unsigned size, used, seed = 3;

static unsigned next_random(void) { return (seed = seed * 1103515245 + 12345) >> 16; }

static void grow(void)
{
    unsigned larger = size ? 2 * size + 1 : 31;
    struct entry **fresh = calloc(larger, sizeof *fresh), *next;
    for (unsigned i = 0; i < size; i++)
        for (struct entry *e = buckets[i]; e; e = next)
            next = e->next, e->next = fresh[e->hash % larger], fresh[e->hash % larger] = e;
    free(buckets);
    buckets = fresh, size = larger;
}

static unsigned count(const char *word)
{
    unsigned hash = 5381;
    for (const char *c = word; *c; c++)
        hash = hash * 33 ^ *c;
    if (used >= size)
        grow();
    struct entry **link = &buckets[hash % size];
    while (*link && strcmp((*link)->word, word))
        link = &(*link)->next;
    if (!*link) {
        *link = calloc(1, sizeof **link + strlen(word) + 1);
        (*link)->hash = hash, used++;
        strcpy((*link)->word, word);
    }
    return ++(*link)->count;
}

int main(void)
{
    static char text[40000];
    unsigned sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        for (unsigned i = 0; i < sizeof text - 1; i++)
            text[i] = " etaoin ,s"[next_random() % 10];
        for (char *word = strtok(text, " ,"); word; word = strtok(NULL, " ,"))
            sum += count(word);
        if (rounds % 8)
            continue;
        for (unsigned i = 0; i < size; i++)
            for (struct entry *e; (e = buckets[i]); free(e))
                buckets[i] = e->next, used--;
    }
    printf("hash %u\n", sum);
    return 0;
}

/* What GCC takes beyond C99, and what it only warns about. */
#include "check.h"

typedef struct { int value; struct node *next; } node; /* the tag is missing */

static int calls;
static int count(int n) { calls++; return n; }
static int compare(int *a, int *b) { return *a - *b; }
static add(a, b) { return a + b; }

static int kind(long n)
{
    switch (count(0) + n) {
    case -2000000000L ... -1: return -1;
    case '0' ... '9': case '.': return 1;
    case 'a' ... 'f': n = 0;
    case 'g' ... 'g': return n ? 2 : 3;
    default: return 0;
    }
}

static void ranges(void)
{
    static const int table[] = {[1 ... 3] = 7, 8, [2] = 5};
    int seed = 4, grid[3][3] = {[0 ... 1][1 ... 2] = seed + 1};
    struct { int x, y; } points[3] = {[0 ... 2] = {1, 2}, [1 ... 2].y = 9};

    CHECK(kind(-70000) == -1 && kind(-1) == -1 && kind(0) == 0 && calls == 3);
    CHECK(kind('/') == 0 && kind('0') == 1 && kind('9') == 1 && kind(':') == 0 && kind('.') == 1);
    CHECK(kind('a') == 3 && kind('g') == 2);
    CHECK(sizeof table == 5 * sizeof(int) && table[0] == 0 && table[1] == 7 && table[2] == 5 && table[4] == 8);
    CHECK(grid[0][0] == 0 && grid[0][1] == 5 && grid[1][2] == 5 && grid[2][2] == 0);
    CHECK(points[0].y == 2 && points[2].x == 1 && points[2].y == 9);
}

static void omitted_middle(void)
{
    static int folded = 0 ?: 3 ?: 4;
    char *none = 0, *name = none ?: "x";

    calls = 0;
    CHECK((count(5) ?: count(6)) == 5 && calls == 1);
    CHECK((count(0) ?: 70000L) == 70000L && folded == 3 && *name == 'x');
}

#pragma pack(push, 1)
struct header { char kind; long size; };
#pragma pack(2)
static struct { char kind; long size; const char *name; } fixed[] = {{1, 2, "a"}, {3, 70000L, "b"}};
#pragma pack(pop)
struct roomy { char kind; long size; };

static void built_ins(int size)
{
    char *first = __builtin_alloca(size), *second = __builtin_alloca(size);
    struct header packed[2] = {{1, 70000L}, {2, 80000L}};

    for (int i = 0; i < size; i++)
        first[i] = 1, second[i] = 2;
    CHECK(first[0] + first[size - 1] + second[0] + second[size - 1] == 6);
    CHECK(sizeof packed[0] == 1 + sizeof(long) && packed[1].size - packed[0].size == 10000);
    CHECK(fixed[size / 20].kind == 3 && fixed[size / 20].size == 70000L && *fixed[size / 20].name == 'b');
    CHECK(sizeof(struct roomy) == _Alignof(long) + sizeof(long));
    CHECK(__builtin_popcount(size) == 2 && __builtin_ctz(size) == 2 && __builtin_ffs(size) == 3);
    CHECK(__builtin_clzl(size) == sizeof(long) * __CHAR_BIT__ - 5 && __builtin_parity(size + 1));
    CHECK(__builtin_bswap32(0x12345600 + size) == 0x14563412);
}

int main(void)
{
    int three = 3, *length = &three, numbers[*length];
    char word[4] = "100";
    node last = {2, NULL}, first = {1, &last}, *second = first.next;

    ranges();
    built_ins(20);
    omitted_middle();
    numbers[0] = 3, numbers[1] = 1, numbers[2] = 2;
    qsort(numbers, 3, sizeof(int), compare);
    CHECK(sizeof numbers == 3 * sizeof(int) && numbers[0] == 1 && numbers[2] == 3);
    word[2] = NULL;
    CHECK(strlen(&word) == 2 && word[1] != NULL && word[2] == NULL && "\%"[0] == '%');
    CHECK(second->value == 2 && first.next == &last);
    CHECK(add(2, 3) == 5 && later(4) == 8);
    return 0;
}

int later(int n) { return 2 * n; }

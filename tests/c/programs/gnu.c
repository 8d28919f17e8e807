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

int main(void)
{
    int three = 3, *length = &three, numbers[*length];
    char word[4] = "100";
    node last = {2, NULL}, first = {1, &last}, *second = first.next;

    ranges();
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

/* GNU C's initialisers, and values that are given twice. */
#include "check.h"

struct nothing {};
struct gap { char before; struct nothing gap; char after; };
struct flags { struct nothing first; unsigned low : 3, high : 3; };
struct point { int x, y; };
struct polygon { int count; struct point corners[]; };
struct message { char kind; char text[]; };

static struct gap gap = {1, (struct nothing){}, 2};
static struct nothing nothings[3] = {{}, {}};
static struct polygon triangle = {3, {{1, 2}, {3, 4}, {5}}};
static int after_triangle = 77;
static struct polygon unbraced = {2, 6, 7, 8};
static int after_unbraced = 88;
static struct polygon sparse = {.corners[2].x = 9, .count = 3};
static struct polygon blank = {2, {{}, {}}};
static int after_blank = 99;
static const struct message greeting = {'g', "hello"};
static struct polygon twice = {.corners = {{1, 2}, {3, 4}}, .corners = {{5}, {}}};
static int table[6] = {1, 2, 3, 4, [1] = 20, 30, [5] = 60, [0 ... 1] = 7};
static int calls;

static struct nothing make_nothing(void)
{
    struct nothing made;
    calls++;
    return made;
}

static int around(int left, struct nothing middle, int right) { return left - right; }

static void empty_structures(void)
{
    struct nothing one = {}, other = make_nothing();
    struct flags flags = {.low = 5, .first = make_nothing(), .high = 2};
    struct gap local = {3, one, 4};

    one = other;
    CHECK(sizeof(struct nothing) == 0 && sizeof nothings == 0 && sizeof gap == 2);
    CHECK(gap.before == 1 && gap.after == 2 && local.before == 3 && local.after == 4);
    CHECK(flags.low == 5 && flags.high == 2 && calls == 2);
    CHECK(around(9, one, 4) == 5 && around(1, make_nothing(), 1) == 0 && calls == 3);
}

static void members_of_no_length(int last)
{
    static struct message inner = {'i', {'a', 'b'}};

    CHECK(sizeof triangle == sizeof(int) && triangle.corners[1].y == 4);
    CHECK(triangle.corners[last].x == 5 && triangle.corners[last].y == 0);
    CHECK(unbraced.corners[1].x == 8 && unbraced.corners[1].y == 0);
    CHECK(sparse.corners[last].x == 9 && sparse.corners[last].y == 0 && sparse.corners[0].x == 0);
    CHECK(twice.corners[0].x == 5 && twice.corners[0].y == 0 && twice.corners[1].x == 0);
    CHECK(greeting.text[4] == 'o' && greeting.text[last + 3] == 0 && inner.text[1] == 'b');
    triangle.corners[last].y = unbraced.corners[1].y = blank.corners[1].y = -1;
    CHECK(after_triangle++ == 77 && after_unbraced++ == 88 && after_blank++ == 99);
}

int main(void)
{
    const struct point origin = {10, 11};
    struct point pair[2] = {(struct point)origin, [1] = origin, [1].y = 12, [1].x = 13};
    int width = 3, grid[2][3] = {{0}, {4, 5, 6}}, (**rows)[width] = &(int (*)[width]){grid};

    CHECK((*rows)[1][2] == 6);
    empty_structures();
    members_of_no_length(2);
    CHECK(pair[0].y == 11 && pair[1].x == 13 && pair[1].y == 12 && ((struct point)origin).x == 10);
    CHECK(table[0] == 7 && table[1] == 7 && table[2] == 30 && table[3] == 4 && !table[4] && table[5] == 60);
    return 0;
}

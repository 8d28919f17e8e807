/* GNU C's initialisers, and values that are given twice. */
#include "check.h"

struct point { int x, y; };
struct polygon { int count; struct point corners[]; };
struct message { char kind; char text[]; };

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
    struct point pair[2] = {origin, [1] = origin, [1].y = 12, [1].x = 13};
    int width = 3, grid[2][3] = {{0}, {4, 5, 6}}, (**rows)[width] = &(int (*)[width]){grid};

    CHECK((*rows)[1][2] == 6);
    members_of_no_length(2);
    CHECK(pair[0].y == 11 && pair[1].x == 13 && pair[1].y == 12);
    CHECK(table[0] == 7 && table[1] == 7 && table[2] == 30 && table[3] == 4 && !table[4] && table[5] == 60);
    return 0;
}

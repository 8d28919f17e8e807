#include <limits.h>
#include <stdbool.h>

#include "check.h"

static int calls, shared;

static int count(int n) { return calls++, n; }
static int change_shared(void) { return shared = 10, 1; }
static signed char narrowed(int n) { return n; }
static int add(int a, int b) { return a + b; }
static int (*pick(void))(int, int) { return add; }

static void integers(int seven, unsigned char top)
{
    long wide = INT_MAX;
    bool flag = seven;
    short small = 100;

    CHECK(-seven / 2 == -3 && -seven % 2 == -1 && -seven >> 1 == -4 && (unsigned)-seven > INT_MAX);
    CHECK(++top == 0 && top-- == 0 && top == UCHAR_MAX && narrowed(top) == -1);
    CHECK(flag == 1 && (flag += 2) == 1 && --flag == 0 && --flag == 1);
    CHECK((small /= -seven) == -14 && (small <<= 2L) == -56 && !small == 0 && ~small == 55);
    CHECK(wide - seven + 7 == INT_MAX && (wide & 0) == 0);
}

static void order(void)
{
    int a[3] = {0}, *p = a;

    CHECK(!(count(0) && count(1)) && calls == 1 && (count(2) || count(3)) == 1 && calls == 2);
    CHECK((count(0) ? count(1) : count(5)) == 5 && sizeof count(1) == sizeof(int) && calls == 4);
    *p++ += 4;
    a[count(2)]--;
    CHECK(p == a + 1 && a[0] == 4 && 2[a] == -1 && calls == 5);
    shared += change_shared();
    CHECK(shared == 11 && (**pick())(2, 3) == 5);
    CHECK(({ int t = shared; t * 2; }) == 22);
}

static void pointers(void)
{
    struct three { char c[3]; } row[5], *last = &row[4];
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*line)[3] = grid;

    CHECK(last - row == 4 && row - last == -4 && last - 1L == row + 3 && last > row);
    CHECK((*++line)[1] == 5 && line[-1][2] == 3 && (char *)(&grid + 1) - (char *)grid == sizeof grid);
}

static void floats(double half)
{
    int n = 7;
    float f = n;

    CHECK((n *= half) == 3 && (int)(-f * half) == -3 && f++ == 7 && f == 8);
    CHECK(half && !(half - half) && (bool)half && (unsigned char)(half * 400) == 200);
}

static int stepped(int n, int a[n++]) { return n; }

static int row_length(int n, int *first) { return (int *)((int (*)[n]){(void *)first} + 1) - first; }

static void bit_field_types(void)
{
    struct { unsigned small : 3; } s = {1};

    CHECK((0, s.small) - 2 < 0 && (s.small = 1) - 2 < 0);
    CHECK((unsigned)(s.small = 1) - 2 > 0 && sizeof(0, +s.small) == sizeof(int));
}

int main(void)
{
    bit_field_types();
    CHECK(stepped(1, 0) == 2 && row_length(3, (int[3]){0}) == 3);
    integers(7, UCHAR_MAX);
    order();
    pointers();
    floats(0.5);
}

#include "check.h"

int tentative, tentative;

inline int square(int n) { return n * n; }

int old_style(c, n) char c; int n; { return c + n; }

static int classify(long n)
{
    int result = 0;

    switch (n) {
    case -1: result += 1;
    default: result += 10; break;
    case 100000: if (0) { case 2: result = 5; } result += 100;
    }
    return result;
}

static int next_ticket(void)
{
    static int last = 40;

    return ++last;
}

static int corner(int rows, int columns, int grid[rows][columns]) { return grid[rows - 1][columns - 1]; }

static void variable_lengths(int n)
{
    int grid[n][n + 1], rounds = 0;
    typedef char text[n++];
    char *first = 0;

    grid[2][3] = 77;
    CHECK(sizeof grid == 12 * sizeof(int) && sizeof(text) == 3 && n == 4 && corner(3, 4, grid) == 77);
again:
    for (int i = 0; i < 3; i++) {
        char space[n * 25];
        first = first ? first : space;
        CHECK(space == first); /* each way out gives the room back */
        if (i == 0)
            continue;
        if (i == 2 && rounds++ == 0)
            goto again;
    }
}

int main(void)
{
    int n = 0, sum = 0;

    do {
        if (n % 2)
            continue;
        for (int n = 0;; n++)
            if (n == 3)
                break;
            else
                sum += n;
    } while (++n < 4);
    CHECK(sum == 6 && n == 4);
    CHECK(classify(-1) == 11 && classify(7) == 10 && classify(100000) == 100 && classify(2) == 105);
    CHECK(next_ticket() == 41 && next_ticket() == 42 && square(3) == 9 && old_style('a', 1) == 'b');
    {
        int tentative = 5;
        {
            extern int tentative;
            CHECK(tentative == 0 && __func__[0] == 'm');
        }
    }
    variable_lengths(3);
}

/* A program here prints the line of each check that fails. The checks hold for any data model. */
#include <stdio.h>

static void check(int holds, int line)
{
    if (!holds)
        printf("line %d\n", line);
}

#define CHECK(test) check((test) != 0, __LINE__)

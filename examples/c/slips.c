/* Two slips that compile, and the warnings that they get. */
#include <stdio.h>

int main(void)
{
    double half = 0.5;
    int count = 3;

    if (count = 0)
        printf("%d\n", half);
    return 0;
}

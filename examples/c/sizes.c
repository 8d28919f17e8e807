/* Each machine has its own idea of an int. Try -m lc3 and -m sicxe. */
#include <limits.h>
#include <stdio.h>

int main(void)
{
    printf("a char has %d bits, an int takes %d, and INT_MAX is %d\n", CHAR_BIT, (int)sizeof(int), INT_MAX);
    return 0;
}

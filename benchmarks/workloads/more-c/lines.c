/* A log that is flushed line by line, so there is a system call every thousand instructions. */
#include <stdio.h>

int main(void)
{
    unsigned state = 1;
    int count;
    if (scanf("%d", &count) != 1)
        return 1;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int line = 0; line < count; line++) {
        state = state * 1103515245 + 12345;
        printf("%7d %s %08x\n", line, state >> 31 ? "high" : "low", state);
    }
    return 0;
}

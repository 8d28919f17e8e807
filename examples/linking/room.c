/* Uses a routine and a variable of the library: stepdown run room.c shapes.c */
#include <stdio.h>

extern int calls;
int area(int width, int height);

int main(void)
{
    int first = area(6, 7);
    int second = area(-2, 5);
    printf("%d and %d, after %d calls\n", first, second, calls);
    return 0;
}

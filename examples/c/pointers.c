/* Sorts four numbers. Stop in swap, and look at the stack. */
#include <stdio.h>

void swap(int *a, int *b)
{
    int kept = *a;
    *a = *b;
    *b = kept;
}

void sort(int *v, int n)
{
    for (int i = 1; i < n; i++)
        for (int j = i; j > 0 && v[j] < v[j - 1]; j--)
            swap(&v[j], &v[j - 1]);
}

int main(void)
{
    int numbers[4] = {31, 4, 15, 9};
    sort(numbers, 4);
    for (int i = 0; i < 4; i++)
        printf("%d\n", numbers[i]);
    return 0;
}

/* A heap that keeps growing and shrinking: `free` gives memory back with a system call for each page. */
#include <stdio.h>
#include <stdlib.h>

struct page {
    struct page *below;
    unsigned words[600];
};

int main(void)
{
    unsigned sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    for (int round = 0; round < rounds; round++) {
        struct page *top = NULL;
        for (int depth = 0; depth < 200 + round % 300; depth++) {
            struct page *page = malloc(sizeof *page);
            for (int i = 0; i < 600; i++)
                page->words[i] = top ? top->words[i] * 5 + depth : sum ^ (i * i + round);
            page->below = top;
            top = page;
        }
        while (top) {
            struct page *below = top->below;
            sum = sum * 3 + (top->words[sum % 600] >> 3);
            free(top);
            top = below;
        }
    }
    printf("churn %u\n", sum);
    return 0;
}

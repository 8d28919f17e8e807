/* Time spent in the C library: formatting, parsing, strings, allocation and qsort. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS 500

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int main(void)
{
    static char *words[WORDS];
    unsigned seed = 7, sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        for (int i = 0; i < WORDS; i++) {
            char text[64];
            seed = seed * 1103515245 + 12345;
            snprintf(text, sizeof text, "%u:%s:%x", seed >> 12, seed & 256 ? "left" : "right", seed & 0xffff);
            words[i] = strdup(text);
        }
        qsort(words, WORDS, sizeof *words, by_text);
        for (int i = 0; i < WORDS; i++) {
            sum = sum * 31 + strtoul(words[i], NULL, 10) + strlen(words[i]) + (strstr(words[i], "ft:") != NULL);
            free(words[i]);
        }
    }
    printf("library %u\n", sum);
    return 0;
}

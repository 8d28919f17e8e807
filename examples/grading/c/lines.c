/* The instructor's main. It takes the place of any that a student wrote. */
#include <stdio.h>

void reverse(char *text);

int main(void)
{
    char word[80];

    while (scanf("%79s", word) == 1) {
        reverse(word);
        puts(word);
    }
    return 0;
}

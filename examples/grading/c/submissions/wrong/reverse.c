#include <string.h>

void reverse(char *text)
{
    int left = 0, right = strlen(text) - 1;

    while (left < right - 1) {
        char kept = text[left];
        text[left] = text[right];
        text[right] = kept;
        left++, right--;
    }
}

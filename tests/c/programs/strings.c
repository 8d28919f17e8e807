#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define SAME(a, b) (strcmp(a, b) == 0)

static void blocks(void)
{
    char text[24];

    for (int to = 0; to < 6; to++)
        for (int from = 0; from < 6; from++) {
            strcpy(text, "abcdefghijklmnopqrstuvw");
            memmove(text + to, text + from, 12 + to);
            CHECK(memcmp(text + to, "abcdefghijklmnopqrstuvw" + from, 12 + to) == 0);
            memset(text + from, '-', 11);
            CHECK(strspn(text + from, "-") == 11 && memchr(text, '-', 24) == text + from);
        }
}

static void strings(void)
{
    char text[16] = "a,b;;c";

    CHECK(SAME(strtok(text, ",;"), "a") && SAME(strtok(0, ",;"), "b"));
    CHECK(SAME(strtok(0, ";"), "c") && !strtok(0, ";"));
    CHECK(SAME(strncat(strcat(strncpy(text, "ab", 9), "cd"), "efg", 2), "abcdef") && text[8] == 0);
    CHECK(strcmp("a", "b") < 0 && strcmp("\xe9", "e") > 0 && strncmp("abx", "aby", 2) == 0);
    CHECK(!strcasecmp("Ab", "aB"));
    CHECK(SAME(strstr("aaab", "aab"), "aab") && !strstr("ab", "abc") && SAME(strrchr("a/b/c", '/'), "/c"));
    CHECK(*strchr(text, 0) == 0 && strcspn(text, "dc") == 2 && !strpbrk(text, "xyz"));
    CHECK(isalpha('z') && !isalpha('[') && !isalpha(EOF) && ispunct('_'));
    CHECK(isspace('\v') && toupper('q') == 'Q');
}

static void numbers(void)
{
    char *end, word[8];
    int a, b, used;

    CHECK(atoi(" -12x") == -12 && strtol("0x1Fg", &end, 0) == 31 && *end == 'g' && strtol("017", 0, 0) == 15);
    CHECK(strtol("0x", &end, 16) == 0 && *end == 'x' && strtol(" +", &end, 10) == 0 && *end == ' ');
    CHECK(strtol("-9999999999999999999999", 0, 10) == LONG_MIN && errno == ERANGE);
    CHECK(sscanf("12, 0x10 ab]c", "%d ,%i %[]a-b]%n", &a, &b, word, &used) == 3);
    CHECK(a == 12 && b == 16 && SAME(word, "ab]") && used == 12);
    CHECK(sscanf("12345", "%2d%*c%d", &a, &b) == 2 && a == 12 && b == 45);
    CHECK(sscanf("  ", "%d", &a) == EOF && sscanf("x", "%d", &a) == 0 && a == 12);
    CHECK(snprintf(word, 4, "%d", 12345) == 5 && SAME(word, "123"));
}

int main(void)
{
    blocks();
    strings();
    numbers();
}

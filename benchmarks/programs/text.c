/* Characters: a word count by hash table, edit distance, substring search and a cipher. */
#include <stdio.h>

static const char *verse = "the quick brown fox jumps over the lazy dog while the Slow grey cat, "
                           "which never jumps, watches the fox and the dog from over the wall";
struct entry { char word[16]; int count; } table[101];
short distance[64][64];

static int is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
static int least(int a, int b) { return a < b ? a : b; }

int same(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

void note(const char *word)
{
    unsigned hash = 5381;
    for (const char *p = word; *p; p++)
        hash = hash * 33 + *p;
    struct entry *e = &table[hash % 101];
    while (e->count && !same(e->word, word))
        e = e == &table[100] ? table : e + 1;
    if (e->count++ == 0)
        for (int i = 0; (e->word[i] = word[i]) != '\0'; i++)
            ;
}

void count_words(const char *s)
{
    char word[16];
    int n = 0;
    for (int i = 0; s[i] != '\0'; i++) {
        if (is_letter(s[i])) {
            word[n++] = s[i] | 32;
        } else if (n > 0) {
            word[n] = '\0';
            note(word);
            n = 0;
        }
    }
}

int edit_distance(const char *a, int n, const char *b, int m)
{
    for (int i = 0; i <= n; i++)
        for (int j = 0; j <= m; j++)
            if (i == 0 || j == 0)
                distance[i][j] = i + j;
            else
                distance[i][j] = least(least(distance[i - 1][j], distance[i][j - 1]) + 1,
                                       distance[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
    return distance[n][m];
}

int occurrences(const char *text, const char *pattern)
{
    int count = 0;
    for (int i = 0; text[i]; i++) {
        int j = 0;
        while (pattern[j] && text[i + j] == pattern[j])
            j++;
        if (!pattern[j])
            count++;
    }
    return count;
}

void rotate(char *out, const char *in, int by)
{
    for (char c; (c = *in++) != '\0'; *out++ = c)
        if (c >= 'a' && c <= 'z')
            c = 'a' + (c - 'a' + by) % 26;
    *out = '\0';
}

int main(void)
{
    char secret[200];
    int total = 0;
    for (int round = 0; round < 20; round++) {
        count_words(verse);
        rotate(secret, verse, round);
        total += occurrences(secret, "the");
    }
    printf("%d %d\n", total, edit_distance(verse, 60, verse + 70, 60));
    return 0;
}

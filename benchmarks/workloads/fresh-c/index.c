/* An AVL tree of generated names, searched with a backtracking pattern matcher. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct node { struct node *side[2]; int height; char name[12]; } *tree;

static int height(tree t) { return t ? t->height : 0; }

static tree measured(tree t)
{
    int left = height(t->side[0]), right = height(t->side[1]);
    t->height = 1 + (left > right ? left : right);
    return t;
}

static tree lift(tree t, int side)
{
    tree child = t->side[side];
    t->side[side] = child->side[!side], child->side[!side] = measured(t);
    return measured(child);
}

static tree insert(tree t, const char *name)
{
    if (!t)
        return t = calloc(1, sizeof *t), strcpy(t->name, name), measured(t);
    int order = strcmp(name, t->name), side = order > 0;
    if (!order)
        return t;
    tree child = t->side[side] = insert(t->side[side], name);
    if (height(child) - height(t->side[!side]) < 2)
        return measured(t);
    if (height(child->side[!side]) > height(child->side[side]))
        t->side[side] = lift(child, !side);
    return lift(t, side);
}

static int matches(const char *pattern, const char *text)
{
    if (!*pattern)
        return !*text;
    int fits = *text && (*pattern == '.' || *pattern == *text);
    if (pattern[1] == '*')
        return matches(pattern + 2, text) || (fits && matches(pattern, text + 1));
    return fits && matches(pattern + 1, text + 1);
}

static int count(tree t, const char *pattern)
{
    return t ? count(t->side[0], pattern) + matches(pattern, t->name) + count(t->side[1], pattern) : 0;
}

static void drop(tree t)
{
    if (t)
        drop(t->side[0]), drop(t->side[1]), free(t);
}

int main(void)
{
    unsigned seed = 21, sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        tree root = NULL;
        for (int i = 0; i < 3000; i++) {
            char name[12] = "";
            for (int k = 0; k < 5 + i % 7; k++)
                name[k] = 'a' + ((seed = seed * 214013 + 2531011) >> 30);
            root = insert(root, name);
        }
        sum = sum * 5 + root->height + count(root, ".*ab*c.*d") + count(root, "a*b*.*cc.*a.");
        drop(root);
    }
    printf("index %u\n", sum);
    return 0;
}

/* Pointer chasing over 25 MB: a search tree of random keys, then a walk a hundred thousand calls deep. */
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *left, *right; unsigned key; };

static void insert(struct node **link, unsigned key)
{
    while (*link)
        link = key < (*link)->key ? &(*link)->left : &(*link)->right;
    *link = calloc(1, sizeof **link);
    (*link)->key = key;
}

static unsigned digest(const struct node *tree)
{
    return tree ? digest(tree->left) * 3 ^ (tree->key + digest(tree->right) / 2) : 1;
}

int main(void)
{
    struct node *tree = NULL, *chain = NULL;
    unsigned seed = 1, sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    for (int i = 0; i < 100000; i++) {
        struct node *link = calloc(1, sizeof *link);
        *link = (struct node){chain, NULL, i};
        chain = link;
    }
    while (rounds--) {
        for (int i = 0; i < 5000; i++)
            insert(&tree, seed = seed * 1664525 + 1013904223);
        sum += digest(chain) + (rounds % 8 ? 0 : digest(tree));
    }
    printf("trees %u\n", sum);
    return 0;
}

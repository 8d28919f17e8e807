/* Count the words of the input in a binary search tree. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
    char word[20];
    int count;
    struct node *left, *right;
};

static struct node *add(struct node *tree, const char *word)
{
    if (!tree) {
        if (!(tree = calloc(1, sizeof *tree)))
            exit(EXIT_FAILURE);
        strcpy(tree->word, word);
    }
    int order = strcmp(word, tree->word);
    if (order < 0)
        tree->left = add(tree->left, word);
    else if (order > 0)
        tree->right = add(tree->right, word);
    else
        tree->count++;
    return tree;
}

static void show(const struct node *tree)
{
    if (tree) {
        show(tree->left);
        printf("%3d %s\n", tree->count, tree->word);
        show(tree->right);
    }
}

int main(void)
{
    struct node *tree = NULL;
    char word[20];

    while (scanf("%19s", word) == 1)
        tree = add(tree, word);
    show(tree);
    return 0;
}

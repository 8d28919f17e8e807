/* qsort merges, so equal items keep their order, as programs written on Linux have come to expect. */
#include <stdlib.h>
#include <string.h>

struct sort {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare; /* room for half of the items */
};

static void merge_sort(const struct sort *sort, char *base, size_t count)
{
    size_t size = sort->size, half = count / 2;
    char *left = sort->spare, *left_end = left + half * size;
    char *right = base + half * size, *right_end = base + count * size;

    if (count < 2)
        return;
    merge_sort(sort, base, half);
    merge_sort(sort, right, count - half);
    memcpy(left, base, left_end - left);
    for (; left != left_end; base += size)
        if (right == right_end || sort->compare(left, right) <= 0) {
            memcpy(base, left, size);
            left += size;
        } else {
            memcpy(base, right, size);
            right += size;
        }
}

/* For when there is no memory to merge in. */
static void shell_sort(const struct sort *sort, char *base, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        size_t stride = (gap = gap / 3 + 1) * sort->size;
        for (char *next = base + stride; next < base + count * sort->size; next += sort->size)
            for (char *b = next; b >= base + stride && sort->compare(b - stride, b) > 0; b -= stride)
                for (char *p = b, *q = b - stride; p != b + sort->size; p++, q++) {
                    char held = *p;
                    *p = *q;
                    *q = held;
                }
    }
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    struct sort sort = {size, compare, malloc(count / 2 * size)};

    (sort.spare ? merge_sort : shell_sort)(&sort, base, count);
    free(sort.spare);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size,
              int (*compare)(const void *, const void *))
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *item = (char *)base + middle * size;
        int order = compare(key, item);
        if (order == 0)
            return item;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

/* Quicksort, merge sort, heapsort through a comparison function, and binary search. */
#include <stdio.h>

#define COUNT 600

static int data[COUNT], spare[COUNT];
static unsigned state = 7;
long comparisons;

static void fill(void)
{
    for (int i = 0; i < COUNT; i++) {
        state = state * 1103515245u + 12345;
        data[i] = (state >> 16) % 5000;
    }
}

static void swap(int *a, int *b)
{
    int t = *a;
    *a = *b;
    *b = t;
}

void quicksort(int *v, int low, int high)
{
    if (low >= high)
        return;
    int pivot = v[high], i = low - 1;
    for (int j = low; j < high; j++)
        if (v[j] <= pivot)
            swap(&v[++i], &v[j]);
    swap(&v[i + 1], &v[high]);
    quicksort(v, low, i);
    quicksort(v, i + 2, high);
}

void merge_sort(int *v, int n)
{
    if (n < 2)
        return;
    int half = n / 2, i = 0, j = half, k = 0;
    merge_sort(v, half);
    merge_sort(v + half, n - half);
    while (i < half && j < n) {
        comparisons++;
        spare[k++] = v[i] <= v[j] ? v[i++] : v[j++];
    }
    while (i < half)
        spare[k++] = v[i++];
    while (k-- > 0)
        v[k] = spare[k];
}

int ascending(int a, int b) { return a - b; }

void sift(int *v, int root, int n, int (*compare)(int, int))
{
    for (int child; (child = 2 * root + 1) < n; root = child) {
        if (child + 1 < n && compare(v[child], v[child + 1]) < 0)
            child++;
        if (compare(v[root], v[child]) >= 0)
            break;
        swap(&v[root], &v[child]);
    }
}

int search(const int *v, int n, int key)
{
    int low = 0, high = n - 1;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (v[middle] == key)
            return middle;
        if (v[middle] < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

int main(void)
{
    int found = 0;
    fill();
    quicksort(data, 0, COUNT - 1);
    fill();
    merge_sort(data, COUNT);
    fill();
    for (int i = COUNT / 2 - 1; i >= 0; i--)
        sift(data, i, COUNT, ascending);
    for (int i = COUNT - 1; i > 0; i--) {
        swap(&data[0], &data[i]);
        sift(data, 0, i, ascending);
    }
    for (int key = 0; key < 1000; key++)
        found += search(data, COUNT, key) >= 0;
    printf("%d %ld\n", found, comparisons);
    return 0;
}

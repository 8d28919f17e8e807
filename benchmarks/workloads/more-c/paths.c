/* Shortest paths on a grid with a binary heap, then a longest common subsequence and eight queens. */
#include <stdio.h>
#include <string.h>

#define SIDE 120
static struct item { int cost, place; } heap[4 * SIDE * SIDE];
static int count, weight[SIDE * SIDE], best[SIDE * SIDE];
static short common[400][400];

static void push(struct item item)
{
    int i = count++;
    for (; i && heap[(i - 1) / 2].cost > item.cost; i = (i - 1) / 2)
        heap[i] = heap[(i - 1) / 2];
    heap[i] = item;
}

static struct item pop(void)
{
    struct item top = heap[0], last = heap[--count];
    int i = 0;
    for (int child; (child = 2 * i + 1) < count; i = child) {
        child += child + 1 < count && heap[child + 1].cost < heap[child].cost;
        if (heap[child].cost >= last.cost)
            break;
        heap[i] = heap[child];
    }
    heap[i] = last;
    return top;
}

static int queens(int row, int *columns)
{
    int found = row == 8;
    for (int column = 0; row < 8 && column < 8; column++) {
        int r = 0;
        while (r < row && columns[r] != column && columns[r] - column != row - r && column - columns[r] != row - r)
            r++;
        if (r == row)
            columns[row] = column, found += queens(row + 1, columns);
    }
    return found;
}

int main(void)
{
    static const int dx[] = {1, 0, -1, 0}, dy[] = {0, 1, 0, -1};
    unsigned seed = 5, sum = 0;
    int rounds, columns[8];
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        for (int i = 0; i < SIDE * SIDE; i++)
            weight[i] = 1 + ((seed = seed * 1664525 + 1013904223) >> 24) % 9;
        memset(best, 0x3f, sizeof best);
        for (push((struct item){best[0] = 0, 0}); count;) {
            struct item here = pop();
            for (int d = 0; d < 4; d++) {
                unsigned x = here.place % SIDE + dx[d], y = here.place / SIDE + dy[d], next = y * SIDE + x;
                if (x < SIDE && y < SIDE && here.cost + weight[next] < best[next])
                    push((struct item){best[next] = here.cost + weight[next], next});
            }
        }
        for (int i = 1; i < 400; i++)
            for (int j = 1; j < 400; j++)
                common[i][j] = weight[i] == weight[400 + j] ? common[i - 1][j - 1] + 1
                             : common[i - 1][j] > common[i][j - 1] ? common[i - 1][j] : common[i][j - 1];
        sum = sum * 7 + best[SIDE * SIDE - 1] + common[399][399] + queens(0, columns);
    }
    printf("paths %u\n", sum);
    return 0;
}

/* Backtracking and grids: queens, permutations, a flood fill and the game of life. */
#include <stdio.h>

int columns[8], solutions;
char grid[24][24], next[24][24];

int is_safe(int row, int column)
{
    for (int r = 0; r < row; r++)
        if (columns[r] == column || columns[r] - column == row - r || column - columns[r] == row - r)
            return 0;
    return 1;
}

void place(int row, int n)
{
    if (row == n) {
        solutions++;
        return;
    }
    for (int column = 0; column < n; column++)
        if (is_safe(row, column)) {
            columns[row] = column;
            place(row + 1, n);
        }
}

int permute(int *v, int k, int n)
{
    if (k == n)
        return v[0] < v[n - 1];
    int count = 0;
    for (int i = k; i < n; i++) {
        int t = v[k];
        v[k] = v[i];
        v[i] = t;
        count += permute(v, k + 1, n);
        v[i] = v[k];
        v[k] = t;
    }
    return count;
}

int flood(int x, int y)
{
    if (x < 0 || y < 0 || x >= 24 || y >= 24 || grid[y][x])
        return 0;
    grid[y][x] = 2;
    return 1 + flood(x + 1, y) + flood(x - 1, y) + flood(x, y + 1) + flood(x, y - 1);
}

void generation(void)
{
    for (int y = 1; y < 23; y++)
        for (int x = 1; x < 23; x++) {
            int around = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    if (dx || dy)
                        around += grid[y + dy][x + dx];
            next[y][x] = around == 3 || (around == 2 && grid[y][x]);
        }
    for (int y = 1; y < 23; y++)
        for (int x = 1; x < 23; x++)
            grid[y][x] = next[y][x];
}

int main(void)
{
    int order[6] = {1, 2, 3, 4, 5, 6};
    place(0, 7);
    for (int i = 0; i < 200; i++)
        grid[1 + i * 7 % 22][1 + i * i % 21] = 1;
    generation();
    generation();
    printf("%d %d %d\n", solutions, permute(order, 0, 6), flood(0, 0));
    return 0;
}

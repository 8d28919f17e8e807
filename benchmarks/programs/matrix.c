/* Nested loops over arrays: matrix product, transpose, shortest paths and Gaussian elimination. */
#include <stdio.h>

#define N 20

int a[N][N], b[N][N], c[N][N];
double m[N][N + 1];

void multiply(int n, int *out, const int *x, const int *y)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int k = 0; k < n; k++)
                sum += x[i * n + k] * y[k * n + j];
            out[i * n + j] = sum;
        }
}

void transpose(int x[N][N])
{
    for (int i = 0; i < N; i++)
        for (int j = i + 1; j < N; j++) {
            int t = x[i][j];
            x[i][j] = x[j][i];
            x[j][i] = t;
        }
}

void shortest_paths(void)
{
    for (int k = 0; k < N; k++)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                if (c[i][k] + c[k][j] < c[i][j])
                    c[i][j] = c[i][k] + c[k][j];
}

void eliminate(int n)
{
    for (int p = 0; p < n; p++)
        for (int r = 0; r < n; r++)
            if (r != p) {
                double factor = m[r][p] / m[p][p];
                for (int k = p; k <= n; k++)
                    m[r][k] -= factor * m[p][k];
            }
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            a[i][j] = (i * 7 + j * 3) % 11;
            b[i][j] = (i + j * j) % 13;
            m[i][j] = i == j ? 200 : a[i][j];
        }
        m[i][N] = i * 1000;
    }
    multiply(N, c[0], a[0], b[0]);
    transpose(c);
    shortest_paths();
    eliminate(N);
    printf("%d %d\n", c[3][17], (int)(m[5][N] / m[5][5] * 1000));
    return 0;
}

/* Floating point: five bodies under gravity, and a Mandelbrot row each round. */
#include <math.h>
#include <stdio.h>

struct body { double x[3], v[3], mass; };
static struct body bodies[5];

static void advance(double dt)
{
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 5; j++) {
            double d[3], square = 0.01;
            for (int k = 0; k < 3; k++) {
                d[k] = bodies[i].x[k] - bodies[j].x[k];
                square += d[k] * d[k];
            }
            double pull = dt / (square * sqrt(square));
            for (int k = 0; k < 3; k++) {
                bodies[i].v[k] -= d[k] * bodies[j].mass * pull;
                bodies[j].v[k] += d[k] * bodies[i].mass * pull;
            }
        }
    for (int i = 0; i < 5; i++)
        for (int k = 0; k < 3; k++)
            bodies[i].x[k] += dt * bodies[i].v[k];
}

static int escapes(float re, float im)
{
    float x = 0, y = 0;
    int n = 0;
    for (; n < 50 && x * x + y * y < 4; n++) {
        float next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    return n;
}

int main(void)
{
    int rounds, total = 0;
    if (scanf("%d", &rounds) != 1)
        return 1;
    for (int i = 0; i < 5; i++)
        bodies[i] = (struct body){{i, i * i % 3, -i}, {0.1 * i, -0.2, 0.05 * i}, 1 + i};
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < 10; i++)
            advance(0.001);
        for (int i = 0; i < 30; i++)
            total += escapes(i / 10.0f - 2, round % 100 / 100.0f);
    }
    printf("nbody %.6f %d\n", bodies[0].x[0], total);
    return 0;
}

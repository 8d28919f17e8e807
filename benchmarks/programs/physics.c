/* Floating point and structures by value: orbits, a fractal and an integral. */
#include <stdio.h>

typedef struct { double x, y; } vector;
struct body { vector place, speed; double mass; } bodies[5];

static vector add(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y}; }
static vector scale(vector a, double k) { return (vector){a.x * k, a.y * k}; }

double root(double x)
{
    double guess = x > 1 ? x / 2 : 1;
    for (int i = 0; i < 8; i++)
        guess = (guess + x / guess) / 2;
    return guess;
}

void advance(struct body *all, int n, double dt)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            if (i == j)
                continue;
            vector d = add(all[j].place, scale(all[i].place, -1));
            double r = root(d.x * d.x + d.y * d.y + 0.01);
            all[i].speed = add(all[i].speed, scale(d, dt * all[j].mass / (r * r * r)));
        }
    for (int i = 0; i < n; i++)
        all[i].place = add(all[i].place, scale(all[i].speed, dt));
}

int escape(float cx, float cy)
{
    float x = 0, y = 0;
    int n = 0;
    while (n < 30 && x * x + y * y <= 4) {
        float t = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = t;
        n++;
    }
    return n;
}

double curve(double x) { return 4 / (1 + x * x); }

double integrate(double (*f)(double), double a, double b, int steps)
{
    double h = (b - a) / steps, sum = 0;
    for (int i = 0; i < steps; i++)
        sum += f(a + (i + 0.5) * h);
    return sum * h;
}

int main(void)
{
    int total = 0;
    for (int i = 0; i < 5; i++)
        bodies[i] = (struct body){{i, i * i % 3}, {0, 0.1 * i}, 1 + i};
    for (int step = 0; step < 40; step++)
        advance(bodies, 5, 0.01);
    for (int row = -8; row <= 8; row++)
        for (int column = -16; column <= 8; column++)
            total += escape(column / 8.0f, row / 8.0f);
    printf("%d %d %d\n", (int)(bodies[0].place.x * 1000), total, (int)(integrate(curve, 0, 1, 2000) * 1e6));
    return 0;
}

/* A recursive ray tracer over mirrored spheres, passing vectors by value. */
#include <math.h>
#include <stdio.h>

typedef struct { float x, y, z; } vector;
static struct sphere { vector centre; float radius, shine; } spheres[9];

static vector along(vector a, vector b, float t) { return (vector){a.x + b.x * t, a.y + b.y * t, a.z + b.z * t}; }
static float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vector unit(vector a) { return along((vector){0}, a, 1 / sqrtf(dot(a, a))); }

static const struct sphere *nearest(vector from, vector way, float *distance)
{
    const struct sphere *found = NULL;
    *distance = 1e9f;
    for (const struct sphere *s = spheres; s < spheres + 9; s++) {
        vector gap = along(s->centre, from, -1);
        float middle = dot(gap, way), half = middle * middle - dot(gap, gap) + s->radius * s->radius;
        if (half > 0 && (middle -= sqrtf(half)) > 1e-3f && middle < *distance)
            *distance = middle, found = s;
    }
    return found;
}

static float trace(vector from, vector way, int depth)
{
    float distance, light;
    const struct sphere *s = nearest(from, way, &distance);
    if (!s)
        return 0.2f + 0.1f * way.y;
    vector spot = along(from, way, distance), normal = unit(along(spot, s->centre, -1)), sun = {0.6f, 0.8f, 0};
    light = nearest(spot, sun, &distance) ? 0 : fmaxf(0, dot(normal, sun));
    return light + (depth ? s->shine * trace(spot, along(way, normal, -2 * dot(way, normal)), depth - 1) : 0);
}

int main(void)
{
    unsigned sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        for (int i = 0; i < 9; i++)
            spheres[i] = (struct sphere){{i % 3 * 2 - 2, i / 3 * 2 - 2, 6 + (i + rounds) % 4}, 0.9f, 0.1f * i};
        for (int y = -32; y < 32; y++)
            for (int x = -32; x < 32; x++)
                sum = sum * 3 + (int)(100 * trace((vector){0}, unit((vector){x, y, 70}), 4));
    }
    printf("rays %u\n", sum);
    return 0;
}

#include <stdarg.h>
#include <string.h>

#include "check.h"

struct point { int x, y; };
struct shape {
    char name[4];
    struct point corners[2];
    union { int radius; struct { char width, height; }; };
};
struct flags { char tag; int level : 4; unsigned mode : 3; _Bool on : 1; };
struct __attribute__((packed)) record { char kind; long size; struct point at; short list[2]; };

static struct shape flat = {"abcd", 1, 2, 3, 4, 5};
static struct shape named = {.corners[1].y = 9, 7, .name = "z", .name[2] = 'y', .height = 2};
static struct flags settings = {'t', -3, 13 & 7, 2};
static int numbers[] = {[3] = 3, 4, [0] = 1}, *inside = &numbers[3] + 1;
static const char *words[] = {"one", "three" + 2};
static struct point *origin = &(struct point){.y = 6};

static struct point swapped(struct point p) { return p = (struct point){p.y, p.x}; }

static long total(int count, ...)
{
    va_list list;
    long sum = 0;

    va_start(list, count);
    while (count--) {
        sum += va_arg(list, int);
        sum += va_arg(list, struct point).y;
        sum += va_arg(list, long);
    }
    va_end(list);
    return sum;
}

static void initializers(int n)
{
    struct shape local = {.corners = {{n}, {0, origin->y}}, .corners[1].x = n + 1, .radius = -1, .width = 3};
    int many[15] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    char text[6] = "hi";

    CHECK(!memcmp(flat.name, "abcd", 4) && flat.corners[1].x == 3 && flat.radius == 5);
    CHECK(named.corners[1].y == 9 && !memcmp(named.name, "z\0y", 4) && named.width == 0 && named.height == 2);
    CHECK(sizeof numbers == 5 * sizeof(int) && *inside == 4 && !numbers[1] && !strcmp(words[1], "ree"));
    CHECK(local.corners[0].x == n && local.corners[0].y == 0 && local.corners[1].x == n + 1);
    CHECK(local.corners[1].y == 6 && local.width == 3 && local.height == 0 && !local.name[3]);
    CHECK(many[13] == 14 && many[14] == 0 && text[1] == 'i' && text[5] == 0);
}

static void bit_fields(int n)
{
    struct flags f = settings;

    CHECK(f.tag == 't' && f.level == -3 && f.mode == 5 && f.on == 1 && f.mode - 6 < 0);
    CHECK((f.level = n) == -7 && (f.mode += 4) == 1 && f.mode-- == 1 && --f.mode == 7);
    CHECK(f.tag == 't' && f.level == -7 && f.on);
}

static void by_value(int n)
{
    struct point p = {1, 2}, q = swapped(p);
    struct record r[2] = {{1}, {2, 70000, {3, 4}, {5, 6}}};

    CHECK(p.x == 1 && q.x == 2 && swapped(swapped(p)).y == 2 && (n ? p : q).y == 2);
    CHECK(total(2, 'a', p, 100000L, 3, q, -1L) == 100102);
    r[n].size += r[n].list[n]++;
    r[0].at = swapped(r[n].at);
    CHECK(r[1].size == 70006 && r[1].list[1] == 7 && r[0].at.x == 4 && r[0].at.y == 3);
}

int main(void)
{
    initializers(8);
    bit_fields(9);
    by_value(1);
}

"""The run-time library, built for MIPS, against Python's integers and the FPU."""

import random

from support.running import output

M64 = 2**64


def signed(x):
    return x - M64 * (x >= M64 // 2)


def awkward(generator):
    bits = generator.getrandbits(64)
    forms = [
        bits,
        bits >> generator.randrange(64),
        ~bits << generator.randrange(64),
        (1 << generator.randrange(64)) - 1,
    ]
    return generator.choice(forms) % M64 or 1


def test_double_words_agree_with_python():
    generator = random.Random(1)
    pairs = [(awkward(generator), awkward(generator)) for _ in range(60)]
    text = """int printf(const char *, ...);
    unsigned long long __muldi3(unsigned long long, unsigned long long), v[][2] = {%s};
    int main(void) { for (int i = 0; i < 60; i++) { unsigned long long a = v[i][0], b = v[i][1];
        long long s = a;
        printf("%%llx %%llx %%llx %%llx %%llx %%llx %%llx %%llx %%llx %%llx\\n",
               __muldi3(a, b), a / b, a %% b, s / (long long)b,
               s %% (long long)b, a << b %% 64, a >> b %% 64, s >> b %% 64,
               (unsigned long long)(double)(a / 2), (long long)(double)(s / 2)); } }"""
    printed = output(
        text % ",".join(f"{{{a}u, {b}u}}" for a, b in pairs), name="test.c", engine="python"
    ).splitlines()
    for (a, b), line in zip(pairs, printed, strict=True):
        s, t = signed(a), signed(b)
        quotient = abs(s) // abs(t) * (1 if (s < 0) == (t < 0) else -1)
        expected = [a * b, a // b, a % b, quotient, s - quotient * t, a << b % 64, a >> b % 64, s >> b % 64]
        expected += [int(float(a // 2)), int(float((s + (s < 0)) // 2))]
        assert line.split() == [f"{each % M64:x}" for each in expected], (a, b)


SOFT_AGAINST_HARD = """
#include <math.h>
#include <stdio.h>
#include <string.h>
#define SAME(type, soft, hard) { type a = soft, b = hard; \\
    if (memcmp(&a, &b, sizeof a) && !(a != a && b != b)) printf("%s %d %d\\n", #soft, i, j); }
#define CHECK(type, mode, ...) { \\
    type __add##mode##3(type, type), __sub##mode##3(type, type), __mul##mode##3(type, type); \\
    type __div##mode##3(type, type), __floatsi##mode(int); \\
    int __le##mode##2(type, type), __fix##mode##si(type); \\
    static type v[] = {0, -0.0, 1, -1, 3, 0.1, -1e-3, 123456.7, INFINITY, NAN, __VA_ARGS__}; \\
    for (int i = 0; i < 14; i++) for (int j = 0; j < 14; j++) { type x = v[i], y = v[j]; \\
        SAME(type, __add##mode##3(x, y), x + y) SAME(type, __sub##mode##3(x, y), x - y) \\
        SAME(type, __mul##mode##3(x, y), x * y) SAME(type, __div##mode##3(x, y), x / y) \\
        SAME(int, __le##mode##2(x, y), x < y ? -1 : x != y) SAME(float, __truncdfsf2(x), x) \\
        SAME(double, __extendsfdf2(x), (float)x) \\
        SAME(type, __floatsi##mode(-i * 99999999 + j), -i * 99999999 + j) \\
        if (i < 8) SAME(int, __fix##mode##si(x), x) } }
float __truncdfsf2(double);
double __extendsfdf2(float);
int main(void)
{
    CHECK(float, sf, 0x1p-149, 0x1.8p-126, 0x1.fffffep127, 0x1p-24)
    CHECK(double, df, 0x1p-1074, 0x1.8p-1022, 0x1.fffffffffffffp1023, 0x1p-53)
    puts("done");
}
"""


def test_software_floats_agree_with_the_hardware():
    assert output(SOFT_AGAINST_HARD, name="test.c", engine="python") == "done\n"

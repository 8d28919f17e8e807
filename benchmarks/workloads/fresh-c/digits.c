/* Long arithmetic: digits of pi by Machin's formula, and a large power by schoolbook multiplication. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define PLACES 300
#define RADIX 10000

static int divide(int *to, const int *from, int by)
{
    int carry = 0, any = 0;
    for (int i = 0; i < PLACES; i++) {
        int part = carry * RADIX + from[i];
        any |= to[i] = part / by, carry = part % by;
    }
    return any;
}

static void add(int *to, const int *from, int sign)
{
    for (int i = PLACES - 1, carry = 0; i >= 0; i--) {
        int part = to[i] + sign * from[i] + carry;
        carry = part < 0 ? -1 : part >= RADIX;
        to[i] = part - carry * RADIX;
    }
}

static void arctangent(int *total, int times, int inverse, int sign)
{
    int power[PLACES] = {times * inverse}, term[PLACES];
    for (int k = 1; divide(power, power, inverse * inverse); k += 2, sign = -sign)
        divide(term, power, k), add(total, term, sign);
}

static void square(uint32_t *number)
{
    uint32_t result[PLACES] = {0};
    for (int i = 0; i < PLACES; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < PLACES; j++) {
            carry += (uint64_t)number[i] * number[j] + result[i + j];
            result[i + j] = carry, carry >>= 32;
        }
    }
    memcpy(number, result, sizeof result);
}

int main(void)
{
    uint32_t power[PLACES] = {3}, sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        int pi[PLACES] = {0};
        arctangent(pi, 16, 5, 1), arctangent(pi, 4, 239, -1);
        for (int i = 0; i < 8; i++)
            square(power);
        sum = sum * 3 + pi[rounds % PLACES] + power[PLACES - 1];
    }
    printf("digits %u\n", sum);
    return 0;
}

/* Arithmetic: primes, digits, a long factorial, a knapsack and a 64-bit hash. */
#include <stdio.h>

int is_prime(int n)
{
    if (n < 2)
        return 0;
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return 0;
    return 1;
}

int reversed(int n)
{
    int result = 0;
    for (; n > 0; n /= 10)
        result = result * 10 + n % 10;
    return result;
}

int collatz(unsigned n)
{
    int steps = 0;
    for (; n != 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
}

int factorial_digits(int n)
{
    unsigned char digits[200] = {1};
    int length = 1;
    for (int factor = 2; factor <= n; factor++) {
        int carry = 0;
        for (int i = 0; i < length || carry; i++) {
            carry += digits[i] * factor;
            digits[i] = carry % 10;
            carry /= 10;
            if (i >= length)
                length = i + 1;
        }
    }
    return length;
}

int best[301];

void knapsack(int items, int capacity)
{
    for (int item = 1; item <= items; item++) {
        int weight = 3 + item * 5 % 17, worth = 1 + item * 11 % 23;
        for (int room = capacity; room >= weight; room--)
            if (best[room - weight] + worth > best[room])
                best[room] = best[room - weight] + worth;
    }
}

unsigned long long hash(int count)
{
    unsigned long long h = 14695981039346656037ull;
    for (int i = 0; i < count; i++) {
        h = (h ^ (i & 255)) * 1099511628211ull;
        h += h >> 29;
    }
    return h;
}

int main(void)
{
    int total = 0;
    for (int n = 1; n < 1200; n++)
        total += is_prime(n) + (reversed(n) == n);
    for (int n = 1; n < 200; n++)
        total += collatz(n);
    knapsack(25, 300);
    printf("%d %d %d %u\n", total, factorial_digits(70), best[300], (unsigned)hash(1500));
    return 0;
}

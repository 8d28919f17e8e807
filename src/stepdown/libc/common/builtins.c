#include <bits/builtins.h>
#include <stdlib.h>

/* The body of each function that counts the bits of `n`, whatever its width. */
#define ONES { int count = 0; for (; n; n &= n - 1) count++; return count; }
#define LEADING_ZEROS { int count = sizeof n * __CHAR_BIT__; for (; n; n >>= 1) count--; return count; }
#define TRAILING_ZEROS { int count = 0; for (n = ~n & (n - 1); n; n >>= 1) count++; return count; }

int __builtin_popcount(unsigned n) ONES
int __builtin_popcountl(unsigned long n) ONES
int __builtin_clz(unsigned n) LEADING_ZEROS
int __builtin_clzl(unsigned long n) LEADING_ZEROS
int __builtin_ctz(unsigned n) TRAILING_ZEROS
int __builtin_ctzl(unsigned long n) TRAILING_ZEROS

#ifdef __SIZEOF_LONG_LONG__
int __builtin_popcountll(unsigned long long n) ONES
int __builtin_clzll(unsigned long long n) LEADING_ZEROS
int __builtin_ctzll(unsigned long long n) TRAILING_ZEROS
#endif

int __builtin_parity(unsigned n) { return __builtin_popcount(n) & 1; }
int __builtin_ffs(int n) { return n ? __builtin_ctz(n) + 1 : 0; }
unsigned short __builtin_bswap16(unsigned short n) { return (n & 0xFFU) << 8 | (n >> 8 & 0xFF); }

unsigned long __builtin_bswap32(unsigned long n)
{
    return (unsigned long)__builtin_bswap16(n) << 16 | __builtin_bswap16(n >> 16);
}

void __builtin_trap(void) { abort(); }
void __builtin_unreachable(void) { abort(); }

/* GCC's built-in functions. A program calls them without including anything. */
#ifndef _BITS_BUILTINS_H
#define _BITS_BUILTINS_H

int __builtin_popcount(unsigned n);
int __builtin_popcountl(unsigned long n);
int __builtin_parity(unsigned n);
int __builtin_clz(unsigned n);
int __builtin_clzl(unsigned long n);
int __builtin_ctz(unsigned n);
int __builtin_ctzl(unsigned long n);
int __builtin_ffs(int n);
unsigned short __builtin_bswap16(unsigned short n);
unsigned long __builtin_bswap32(unsigned long n);
_Noreturn void __builtin_trap(void);
_Noreturn void __builtin_unreachable(void);

#ifdef __SIZEOF_LONG_LONG__
int __builtin_popcountll(unsigned long long n);
int __builtin_clzll(unsigned long long n);
int __builtin_ctzll(unsigned long long n);
#endif

#endif

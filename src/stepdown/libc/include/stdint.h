#ifndef _STDINT_H
#define _STDINT_H

/* A target has an exact-width type only if its hardware does: the LC-3 has no int8_t. */

#ifdef __LEAST8_BASE__
typedef signed __LEAST8_BASE__ int_least8_t;
typedef unsigned __LEAST8_BASE__ uint_least8_t;
typedef int_least8_t int_fast8_t;
typedef uint_least8_t uint_fast8_t;
#define INT_LEAST8_MAX __LEAST8_MAX__
#define INT_LEAST8_MIN (-__LEAST8_MAX__ - 1)
#define UINT_LEAST8_MAX __LEAST8_UMAX__
#define INT_FAST8_MAX INT_LEAST8_MAX
#define INT_FAST8_MIN INT_LEAST8_MIN
#define UINT_FAST8_MAX UINT_LEAST8_MAX
#define INT8_C(value) (value + 0 * __LEAST8_MAX__)
#define UINT8_C(value) (value + 0 * __LEAST8_UMAX__)
#endif
#if __LEAST8_WIDTH__ == 8
typedef int_least8_t int8_t;
typedef uint_least8_t uint8_t;
#define INT8_MAX INT_LEAST8_MAX
#define INT8_MIN INT_LEAST8_MIN
#define UINT8_MAX UINT_LEAST8_MAX
#endif

#ifdef __LEAST16_BASE__
typedef signed __LEAST16_BASE__ int_least16_t;
typedef unsigned __LEAST16_BASE__ uint_least16_t;
typedef int_least16_t int_fast16_t;
typedef uint_least16_t uint_fast16_t;
#define INT_LEAST16_MAX __LEAST16_MAX__
#define INT_LEAST16_MIN (-__LEAST16_MAX__ - 1)
#define UINT_LEAST16_MAX __LEAST16_UMAX__
#define INT_FAST16_MAX INT_LEAST16_MAX
#define INT_FAST16_MIN INT_LEAST16_MIN
#define UINT_FAST16_MAX UINT_LEAST16_MAX
#define INT16_C(value) (value + 0 * __LEAST16_MAX__)
#define UINT16_C(value) (value + 0 * __LEAST16_UMAX__)
#endif
#if __LEAST16_WIDTH__ == 16
typedef int_least16_t int16_t;
typedef uint_least16_t uint16_t;
#define INT16_MAX INT_LEAST16_MAX
#define INT16_MIN INT_LEAST16_MIN
#define UINT16_MAX UINT_LEAST16_MAX
#endif

#ifdef __LEAST32_BASE__
typedef signed __LEAST32_BASE__ int_least32_t;
typedef unsigned __LEAST32_BASE__ uint_least32_t;
typedef int_least32_t int_fast32_t;
typedef uint_least32_t uint_fast32_t;
#define INT_LEAST32_MAX __LEAST32_MAX__
#define INT_LEAST32_MIN (-__LEAST32_MAX__ - 1)
#define UINT_LEAST32_MAX __LEAST32_UMAX__
#define INT_FAST32_MAX INT_LEAST32_MAX
#define INT_FAST32_MIN INT_LEAST32_MIN
#define UINT_FAST32_MAX UINT_LEAST32_MAX
#define INT32_C(value) (value + 0 * __LEAST32_MAX__)
#define UINT32_C(value) (value + 0 * __LEAST32_UMAX__)
#endif
#if __LEAST32_WIDTH__ == 32
typedef int_least32_t int32_t;
typedef uint_least32_t uint32_t;
#define INT32_MAX INT_LEAST32_MAX
#define INT32_MIN INT_LEAST32_MIN
#define UINT32_MAX UINT_LEAST32_MAX
#endif

#ifdef __LEAST64_BASE__
typedef signed __LEAST64_BASE__ int_least64_t;
typedef unsigned __LEAST64_BASE__ uint_least64_t;
typedef int_least64_t int_fast64_t;
typedef uint_least64_t uint_fast64_t;
#define INT_LEAST64_MAX __LEAST64_MAX__
#define INT_LEAST64_MIN (-__LEAST64_MAX__ - 1)
#define UINT_LEAST64_MAX __LEAST64_UMAX__
#define INT_FAST64_MAX INT_LEAST64_MAX
#define INT_FAST64_MIN INT_LEAST64_MIN
#define UINT_FAST64_MAX UINT_LEAST64_MAX
#define INT64_C(value) (value + 0 * __LEAST64_MAX__)
#define UINT64_C(value) (value + 0 * __LEAST64_UMAX__)
#endif
#if __LEAST64_WIDTH__ == 64
typedef int_least64_t int64_t;
typedef uint_least64_t uint64_t;
#define INT64_MAX INT_LEAST64_MAX
#define INT64_MIN INT_LEAST64_MIN
#define UINT64_MAX UINT_LEAST64_MAX
#endif

#ifdef __SIZEOF_LONG_LONG__
typedef long long intmax_t;
typedef unsigned long long uintmax_t;
#define INTMAX_MAX __LONG_LONG_MAX__
#define UINTMAX_MAX (INTMAX_MAX * 2ULL + 1)
#else
typedef long intmax_t;
typedef unsigned long uintmax_t;
#define INTMAX_MAX __LONG_MAX__
#define UINTMAX_MAX (INTMAX_MAX * 2UL + 1)
#endif
#define INTMAX_MIN (-INTMAX_MAX - 1)
#define INTMAX_C(value) (value + 0 * INTMAX_MAX)
#define UINTMAX_C(value) (value + 0 * UINTMAX_MAX)

typedef __PTRDIFF_TYPE__ intptr_t;
typedef __SIZE_TYPE__ uintptr_t;
#define INTPTR_MAX __INT_MAX__
#define INTPTR_MIN (-INTPTR_MAX - 1)
#define UINTPTR_MAX (INTPTR_MAX * 2U + 1)
#define PTRDIFF_MAX INTPTR_MAX
#define PTRDIFF_MIN INTPTR_MIN
#define SIZE_MAX UINTPTR_MAX
#define WCHAR_MAX __INT_MAX__
#define WCHAR_MIN (-WCHAR_MAX - 1)

#endif

/* A pair is the unrounded sum of two doubles, and has twice their precision (Dekker, 1971). The functions
   work out the leading terms of a series in pairs, so that the last rounding is nearly the only error.
   Nothing here depends on how a double is stored, so it serves SIC/XE's 48 bits too. */
#pragma once
#include <float.h>
#include <math.h>

typedef struct {
    double high, low;
} pair;

/* A constant, from pieces of 24 bits, which every format holds exactly. */
#define PAIR(a, b, c, d, e) ((pair){a + b + c, a - (a + b + c) + b + c + d + e})
#define LN_2 PAIR(0xB17217p-24, 0xF7D1CFp-48, 0x79ABC9p-72, 0xE3B398p-96, 0x03F2F6p-120)
#define LN_10 PAIR(0x935D8Dp-22, 0xDDAAA8p-46, 0xAC16EAp-70, 0x56D62Bp-94, 0x82D30Ap-118)
#define HALF_PI PAIR(0xC90FDAp-23, 0xA22168p-47, 0xC234C4p-71, 0xC6628Bp-95, 0x80DC1Cp-119)

/* How many terms a series needs, given how many it needs for 53 bits. */
#define TERMS(for_53_bits) (for_53_bits * DBL_MANT_DIG / 53 + 1)

pair __pair_add(pair a, pair b);
pair __pair_multiply(pair a, pair b);
pair __pair_divide(pair a, pair b);
pair __pair_sqrt(pair a);
pair __pair_log(pair x);
pair __pair_expm1(pair x, int *twos);
pair __odd_series(pair s, double sign);
double __exponential(pair x);
double __square_root(double x);
double __domain_error(void);
double __range_error(double result);

static inline pair exactly(double x) { return (pair){x, 0}; }
static inline pair negated(pair a) { return (pair){-a.high, -a.low}; }

static inline pair scaled(pair a, double power_of_two)
{
    return (pair){a.high * power_of_two, a.low * power_of_two};
}

static inline pair plus(pair a, double b) { return __pair_add(a, exactly(b)); }
static inline pair times(pair a, double b) { return __pair_multiply(a, exactly(b)); }
static inline pair over(pair a, double b) { return __pair_divide(a, exactly(b)); }
static inline int is_nan(double x) { return x != x; }
static inline int is_infinite(double x) { return __DBL_HAS_INFINITY__ && (x > DBL_MAX || x < -DBL_MAX); }

/* So small that x + x * x is x. */
static inline int is_tiny(double x) { return x < DBL_EPSILON / 4 && x > -DBL_EPSILON / 4; }

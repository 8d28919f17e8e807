/* Includes ALGORITHM once for each floating-point format. Where float is double, both go by df. */
#ifdef __SIZEOF_DOUBLE__
#define REAL double
#define REAL_MODE df
#define DIGITS __DBL_MANT_DIG__
#include ALGORITHM
#undef REAL
#undef REAL_MODE
#undef DIGITS
#endif

#if defined __SIZEOF_FLOAT__ && __SIZEOF_FLOAT__ != __SIZEOF_DOUBLE__
#define REAL float
#define REAL_MODE sf
#define DIGITS __FLT_MANT_DIG__
#include ALGORITHM
#endif

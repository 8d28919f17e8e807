/* Integers of four words. */
#include "sizes.h"

#ifdef QUAD
#define INTEGER QUAD
#define HALF PAIR
#define BITS QUAD_BITS
#define MODE ti
#include "halves.h"

#define ALGORITHM "conversions.h"
#include "each_real.h"
#endif

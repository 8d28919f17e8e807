/* Integers of two words. */
#include "sizes.h"

#define INTEGER PAIR
#define HALF int
#define BITS PAIR_BITS
#define MODE di
#include "halves.h"

#define ALGORITHM "conversions.h"
#include "each_real.h"

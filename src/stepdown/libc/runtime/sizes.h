/* The run-time library does what a machine's instructions cannot, and the compiler calls it unasked.
 * Its names are libgcc's: si, di and ti are integers of one, two and four words; sf is float and df
 * is double. Each algorithm is a header that is included once for each type.
 */
#define WORD_BITS __INT_WIDTH__
#define PAIR_BITS (2 * WORD_BITS)
#define QUAD_BITS (4 * WORD_BITS)

#if __LONG_WIDTH__ == PAIR_BITS
#define PAIR long
#else
#define PAIR long long
#endif

#if __LONG_LONG_WIDTH__ == QUAD_BITS
#define QUAD long long
#endif

#define PASTE(a, b, c) a##b##c
#define JOINED(a, b, c) PASTE(a, b, c)

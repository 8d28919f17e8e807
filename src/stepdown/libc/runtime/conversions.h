/* Between INTEGER and REAL, by way of the conversions of one signed word, a chunk at a time. */
#define CHUNK_BITS (WORD_BITS - 1)
#define CHUNK ((REAL)(1u << CHUNK_BITS))

/* Exact, provided that x has no more significant bits than REAL. */
REAL JOINED(__exactly, MODE, REAL_MODE)(unsigned INTEGER x)
{
    REAL low = (int)x & __INT_MAX__;

    return x <= __INT_MAX__ ? low : JOINED(__exactly, MODE, REAL_MODE)(x >> CHUNK_BITS) * CHUNK + low;
}

REAL JOINED(__floatun, MODE, REAL_MODE)(unsigned INTEGER x)
{
#if BITS > DIGITS
    if (x >> DIGITS != 0) {
        /* Keep two bits to spare, the last saying whether any 1 was lost, so that only the sum rounds. */
        REAL scale = 1;

        for (; x >> (DIGITS + 2) != 0; scale += scale)
            x = x >> 1 | (x & 1);
        return (JOINED(__exactly, MODE, REAL_MODE)(x >> 2) * 4 + ((int)x & 3)) * scale;
    }
#endif
    return JOINED(__exactly, MODE, REAL_MODE)(x);
}

REAL JOINED(__float, MODE, REAL_MODE)(INTEGER x)
{
    return x < 0 ? -(REAL)(-(unsigned INTEGER)x) : (REAL)(unsigned INTEGER)x;
}

unsigned INTEGER JOINED(__fixuns, REAL_MODE, MODE)(REAL x)
{
    unsigned INTEGER high;

    if (x < CHUNK)
        return (int)x;
    if (!(x < (REAL)((unsigned INTEGER)1 << (BITS - 1)) * 2))
        return -1;
    high = x / CHUNK;
    return high << CHUNK_BITS | (unsigned)(int)(x - JOINED(__exactly, MODE, REAL_MODE)(high) * CHUNK);
}

INTEGER JOINED(__fix, REAL_MODE, MODE)(REAL x)
{
    return x < 0 ? -(unsigned INTEGER)-x : (unsigned INTEGER)x;
}

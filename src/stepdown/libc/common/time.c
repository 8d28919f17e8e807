#include <time.h>

#include "primitives.h"

time_t time(time_t *result)
{
    time_t now = __seconds();

    if (result)
        *result = now;
    return now;
}

clock_t clock(void) { return __microseconds(); }

#ifdef __SIZEOF_DOUBLE__
double difftime(time_t end, time_t start) { return end - start; }
#endif

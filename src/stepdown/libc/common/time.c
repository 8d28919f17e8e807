#include <sys/time.h>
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

int clock_gettime(clockid_t which, struct timespec *now)
{
    if (which == CLOCK_PROCESS_CPUTIME_ID) {
        clock_t used = __microseconds();
        *now = (struct timespec){used / 1000000, used % 1000000 * 1000};
    } else {
        now->tv_sec = __precise_time(&now->tv_nsec);
    }
    return 0;
}

int timespec_get(struct timespec *now, int base)
{
    now->tv_sec = __precise_time(&now->tv_nsec);
    return base;
}

int gettimeofday(struct timeval *now, void *zone)
{
    now->tv_sec = __precise_time(&now->tv_usec);
    now->tv_usec /= 1000;
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
    return or_errno(__sleep(time->tv_sec, time->tv_nsec));
}

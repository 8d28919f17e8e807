#ifndef _SYS_TIME_H
#define _SYS_TIME_H

#include <time.h>

struct timeval { time_t tv_sec; long tv_usec; };
struct timezone { int tz_minuteswest, tz_dsttime; };

int gettimeofday(struct timeval *now, void *zone);

#endif

#ifndef _TIME_H
#define _TIME_H

#include <stddef.h>

typedef long time_t;
typedef long clock_t;

#define CLOCKS_PER_SEC 1000000L

time_t time(time_t *result);
clock_t clock(void);
#ifdef __SIZEOF_DOUBLE__
double difftime(time_t end, time_t start);
#endif

#endif

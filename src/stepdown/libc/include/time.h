#ifndef _TIME_H
#define _TIME_H

#include <stddef.h>

typedef long time_t;
typedef long clock_t;
typedef int clockid_t;

struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };
struct timespec { time_t tv_sec; long tv_nsec; };

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define TIME_UTC 1

time_t time(time_t *result);
clock_t clock(void);
int clock_gettime(clockid_t which, struct timespec *now);
int timespec_get(struct timespec *now, int base);
int nanosleep(const struct timespec *time, struct timespec *left);

struct tm *gmtime(const time_t *time);
struct tm *gmtime_r(const time_t *time, struct tm *date);
struct tm *localtime(const time_t *time);
struct tm *localtime_r(const time_t *time, struct tm *date);
time_t mktime(struct tm *date);
size_t strftime(char *to, size_t size, const char *format, const struct tm *date);
char *asctime(const struct tm *date);
char *ctime(const time_t *time);
#ifdef __SIZEOF_DOUBLE__
double difftime(time_t end, time_t start);
#endif

#endif

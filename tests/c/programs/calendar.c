/* Dates and command-line options. The expected text is that of the GNU C library. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static int shows(time_t time, const char *format, const char *expected)
{
    char text[64];

    return strftime(text, sizeof text, format, gmtime(&time)) == strlen(expected) && !strcmp(text, expected);
}

static void dates(void)
{
    struct tm date = {.tm_year = 123, .tm_mon = 13, .tm_mday = 30, .tm_min = -1};
    time_t zero = 0;
    char small[4];

    CHECK(!strcmp(asctime(gmtime(&zero)), "Thu Jan  1 00:00:00 1970\n"));
    CHECK(shows(-1, "%F %T %a", "1969-12-31 23:59:59 Wed"));
    CHECK(shows(951782400, "%A %B %d %j %y %C %%", "Tuesday February 29 060 00 20 %"));
    CHECK(shows(2147483647, "%c|%r|%D", "Tue Jan 19 03:14:07 2038|03:14:07 AM|01/19/38"));
    CHECK(shows(1609502400, "%G-%V-%u %U %W %w %I %p", "2020-53-5 00 00 5 12 PM"));
    CHECK(shows(1735516800, "%g %V %Ey", "25 01 24"));
    CHECK(strftime(small, sizeof small, "%Y", gmtime(&zero)) == 0);
    CHECK(mktime(&date) != -1 && date.tm_year == 124 && date.tm_mon == 1 && date.tm_mday == 29);
    CHECK(date.tm_hour == 23 && date.tm_min == 59 && date.tm_wday == 4 && date.tm_yday == 59);
}

static void options(void)
{
    char *argv[] = {"program", "-ab1", "-x", "-b", "2", "--", "-a", NULL};

    CHECK(getopt(7, argv, ":ab:") == 'a');
    CHECK(getopt(7, argv, ":ab:") == 'b' && !strcmp(optarg, "1"));
    CHECK(getopt(7, argv, ":ab:") == '?' && optopt == 'x');
    CHECK(getopt(7, argv, ":ab:") == 'b' && !strcmp(optarg, "2"));
    CHECK(getopt(7, argv, ":ab:") == -1 && optind == 6);
}

int main(void)
{
    dates();
    options();
    return 0;
}

/* Dates in the Gregorian calendar. Local time is UTC. */
#include <time.h>

enum { EPOCH_WEEKDAY = 4 }; /* 1 January 1970 was a Thursday */
#define DAY 86400L

static inline long floor_divide(long a, long b) { return a / b - (a % b < 0); }
static inline int is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

static inline long days_before_year(long year)
{
    return 365 * (year - 1970) + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400 - 477;
}

static inline int days_before_month(int month, int year)
{
    static const int usually[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};

    return usually[month] + (month > 1 && is_leap(year));
}

struct tm *gmtime_r(const time_t *time, struct tm *date)
{
    long days = floor_divide(*time, DAY), seconds = *time - days * DAY;
    int year = 1970 + days / 365 + 1, month = 11;

    while (days_before_year(year) > days)
        year--;
    *date = (struct tm){seconds % 60, seconds / 60 % 60, seconds / 3600, .tm_year = year - 1900};
    date->tm_wday = (days % 7 + 7 + EPOCH_WEEKDAY) % 7;
    date->tm_yday = days - days_before_year(year);
    while (days_before_month(month, year) > date->tm_yday)
        month--;
    date->tm_mon = month;
    date->tm_mday = date->tm_yday - days_before_month(month, year) + 1;
    return date;
}

struct tm *gmtime(const time_t *time)
{
    static struct tm date;

    return gmtime_r(time, &date);
}

struct tm *localtime(const time_t *time) { return gmtime(time); }
struct tm *localtime_r(const time_t *time, struct tm *date) { return gmtime_r(time, date); }

time_t mktime(struct tm *date)
{
    long carried = floor_divide(date->tm_mon, 12), year = 1900L + date->tm_year + carried;
    long seconds = (date->tm_hour * 60L + date->tm_min) * 60 + date->tm_sec, extra = floor_divide(seconds, DAY);
    long days = days_before_year(year) + days_before_month(date->tm_mon - 12 * carried, year);
    time_t time;

    days += date->tm_mday - 1 + extra;
    seconds -= extra * DAY;
    if (days < -(__LONG_MAX__ / DAY) || days > (__LONG_MAX__ - seconds) / DAY)
        return -1;
    time = days * DAY + seconds;
    gmtime_r(&time, date);
    return time;
}

/* strftime. `length` goes on counting when the text no longer fits. */
struct text {
    char *to;
    size_t length, size;
};

static const char *const weekdays[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const char *const months[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};

static void put_char(struct text *text, char c)
{
    if (text->length < text->size)
        text->to[text->length] = c;
    text->length++;
}

static void put_name(struct text *text, const char *const names[], unsigned count, unsigned index, int is_whole)
{
    const char *name = index < count ? names[index] : "?";

    for (int i = 0; name[i] && (is_whole || i < 3); i++)
        put_char(text, name[i]);
}

static void put_number(struct text *text, int number, int width, char padding)
{
    if (number < 0)
        put_char(text, '-');
    if (number / 10)
        put_number(text, number < 0 ? -(number / 10) : number / 10, width - 1, padding);
    else
        while (--width > 0)
            put_char(text, padding);
    put_char(text, '0' + (number < 0 ? -(number % 10) : number % 10));
}

/* An ISO 8601 week belongs to the year that holds its Thursday. */
static int iso_week(const struct tm *date, int *year)
{
    int thursday = date->tm_yday - (date->tm_wday + 6) % 7 + 3;

    *year = date->tm_year + 1900;
    if (thursday < 0)
        thursday += 365 + is_leap(--*year);
    else if (thursday >= 365 + is_leap(*year))
        thursday -= 365 + is_leap((*year)++);
    return thursday / 7 + 1;
}

static const char *abbreviated(char letter, const struct tm *date)
{
    switch (letter) {
    case 'c': return "%a %b %e %T %Y";
    case 'D': case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'n': return "\n";
    case 'p': return date->tm_hour < 12 ? "AM" : "PM";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 't': return "\t";
    case 'T': case 'X': return "%H:%M:%S";
    case 'z': return "+0000";
    case 'Z': return "UTC";
    default: return NULL;
    }
}

static void put_field(struct text *text, char letter, const struct tm *date)
{
    int year = date->tm_year + 1900, since_monday = (date->tm_wday + 6) % 7, number, width = 2;

    switch (letter) {
    case 'a': case 'A': put_name(text, weekdays, 7, date->tm_wday, letter == 'A'); return;
    case 'b': case 'B': case 'h': put_name(text, months, 12, date->tm_mon, letter == 'B'); return;
    case 'C': number = year / 100; break;
    case 'd': case 'e': number = date->tm_mday; break;
    case 'g': iso_week(date, &year); number = year % 100; break;
    case 'G': iso_week(date, &number); break;
    case 'H': number = date->tm_hour; break;
    case 'I': number = (date->tm_hour + 11) % 12 + 1; break;
    case 'j': number = date->tm_yday + 1; width = 3; break;
    case 'm': number = date->tm_mon + 1; break;
    case 'M': number = date->tm_min; break;
    case 'S': number = date->tm_sec; break;
    case 'u': number = since_monday + 1; width = 1; break;
    case 'U': number = (date->tm_yday + 7 - date->tm_wday) / 7; break;
    case 'V': number = iso_week(date, &year); break;
    case 'w': number = date->tm_wday; width = 1; break;
    case 'W': number = (date->tm_yday + 7 - since_monday) / 7; break;
    case 'y': number = year % 100; break;
    case 'Y': number = year; break;
    default:
        put_char(text, '%');
        if (letter != '%')
            put_char(text, letter);
        return;
    }
    put_number(text, number, width, letter == 'e' ? ' ' : '0');
}

static void put_format(struct text *text, const char *format, const struct tm *date)
{
    for (const char *longer; *format; format++) {
        if (*format != '%' || !format[1]) {
            put_char(text, *format);
            continue;
        }
        format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 2 : 1;
        if ((longer = abbreviated(*format, date)))
            put_format(text, longer, date);
        else
            put_field(text, *format, date);
    }
}

size_t strftime(char *to, size_t size, const char *format, const struct tm *date)
{
    struct text text = {to, 0, size};

    put_format(&text, format, date);
    put_char(&text, '\0');
    return text.length <= size ? text.length - 1 : 0;
}

char *asctime(const struct tm *date)
{
    static char line[sizeof "Thu Jan  1 00:00:00 1970\n"];

    return strftime(line, sizeof line, "%c\n", date) ? line : NULL;
}

char *ctime(const time_t *time) { return asctime(localtime(time)); }

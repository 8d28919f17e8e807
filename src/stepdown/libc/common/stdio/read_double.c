/* strtod and scanf's %f, correctly rounded. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "decimal.h"
#include "format.h"

enum { FAR_EXPONENT = 3000, MAX_HEX_DIGITS = 40 };

struct precision {
    int bits, min_exponent, max_exponent;
};

static const struct precision of_float = {FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP};
static const struct precision of_double = {DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP};

/* The nearest number to `d` times two to the `exponent`. */
static double from_decimal(struct decimal *d, int exponent, const struct precision *precision)
{
    double whole = 0;
    int bits = precision->bits;

    if (d->count == 0)
        return 0;
    /* Bring it into [0.5, 1). Each decimal place is worth more than three bits. */
    for (int step; d->point != 0 || d->digits[0] < 5; exponent -= step) {
        step = d->point != 0 ? -3 * d->point : 1;
        if (abs(d->point) > DBL_MAX_10_EXP + DBL_DIG + 20) {
            exponent = d->point > 0 ? FAR_EXPONENT : -FAR_EXPONENT;
            d->point = 0;
            d->digits[0] = 5;
            step = 0;
        }
        __decimal_shift(d, step);
    }
    if (exponent < precision->min_exponent)
        bits -= precision->min_exponent - exponent;
    __decimal_shift(d, bits < -1 ? -1 : bits);
    __decimal_round(d, d->point);
    for (int i = 0; i < d->point; i++)
        whole = whole * 10 + digit_at(d, i);
    if (bits < precision->bits)
        errno = ERANGE;
    if (exponent + (whole == ldexp(1, bits)) <= precision->max_exponent)
        return ldexp(whole, exponent - bits);
    errno = ERANGE;
    return HUGE_VAL;
}

static int read_exponent(struct reader *reader, int letter)
{
    int exponent = 0, is_negative;

    if ((reader->c | 0x20) != letter)
        return 0;
    __advance(reader);
    is_negative = __read_sign(reader);
    for (int digit; (digit = __read_digit(reader, 10)) >= 0;)
        exponent = exponent < FAR_EXPONENT ? exponent * 10 + digit : exponent;
    return is_negative ? -exponent : exponent;
}

/* Fills `d`, and gives the power of two that goes with it. */
static int read_digits(struct reader *reader, struct decimal *d)
{
    int base = __read_base(reader, 0) == 16 ? 16 : 10, is_fraction = 0, exponent = 0, digit;
    size_t before = reader->taken;

    d->count = d->point = d->is_inexact = 0;
    for (;;) {
        if (reader->c == '.' && !is_fraction++) {
            __advance(reader);
            if (reader->valid + 1 == reader->taken && reader->valid)
                reader->valid++;
        }
        if ((digit = __read_digit(reader, base)) < 0)
            break;
        if (base == 16 && d->count < MAX_HEX_DIGITS) {
            __decimal_multiply(d, 4, digit);
            exponent -= is_fraction ? 4 : 0;
        } else if (base == 16) {
            d->is_inexact |= digit;
            exponent += is_fraction ? 0 : 4;
        } else if (d->count == 0 && digit == 0) {
            d->point -= is_fraction != 0;
        } else {
            d->point += !is_fraction;
            if (d->count < DECIMAL_DIGITS)
                d->digits[d->count++] = digit;
            else
                d->is_inexact |= digit;
        }
    }
    if (!reader->valid || reader->valid < before)
        return 0;
    if (base == 16)
        return exponent + read_exponent(reader, 'p');
    d->point += read_exponent(reader, 'e');
    return 0;
}

static int read_word(struct reader *reader, const char *word)
{
    for (; *word && (reader->c | 0x20) == *word; word++)
        __advance(reader);
    if (!*word)
        reader->valid = reader->taken;
    return !*word;
}

static double read_double(struct reader *reader, const struct precision *precision)
{
    struct decimal d;
    int is_negative = __read_sign(reader);
    double x = 0;

#if __DBL_HAS_INFINITY__
    if ((reader->c | 0x20) == 'n')
        return read_word(reader, "nan") ? NAN : 0;
    if ((reader->c | 0x20) == 'i') {
        if (read_word(reader, "inf")) {
            read_word(reader, "inity");
            x = INFINITY;
        }
    } else
#endif
        x = from_decimal(&d, read_digits(reader, &d), precision);
    return is_negative && reader->valid ? -x : x;
}

void __scan_double(struct reader *reader, enum length length, void *result)
{
    double x = read_double(reader, length == AS_INT ? &of_float : &of_double);

    if (result && reader->valid && length == AS_INT)
        *(float *)result = x;
    else if (result && reader->valid)
        *(double *)result = x;
}

static double text_to_double(const char *text, char **end, const struct precision *precision)
{
    FILE stream;
    struct reader reader;
    double x;

    __start_number(&reader, text, &stream);
    x = read_double(&reader, precision);
    if (end)
        *end = (char *)text + reader.valid;
    return x;
}

double strtod(const char *text, char **end) { return text_to_double(text, end, &of_double); }
float strtof(const char *text, char **end) { return text_to_double(text, end, &of_float); }
long double strtold(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }

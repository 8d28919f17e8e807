/* %f, %e, %g and %a, correctly rounded. */
#include <math.h>

#include "decimal.h"
#include "format.h"

enum { DEFAULT_PRECISION = 6, HEX_DIGITS = (DBL_MANT_DIG + 2) / 4 };

/* Scaling by a power of two and taking off the whole part are exact in any binary format. */
static void to_decimal(struct decimal *d, double x)
{
    int exponent;

    d->count = d->point = d->is_inexact = 0;
    for (x = frexp(x, &exponent); x != 0; exponent -= DECIMAL_STEP) {
        int bits = x *= 1 << DECIMAL_STEP;
        x -= bits;
        __decimal_multiply(d, DECIMAL_STEP, bits);
    }
    __decimal_shift(d, exponent);
    if (d->count == 0)
        d->point = 1;
}

static void print_cased(struct field *field, const char *text)
{
    for (; *text; text++)
        __repeat(field, *text >= 'a' && field->letter < 'a' ? *text - 0x20 : *text, 1);
}

/* Writes "e+05" backwards from `end`. */
static char *exponent_text(char *end, char letter, int exponent, int min_digits)
{
    for (int n = exponent < 0 ? -exponent : exponent; n != 0 || min_digits > 0; n /= 10, min_digits--)
        *--end = '0' + n % 10;
    *--end = exponent < 0 ? '-' : '+';
    *--end = letter;
    return end;
}

/* Print `whole` digits, and then `places` more after the point, starting with digit number `first`. */
static void print_digits(struct field *field, const char *prefix, const struct decimal *d, int first,
                         int whole, int places, const char *suffix, int suffix_length)
{
    int has_point = places > 0 || field->is_alternate;

    __start_field(field, prefix, whole + has_point + places + suffix_length);
    for (int i = 0; i < whole + places; i++) {
        char digit[] = {"0123456789abcdef"[digit_at(d, first + i)], i + 1 == whole && has_point ? '.' : 0, 0};
        print_cased(field, digit);
    }
    print_cased(field, suffix);
}

/* Here `d` holds hexadecimal digits, of which the first is 1. */
static int to_hexadecimal(struct decimal *d, double x, int places)
{
    int exponent;

    x = 2 * frexp(x, &exponent);
    if (places >= 0 && places < HEX_DIGITS)
        x = ldexp(rint(ldexp(x, 4 * places)), -4 * places);
    for (d->count = 0; x != 0; d->count++)
        x = 16 * (x - (d->digits[d->count] = x));
    return d->count ? exponent - 1 : 0;
}

static void print_finite(struct field *field, char *prefix, char *prefix_end, double x)
{
    struct decimal d;
    char style = field->letter | 0x20, buffer[8] = "", *end = buffer + 7, *suffix = end;
    int places = field->precision < 0 && style != 'a' ? DEFAULT_PRECISION : field->precision;
    int first = 0, whole = 1;

    if (style == 'a') {
        suffix = exponent_text(end, 'p', to_hexadecimal(&d, x, places), 1);
        places = places >= 0 ? places : d.count ? d.count - 1 : 0;
        prefix_end[0] = '0';
        prefix_end[1] = field->letter + ('x' - 'a');
    } else {
        to_decimal(&d, x);
    }
    if (style == 'g') {
        int significant = places ? places : 1;
        __decimal_round(&d, significant);
        style = d.point < -3 || d.point > significant ? 'e' : 'f';
        places = (field->is_alternate ? significant : d.count) - (style == 'e' ? 1 : d.point);
        places = places < 0 ? 0 : places;
    }
    if (style == 'e') {
        __decimal_round(&d, 1 + places);
        suffix = exponent_text(end, 'e', d.point - 1, 2);
    } else if (style == 'f') {
        __decimal_round(&d, d.point + places);
        whole = d.point > 1 ? d.point : 1;
        first = d.point - whole;
    }
    print_digits(field, prefix, &d, first, whole, places, suffix, end - suffix);
}

void __print_double(struct field *field, va_list *arguments)
{
    double x = va_arg(*arguments, double);
    char prefix[4] = {signbit(x) ? '-' : field->sign};

    if (isfinite(x)) {
        print_finite(field, prefix, prefix + (prefix[0] != 0), fabs(x));
    } else {
        field->is_zero_padded = 0;
        __start_field(field, prefix, 3);
        print_cased(field, x == x ? "inf" : "nan");
    }
}

#include "patch/literal.h"

#include "base/host.h"

#include <CL/cl_half.h>
#include <errno.h>
#include <math.h>

/* An integer that is typed as larger counts as this. */
static const clr_wide too_large = (clr_wide)1 << 120;

const char *clr_after_prefix(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t")];
}

static bool ends_real(const char *start, const char *end)
{
    return end != start && is_blank(*end == 'f' || *end == 'F' ? end + 1 : end);
}

bool clr_parse_real(const char *text, double *real)
{
    char *end;

    *real = g_ascii_strtod(text, &end);
    return ends_real(text, end);
}

bool clr_parse_integer(const char *text, clr_wide *integer)
{
    const char *sign = text + strspn(text, " \t");
    const char *digits = *sign == '-' || *sign == '+' ? sign + 1 : sign;
    const char *hex = clr_after_prefix(digits, "0x");
    const char *first = hex ? hex : digits;
    const char *end = first;
    double real;

    for (*integer = 0; hex ? g_ascii_isxdigit(*end) : g_ascii_isdigit(*end); end++)
        *integer = MIN(*integer * (hex ? 16 : 10) + g_ascii_xdigit_value(*end), too_large);
    if (end != first && is_blank(end + strspn(end, "uUlL"))) {
        *integer = *sign == '-' ? -*integer : *integer;
        return true;
    }
    /* From 2^53 on, a double no longer tells which integer was meant. */
    if (!clr_parse_real(text, &real) || real != floor(real) || fabs(real) >= 0x1p53)
        return false;
    *integer = (int64_t)real;
    return true;
}

int clr_parse_number(const char *text, struct clr_number *number, struct clr_error *err)
{
    const char *digits =
        strchr(text, ':') && !clr_after_prefix(text, "hex:") ? strchr(text, ':') + 1 : text;
    const char *times = g_ascii_isdigit(*digits) && *digits != '0' ? strchr(digits, 'x') : NULL;

    if (times && strlen(times) < CLR_NUMBER_TEXT && clr_parse_number(times + 1, number, err) == 0 &&
        !number->is_real) {
        number->integer = (uint64_t)number->integer * g_ascii_strtoull(digits, NULL, 10);
        return 0;
    }
    *number = (struct clr_number){0};
    if (!strchr(digits, '.') && (strpbrk(digits, "xX") || !strpbrk(digits, "eEfF")) &&
        clr_parse_integer(digits, &number->integer) && ABS(number->integer) < too_large)
        return 0;
    *number = (struct clr_number){.is_real = true};
    return clr_parse_real(digits, &number->real)
               ? 0
               : clr_fail(err, CLR_BAD_INPUT, "\"%s\" is not one number", text);
}

static int store_integer(const char *text, const struct clr_scalar *scalar, void *bytes,
                         struct clr_error *err)
{
    clr_wide count = (clr_wide)1 << (8 * scalar->size);
    clr_wide low = scalar->family == CLR_SIGNED ? -count / 2 : 0;
    char low_text[CLR_NUMBER_TEXT];
    char high_text[CLR_NUMBER_TEXT];
    clr_wide integer;
    bool whole = clr_parse_integer(text, &integer);

    if (!whole || integer < low || integer >= low + count)
        return clr_fail(
            err, CLR_BAD_INPUT, "\"%s\" is %s %s, which takes whole numbers from %s to %s", text,
            whole ? "out of range for" : "no value for", scalar->name,
            clr_number_text((struct clr_number){.integer = low}, low_text),
            clr_number_text((struct clr_number){.integer = low + count - 1}, high_text));
    memcpy(bytes, &integer, scalar->size);
    return 0;
}

static void round_real(double real, const struct clr_scalar *scalar, void *bytes)
{
    if (scalar->size == sizeof(cl_half))
        memcpy(bytes,
               &(cl_half){(cl_half)(cl_half_from_double(fabs(real), CL_HALF_RTE) |
                                    (signbit(real) ? 0x8000 : 0))},
               scalar->size);
    else if (scalar->size == sizeof(float))
        memcpy(bytes, &(float){(float)real}, scalar->size);
    else
        memcpy(bytes, &real, scalar->size);
}

int clr_store_number(struct clr_number number, const struct clr_scalar *scalar, void *bytes,
                     struct clr_error *err)
{
    double real = clr_number_real(number);
    char text[CLR_NUMBER_TEXT];

    if (scalar->family != CLR_REAL && real != floor(real))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is no value for %s; divide with //, or use floor() or round()",
                        clr_number_text(number, text), scalar->name);
    if (scalar->family != CLR_REAL && number.is_real && isfinite(real) && fabs(real) >= 0x1p53)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is a real number, and too large to be exact as a %s; use whole "
                        "numbers, and divide with //",
                        clr_number_text(number, text), scalar->name);
    if (scalar->family != CLR_REAL)
        return store_integer(clr_number_text(number, text), scalar, bytes, err);
    round_real(real, scalar, bytes);
    if (isinf(clr_scalar_load(scalar, bytes).real) && !isinf(real))
        return clr_fail(err, CLR_BAD_INPUT, "%s is out of range for %s",
                        clr_number_text(number, text), scalar->name);
    return 0;
}

static int store_real(const char *text, const struct clr_scalar *scalar, void *bytes,
                      struct clr_error *err)
{
    double real;
    double stored;

    errno = 0;
    if (!clr_parse_real(text, &real))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is no value for %s, which takes a number such as 2.5 or 1e-3", text,
                        scalar->name);
    bool beyond_double = errno == ERANGE && (isinf(real) || real == 0);

    /* A float comes straight from the text, so that it is rounded only once. */
    round_real(scalar->size == sizeof(float) ? strtof_l(text, NULL, clr_c_locale()) : real, scalar,
               bytes);
    stored = clr_scalar_load(scalar, bytes).real;
    if (beyond_double || (isinf(stored) && !isinf(real)) || (stored == 0 && real != 0))
        return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is out of range for %s: it would become %g",
                        text, scalar->name, stored);
    return 0;
}

static int store_scalar(const char *text, const struct clr_scalar *scalar, void *bytes,
                        struct clr_error *err)
{
    return (scalar->family == CLR_REAL ? store_real : store_integer)(text, scalar, bytes, err);
}

static int store_lanes(const char *list, struct clr_type type, char *bytes, struct clr_error *err)
{
    g_auto(GStrv) lanes = g_strsplit(list, ",", 0);

    if (type.lanes == 3 && g_strv_length(lanes) == 4)
        type.lanes = 4;
    if (g_strv_length(lanes) != type.lanes)
        return clr_fail(err, CLR_BAD_INPUT, "(%s) has %u numbers, and the argument takes %u", list,
                        g_strv_length(lanes), type.lanes);
    for (unsigned i = 0; i < type.lanes; i++)
        if (store_scalar(lanes[i], type.scalar, bytes + i * type.scalar->size, err) < 0)
            return -1;
    return 0;
}

int clr_parse_literal(const char *text, struct clr_type type, void *bytes, struct clr_error *err)
{
    size_t length = strlen(text);

    memset(bytes, 0, clr_type_size(type));
    if (length >= 2 && text[0] == '(' && text[length - 1] == ')') {
        g_autofree char *list = g_strndup(text + 1, length - 2);

        return store_lanes(list, type, bytes, err);
    }
    for (unsigned i = 0; i < type.lanes; i++)
        if (store_scalar(text, type.scalar, (char *)bytes + i * type.scalar->size, err) < 0)
            return -1;
    return 0;
}

int clr_parse_hex(const char *digits, void *bytes, size_t size, struct clr_error *err)
{
    if (strlen(digits) != 2 * size || strspn(digits, "0123456789abcdefABCDEF") != 2 * size)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the argument has %zu bytes, so hex: takes %zu hexadecimal digits", size,
                        2 * size);
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)(g_ascii_xdigit_value(digits[2 * i]) * 16 +
                                                      g_ascii_xdigit_value(digits[2 * i + 1]));
    return 0;
}

int clr_parse_size(const char *text, size_t *size, struct clr_error *err)
{
    clr_wide integer;

    if (!clr_parse_integer(text, &integer) || integer < 1 || integer > (clr_wide)1 << 48)
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is not a number of bytes or items from 1 to 2^48", text);
    *size = (size_t)integer;
    return 0;
}

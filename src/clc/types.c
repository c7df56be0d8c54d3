#include "clc/types.h"

#include "base/host.h"
#include "base/texts.h"

#include <CL/cl_half.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct clr_scalar scalars[] = {
    {"char", CLR_SIGNED, 1},     {"uchar", CLR_UNSIGNED, 1}, {"short", CLR_SIGNED, 2},
    {"ushort", CLR_UNSIGNED, 2}, {"int", CLR_SIGNED, 4},     {"uint", CLR_UNSIGNED, 4},
    {"long", CLR_SIGNED, 8},     {"ulong", CLR_UNSIGNED, 8}, {"half", CLR_REAL, 2},
    {"float", CLR_REAL, 4},      {"double", CLR_REAL, 8},
};

const struct clr_scalar *clr_scalar_find(enum clr_family family, size_t size)
{
    for (size_t i = 0; i < CLR_COUNT(scalars); i++)
        if (scalars[i].family == family && scalars[i].size == size)
            return &scalars[i];
    return NULL;
}

static unsigned parse_lanes(const char *text)
{
    static const char *const spellings[] = {[1] = "", "2", "3", "4", [8] = "8", [16] = "16"};

    for (unsigned lanes = 1; lanes < CLR_COUNT(spellings); lanes++)
        if (g_strcmp0(text, spellings[lanes]) == 0)
            return lanes;
    return 0;
}

struct clr_type clr_type_parse(const char *name)
{
    char bare[32];
    char *start = bare;
    char *star;

    g_strlcpy(bare, name ? name : "", sizeof bare);
    star = strrchr(bare, '*');
    if (star)
        *star = '\0';
    g_strstrip(bare);
    if (g_str_has_prefix(bare, "signed "))
        start += strlen("signed ");
    if (g_str_has_prefix(bare, "unsigned ")) {
        start += strlen("unsigned");
        *start = 'u';
    }
    for (size_t i = 0; i < CLR_COUNT(scalars); i++) {
        unsigned lanes = g_str_has_prefix(start, scalars[i].name)
                             ? parse_lanes(start + strlen(scalars[i].name))
                             : 0;

        if (lanes)
            return (struct clr_type){&scalars[i], lanes};
    }
    return (struct clr_type){0};
}

const char *clr_type_name(struct clr_type type)
{
    g_autofree char *name = g_strdup_printf("%s%u", type.scalar->name, type.lanes);

    return clr_intern(type.lanes > 1 ? name : type.scalar->name);
}

size_t clr_type_size(struct clr_type type)
{
    return type.scalar ? type.scalar->size * (type.lanes == 3 ? 4 : type.lanes) : 0;
}

/* The Khronos header overflows an int on the sign bit. */
static double half_value(cl_half half)
{
    double magnitude = cl_half_to_float(half & 0x7fffU);

    return half & 0x8000U ? -magnitude : magnitude;
}

struct clr_number clr_scalar_load(const struct clr_scalar *scalar, const void *bytes)
{
    unsigned unused_bits = 64 - 8 * (unsigned)scalar->size;
    union {
        uint64_t bits;
        cl_half half;
        float single;
        double real;
    } value = {0};

    memcpy(&value, bytes, scalar->size);
    if (scalar->family == CLR_UNSIGNED)
        return (struct clr_number){.integer = value.bits};
    if (scalar->family == CLR_SIGNED)
        return (struct clr_number){.integer = (int64_t)(value.bits << unused_bits) >> unused_bits};
    if (scalar->size == sizeof value.half)
        return (struct clr_number){.is_real = true, .real = half_value(value.half)};
    return (struct clr_number){.is_real = true,
                               .real = scalar->size == sizeof(float) ? value.single : value.real};
}

static char *integer_text(clr_wide integer, char text[CLR_NUMBER_TEXT])
{
    const int64_t split = 1000000000000000000;
    int64_t high = (int64_t)(integer / split);
    int64_t low = (int64_t)(integer % split);

    if (high)
        snprintf(text, CLR_NUMBER_TEXT, "%" PRId64 "%018" PRId64, high, low < 0 ? -low : low);
    else
        snprintf(text, CLR_NUMBER_TEXT, "%" PRId64, low);
    return text;
}

static char *real_text(double real, bool as_float, char text[CLR_NUMBER_TEXT])
{
    int most = as_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    locale_t own = uselocale(clr_c_locale());

    for (int digits = as_float ? FLT_DIG : DBL_DIG; digits <= most; digits++) {
        snprintf(text, CLR_NUMBER_TEXT, "%.*g", digits, isnan(real) ? fabs(real) : real);
        if (digits == most || (as_float ? strtof(text, NULL) : strtod(text, NULL)) == real)
            break;
    }
    uselocale(own);
    return text;
}

char *clr_number_text(struct clr_number number, char text[CLR_NUMBER_TEXT])
{
    return number.is_real ? real_text(number.real, false, text)
                          : integer_text(number.integer, text);
}

void clr_append_literal(GString *text, struct clr_type type, const void *bytes, size_t size)
{
    const unsigned char *data = bytes;

    if (!type.scalar || clr_type_size(type) != size) {
        g_string_append(text, "hex:");
        for (size_t i = 0; i < size; i++) {
            g_string_append_c(text, "0123456789abcdef"[data[i] / 16]);
            g_string_append_c(text, "0123456789abcdef"[data[i] % 16]);
        }
        return;
    }
    for (unsigned lane = 0; lane < type.lanes; lane++) {
        struct clr_number number = clr_scalar_load(type.scalar, data + lane * type.scalar->size);
        char digits[CLR_NUMBER_TEXT];

        if (type.lanes > 1)
            g_string_append_c(text, lane ? ',' : '(');
        g_string_append(text, number.is_real ? real_text(number.real, type.scalar->size < 8, digits)
                                             : integer_text(number.integer, digits));
    }
    if (type.lanes > 1)
        g_string_append_c(text, ')');
}

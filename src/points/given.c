#include "points/given.h"

#include "patch/literal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#define ARRAY_PREFIX "given:"

bool clr_given_has_arrays(const struct clr_given *column)
{
    const struct clr_ndarray *values = &column->values;

    if (values->element == CLR_ELEMENT_TEXT)
        return false;
    return values->element == CLR_ELEMENT_BYTE || clr_ndarray_count(values, 1) != 1 ||
           (values->rank > 1 && column->takes_contents);
}

static const void *value_at(const struct clr_given *column, uint64_t row)
{
    return (const char *)column->values.data + row * clr_ndarray_size(&column->values, 1);
}

static struct clr_number number_at(const struct clr_given *column, uint64_t row)
{
    return clr_scalar_load(clr_scalar_of_element(column->values.element), value_at(column, row));
}

/* It gives what "%.13a" does for a normal number, at a tenth of the cost. */
static const char *hexadecimal_text(double real, char room[CLR_VALUE_TEXT])
{
    enum { FRACTION_BITS = DBL_MANT_DIG - 1 };
    char *next = g_stpcpy(room, signbit(real) ? "-0x1." : "0x1.");
    char exponent[CLR_NUMBER_TEXT];
    uint64_t bits;

    memcpy(&bits, &real, sizeof bits);
    for (int shift = FRACTION_BITS - 4; shift >= 0; shift -= 4)
        *next++ = "0123456789abcdef"[bits >> shift & 0xf];
    *next++ = 'p';
    g_stpcpy(next, clr_number_text((struct clr_number){.integer = ilogb(real)}, exponent));
    return room;
}

static const char *number_text(const struct clr_given *column, uint64_t row,
                               char room[CLR_VALUE_TEXT])
{
    struct clr_number number = number_at(column, row);

    if (number.is_real && isnormal(number.real) && column->spelling == CLR_SPELL_HEXADECIMAL)
        return hexadecimal_text(number.real, room);
    clr_number_text(number, room);
    if (number.is_real && column->spelling != CLR_SPELL_AS_WHOLE && !strpbrk(room, ".en"))
        g_strlcat(room, ".0", CLR_VALUE_TEXT);
    return room;
}

const char *clr_given_value(const struct clr_given *column, uint64_t point,
                            char room[CLR_VALUE_TEXT])
{
    uint64_t row = column->values.shape[0] == 1 ? 0 : point;

    if (column->values.element == CLR_ELEMENT_TEXT)
        return ((const char *const *)column->values.data)[row];
    if (!clr_given_has_arrays(column))
        return number_text(column, row, room);
    g_snprintf(room, CLR_VALUE_TEXT, "file:" ARRAY_PREFIX "%" PRIu64 ":%" PRIu64 ":%" PRIu64 "%s",
               column->call, column->number, row,
               column->values.element == CLR_ELEMENT_BYTE ? "" : ".npy");
    return room;
}

bool clr_find_given_array(const struct clr_given *columns, size_t count, const char *path,
                          struct clr_array *array)
{
    enum { CALL, NUMBER, ROW, PARTS };
    char *next = (char *)clr_after_prefix(path, ARRAY_PREFIX);
    const struct clr_given *column;
    uint64_t parts[PARTS];

    for (size_t i = 0; next && i < PARTS; i++)
        parts[i] = g_ascii_strtoull(*next == ':' ? next + 1 : next, &next, 10);
    if (!next || parts[NUMBER] >= count)
        return false;
    column = &columns[parts[NUMBER]];
    if (parts[CALL] != column->call || parts[ROW] >= column->values.shape[0] ||
        !clr_given_has_arrays(column))
        return false;
    *array = (struct clr_array){
        .bytes = g_bytes_new(value_at(column, parts[ROW]), clr_ndarray_size(&column->values, 1)),
        .scalar = clr_scalar_of_element(column->values.element),
        .may_convert = true};
    if (array->scalar) {
        array->count = clr_ndarray_count(&column->values, 1);
        array->shape = clr_ndarray_shape(&column->values, 1);
    }
    return true;
}

static void find_extreme_numbers(const struct clr_given *column, GArray *points)
{
    enum { LEAST, GREATEST, TINIEST, BROKEN, KINDS };
    double best[KINDS] = {INFINITY, INFINITY, INFINITY, INFINITY};
    uint64_t found[KINDS] = {0};

    for (uint64_t row = 0; row < column->values.shape[0]; row++) {
        double real = clr_number_real(number_at(column, row));
        bool is_finite = isfinite(real);
        const double ranks[KINDS] = {
            [LEAST] = is_finite ? real : INFINITY,
            [GREATEST] = is_finite ? -real : INFINITY,
            [TINIEST] = real != 0 ? fabs(real) : INFINITY,
            [BROKEN] = is_finite && real == floor(real) ? INFINITY : 0,
        };

        for (size_t kind = 0; kind < KINDS; kind++) {
            if (ranks[kind] < best[kind]) {
                best[kind] = ranks[kind];
                found[kind] = row;
            }
        }
    }
    g_array_append_vals(points, found, column->values.shape[0] > 1 ? KINDS : 1);
}

void clr_given_find_extremes(const struct clr_given *column, GArray *points)
{
    bool has_texts = column->values.element == CLR_ELEMENT_TEXT;

    if (!has_texts && !clr_given_has_arrays(column)) {
        find_extreme_numbers(column, points);
        return;
    }
    /* The arrays of a column have one type and shape. */
    for (uint64_t row = 0; row < (has_texts ? column->values.shape[0] : 1); row++)
        g_array_append_val(points, row);
}

static gboolean append_plainly(const GMatchInfo *match, GString *result, void *unused)
{
    g_autofree char *found = g_match_info_fetch(match, 0);
    char text[CLR_NUMBER_TEXT];

    (void)unused;
    if (*found == '0')
        g_string_append(
            result,
            clr_number_text(
                (struct clr_number){.is_real = true, .real = g_ascii_strtod(found, NULL)}, text));
    else if (*found != '=')
        g_string_append(result, "the array");
    return false;
}

char *clr_spell_values_plainly(const char *message)
{
    g_autoptr(GRegex) spelled =
        g_regex_new("0x1\\.[0-9a-f]{13}p-?\\d+|=?(file:)?" ARRAY_PREFIX "\\d+:\\d+:\\d+(\\.npy)?",
                    G_REGEX_RAW, 0, NULL);

    return g_regex_replace_eval(spelled, message, -1, 0, 0, append_plainly, NULL, NULL);
}

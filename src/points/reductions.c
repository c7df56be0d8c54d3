#include "points/reductions.h"

#include "base/error.h"

#include <math.h>

struct clr_values clr_values_of(struct clr_type type, const unsigned char *bytes, size_t size)
{
    return (struct clr_values){type.scalar, bytes, size / clr_type_size(type) * type.lanes,
                               type.lanes == 3};
}

static struct clr_number load(const struct clr_values *values, const unsigned char *bytes, size_t i)
{
    return clr_scalar_load(values->scalar,
                           bytes + (values->padded ? i + i / 3 : i) * values->scalar->size);
}

static struct clr_number real(double value)
{
    return (struct clr_number){.is_real = true, .real = value};
}

#define SUM_AS(type, member) \
    for (size_t i = 0; i < values->count; i++) { \
        type element; \
        memcpy(&element, values->bytes + i * sizeof element, sizeof element); \
        total.member += element; \
    }

/* Exact for integers. The commonest types get loops of their own: a batch waits for this. */
static struct clr_number sum(const struct clr_values *values)
{
    struct clr_number total = {.is_real = values->scalar->family == CLR_REAL};
    const char *type = values->padded ? "" : values->scalar->name;

    if (strcmp(type, "float") == 0) {
        SUM_AS(float, real)
    } else if (strcmp(type, "int") == 0) {
        SUM_AS(int32_t, integer)
    } else if (strcmp(type, "uint") == 0) {
        SUM_AS(uint32_t, integer)
    } else if (strcmp(type, "uchar") == 0) {
        SUM_AS(uint8_t, integer)
    } else {
        for (size_t i = 0; i < values->count; i++) {
            struct clr_number element = load(values, values->bytes, i);

            total.real += element.real;
            total.integer += element.integer;
        }
    }
    return total;
}

static bool is_less(struct clr_number one, struct clr_number other)
{
    return one.is_real ? one.real < other.real : one.integer < other.integer;
}

/* A NaN wins, as in NumPy. */
static struct clr_number extreme(const struct clr_values *values, bool greatest)
{
    struct clr_number best = load(values, values->bytes, 0);

    for (size_t i = 1; i < values->count; i++) {
        struct clr_number element = load(values, values->bytes, i);

        if (isnan(element.real) || (greatest ? is_less(best, element) : is_less(element, best)))
            best = element;
    }
    return best;
}

static struct clr_number minimum(const struct clr_values *values)
{
    return extreme(values, false);
}

static struct clr_number maximum(const struct clr_values *values)
{
    return extreme(values, true);
}

static struct clr_number mean(const struct clr_values *values)
{
    return real(clr_number_real(sum(values)) / (double)values->count);
}

static struct clr_number norm(const struct clr_values *values)
{
    long double squares = 0; /* its range holds the square of any double */

    for (size_t i = 0; i < values->count; i++) {
        long double element = clr_number_real(load(values, values->bytes, i));

        squares += element * element;
    }
    return real((double)sqrtl(squares));
}

static struct clr_number distance(struct clr_number one, struct clr_number other)
{
    clr_wide apart = one.integer - other.integer;

    if (!one.is_real)
        return (struct clr_number){.integer = apart < 0 ? -apart : apart};
    if (one.real == other.real || (isnan(one.real) && isnan(other.real)))
        return real(0);
    return real(fabs(one.real - other.real));
}

static struct clr_number largest_error(const struct clr_values *values)
{
    struct clr_number largest = {.is_real = values->scalar->family == CLR_REAL};

    for (size_t i = 0; i < values->count; i++) {
        struct clr_number error =
            distance(load(values, values->bytes, i), load(values, values->recorded, i));

        if (isnan(error.real) || is_less(largest, error))
            largest = error;
    }
    return largest;
}

static const struct clr_reduction reductions[] = {
    {"hash", NULL},
    {"sum", sum},
    {"min", minimum},
    {"max", maximum},
    {"mean", mean},
    {"l2", norm},
    {"maxerr", largest_error, true},
};

const struct clr_reduction *clr_find_reduction(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(reductions); i++)
        if (g_ascii_strcasecmp(name, reductions[i].name) == 0)
            return &reductions[i];
    return NULL;
}

struct clr_number clr_value_at(const struct clr_values *values, size_t index)
{
    return load(values, values->bytes, index);
}

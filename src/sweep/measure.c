#include "sweep/measure.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

/* The scalars of an output, without the padding of three-lane vectors. */
struct elements {
    const struct clr_scalar *scalar;
    const unsigned char *bytes;
    const unsigned char *recorded;
    size_t count;
    bool padded;
};

struct clr_reduction {
    const char *name;
    struct clr_number (*reduce)(const struct elements *elements); /* NULL for the hash */
};

static struct elements elements_of(const struct clr_measure *measure, const unsigned char *bytes)
{
    struct clr_type type = measure->output.type;

    return (struct elements){type.scalar, bytes, measure->recorded,
                             measure->output.size / clr_type_size(type) * type.lanes,
                             type.lanes == 3};
}

static struct clr_number load(const struct elements *elements, const unsigned char *bytes, size_t i)
{
    return clr_scalar_load(elements->scalar,
                           bytes + (elements->padded ? i + i / 3 : i) * elements->scalar->size);
}

static struct clr_number real(double value)
{
    return (struct clr_number){.is_real = true, .real = value};
}

#define SUM_AS(type, member) \
    for (size_t i = 0; i < elements->count; i++) { \
        type element; \
        memcpy(&element, elements->bytes + i * sizeof element, sizeof element); \
        total.member += element; \
    }

/* Exact for integers. The commonest types get loops of their own: a batch waits for this. */
static struct clr_number sum(const struct elements *elements)
{
    struct clr_number total = {.is_real = elements->scalar->family == CLR_REAL};
    const char *type = elements->padded ? "" : elements->scalar->name;

    if (strcmp(type, "float") == 0) {
        SUM_AS(float, real)
    } else if (strcmp(type, "int") == 0) {
        SUM_AS(int32_t, integer)
    } else if (strcmp(type, "uint") == 0) {
        SUM_AS(uint32_t, integer)
    } else if (strcmp(type, "uchar") == 0) {
        SUM_AS(uint8_t, integer)
    } else {
        for (size_t i = 0; i < elements->count; i++) {
            struct clr_number element = load(elements, elements->bytes, i);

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
static struct clr_number extreme(const struct elements *elements, bool greatest)
{
    struct clr_number best = load(elements, elements->bytes, 0);

    for (size_t i = 1; i < elements->count; i++) {
        struct clr_number element = load(elements, elements->bytes, i);

        if (isnan(element.real) || (greatest ? is_less(best, element) : is_less(element, best)))
            best = element;
    }
    return best;
}

static struct clr_number minimum(const struct elements *elements)
{
    return extreme(elements, false);
}

static struct clr_number maximum(const struct elements *elements)
{
    return extreme(elements, true);
}

static struct clr_number mean(const struct elements *elements)
{
    return real(clr_number_real(sum(elements)) / (double)elements->count);
}

static struct clr_number norm(const struct elements *elements)
{
    long double squares = 0; /* its range holds the square of any double */

    for (size_t i = 0; i < elements->count; i++) {
        long double element = clr_number_real(load(elements, elements->bytes, i));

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

static struct clr_number largest_error(const struct elements *elements)
{
    struct clr_number largest = {.is_real = elements->scalar->family == CLR_REAL};

    for (size_t i = 0; i < elements->count; i++) {
        struct clr_number error =
            distance(load(elements, elements->bytes, i), load(elements, elements->recorded, i));

        if (isnan(error.real) || is_less(largest, error))
            largest = error;
    }
    return largest;
}

static const struct clr_reduction reductions[] = {
    {"hash", NULL}, {"sum", sum}, {"min", minimum},          {"max", maximum},
    {"mean", mean}, {"l2", norm}, {"maxerr", largest_error},
};

bool clr_measure_needs_recording(const struct clr_measure *measure)
{
    return measure->reduction && measure->reduction->reduce == largest_error;
}

static const struct clr_reduction *find_reduction(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(reductions); i++)
        if (g_ascii_strcasecmp(name, reductions[i].name) == 0)
            return &reductions[i];
    return NULL;
}

int clr_measure_parse(struct clr_measure *measure, const char *text, struct clr_patches *patches,
                      struct clr_error *err)
{
    g_auto(GStrv) element =
        g_regex_split_simple("^\\s*([-\\w:@./ ]+)\\[\\s*(\\d+)\\s*\\]\\s*$", text, G_REGEX_RAW, 0);
    g_auto(GStrv) call =
        g_regex_split_simple("^\\s*(\\w+)\\s*\\(([-\\w:@./ ]+)\\)\\s*$", text, G_REGEX_RAW, 0);

    *measure = (struct clr_measure){g_strv_length(call) > 2 ? find_reduction(call[1]) : NULL};
    if (!measure->reduction && g_strv_length(element) <= 2)
        return clr_fail(
            err, CLR_BAD_INPUT,
            "this release measures hash(OUT), sum(OUT), min(OUT), max(OUT), mean(OUT), "
            "l2(OUT), maxerr(OUT) and OUT[i], where OUT is last, read0, ... or KERNEL.ARG");
    measure->name = g_intern_string(g_strstrip(measure->reduction ? call[2] : element[1]));
    measure->index = measure->reduction ? 0 : g_ascii_strtoull(element[2], NULL, 10);
    if (clr_choose_output(patches, measure->name, &measure->output, err) < 0)
        return -1;
    if (clr_measure_needs_recording(measure) && !measure->output.recorded)
        return clr_fail(err, CLR_BAD_INPUT,
                        "the trace has no bytes for %s: the program never saw them, or it was "
                        "recorded with --outputs hash",
                        measure->name);
    return 0;
}

int clr_measure_find_type(struct clr_measure *measure, struct clr_patches *patches,
                          struct clr_error *err)
{
    if (measure->reduction && !measure->reduction->reduce)
        return 0;
    if (clr_type_output(patches, measure->name, &measure->output, err) < 0)
        return -1;
    return measure->output.size ? clr_measure_fit(measure, measure->output.size, err) : 0;
}

int clr_measure_fit(struct clr_measure *measure, size_t size, struct clr_error *err)
{
    if (clr_size_output(measure->name, size, &measure->output, err) < 0)
        return -1;
    if (!measure->reduction && measure->index >= elements_of(measure, NULL).count)
        return clr_fail(err, CLR_BAD_INPUT, "%s has the elements 0 to %zu", measure->name,
                        elements_of(measure, NULL).count - 1);
    return 0;
}

const char *clr_measure_take(const struct clr_measure *measure, const unsigned char *bytes,
                             char text[CLR_NUMBER_TEXT])
{
    struct elements elements;

    if (measure->reduction && !measure->reduction->reduce) {
        g_snprintf(text, CLR_NUMBER_TEXT, "%016" PRIx64, XXH3_64bits(bytes, measure->output.size));
        return text;
    }
    elements = elements_of(measure, bytes);
    return clr_number_text(measure->reduction ? measure->reduction->reduce(&elements)
                                              : load(&elements, bytes, measure->index),
                           text);
}

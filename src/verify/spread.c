#include "verify/spread.h"

#include <math.h>

/* Numbers that are nearer than this part of the largest have not changed places, so sorting them
 * would only cost time. */
#define LEAST_MOVE 1e-4

void clr_field_spread_add(struct clr_field_spread *sum, const struct clr_field_spread *more)
{
    if (!more->count)
        return;
    *sum = (struct clr_field_spread){
        .count = sum->count + more->count,
        .ulp = fmax(sum->ulp, more->ulp),
        .distance = fmax(sum->distance, more->distance),
        .norm = fmax(sum->norm, more->norm),
        .max_norm = fmax(sum->max_norm, more->max_norm),
        .peak = fmax(sum->peak, more->peak),
        .own_max_norm = fmax(sum->own_max_norm, more->own_max_norm),
        .breadth = fmax(sum->breadth, more->breadth),
        .low = sum->count ? fmin(sum->low, more->low) : more->low,
        .high = sum->count ? fmax(sum->high, more->high) : more->high,
    };
}

/* The finite numbers of one field on one side. */
struct side {
    long double squares;
    double peak, low, high;
};

static struct side measure_side(const struct clr_fields *fields, size_t field,
                                const unsigned char *bytes, size_t size)
{
    const struct clr_scalar *scalar = clr_field_scalar(fields, field);
    struct side side = {.low = INFINITY, .high = -INFINITY};

    for (size_t i = field; i < clr_count_numbers(fields, size); i += fields->count) {
        double value = clr_field_value(scalar, bytes + clr_number_offset(fields, i));

        if (!isfinite(value))
            continue;
        side.squares += (long double)value * value;
        side.peak = fmax(side.peak, fabs(value));
        side.low = fmin(side.low, value);
        side.high = fmax(side.high, value);
    }
    return side;
}

/* Either side may be the expected one later, so the norms are against the smaller. */
static struct clr_field_spread measure_field(const struct clr_fields *fields, size_t field,
                                             struct clr_arrays arrays)
{
    const struct clr_scalar *scalar = clr_field_scalar(fields, field);
    struct clr_field_spread spread = {0};
    long double errors = 0;
    double largest = 0;
    double exponents = 0;
    double nonzero = 0;
    struct side actual;
    struct side expected;

    for (size_t i = field; i < clr_count_numbers(fields, arrays.size); i += fields->count) {
        size_t at = clr_number_offset(fields, i);
        double distance;
        double size;

        if (memcmp(arrays.actual + at, arrays.expected + at, scalar->size) == 0)
            continue;
        distance = clr_number_distance(fields, arrays.actual, arrays.expected, i);
        spread.count++;
        spread.distance = fmax(spread.distance, distance);
        errors += (long double)distance * distance;
        size = fabs(clr_field_value(scalar, arrays.expected + at));
        if (isfinite(size) && size > 0) {
            largest = fmax(largest, size);
            exponents += ilogb(size);
            nonzero++;
        }
        if (distance > 0)
            spread.ulp = fmax(spread.ulp,
                              clr_steps_between(scalar, arrays.actual + at, arrays.expected + at));
    }
    if (!spread.count)
        return spread;
    actual = measure_side(fields, field, arrays.actual, arrays.size);
    expected = measure_side(fields, field, arrays.expected, arrays.size);
    spread.peak = fmax(actual.peak, expected.peak);
    spread.low = fmin(actual.low, expected.low);
    spread.high = fmax(actual.high, expected.high);
    if (nonzero > 0) {
        spread.own_max_norm = spread.distance / largest;
        spread.breadth = largest / exp2(exponents / nonzero);
    }
    if (spread.distance > 0) {
        spread.norm = (double)sqrtl(errors / fminl(actual.squares, expected.squares));
        spread.max_norm = spread.distance / fmin(actual.peak, expected.peak);
    }
    return spread;
}

static void measure_sorted(struct clr_spread *spread, struct clr_arrays arrays)
{
    const struct clr_fields *fields = &spread->fields;
    g_autofree unsigned char *actual = clr_sort_fields(fields, arrays.actual, arrays.size);
    g_autofree unsigned char *expected = clr_sort_fields(fields, arrays.expected, arrays.size);

    for (size_t i = 0; i < fields->count; i++)
        spread->in_any_order[i] = measure_field(
            fields, i,
            (struct clr_arrays){.actual = actual, .expected = expected, .size = arrays.size});
}

/* A kernel may keep data in what its type has as padding, which then needs a field too. */
static bool differs_between_fields(const struct clr_fields *fields,
                                   const struct clr_comparator *exact, struct clr_arrays arrays)
{
    size_t used = 0;
    g_autofree unsigned char *in_fields = NULL;

    for (size_t i = 0; i < fields->count; i++)
        used += fields->items[i].size;
    if (used == fields->element_size)
        return false;
    in_fields = g_malloc0(arrays.size);
    for (size_t i = 0; i < clr_count_numbers(fields, arrays.size); i++)
        memset(in_fields + clr_number_offset(fields, i), 1, fields->items[i % fields->count].size);
    arrays.left_out = in_fields;
    return clr_compare_arrays(exact, arrays, NULL).elements;
}

bool clr_spread_measure(struct clr_spread *spread, struct clr_probe_cache *probes,
                        const struct clr_output *output, struct clr_arrays arrays)
{
    struct clr_comparator exact = clr_comparator_for(&(struct clr_tolerances){0}, probes, output);
    struct clr_fields *fields = &spread->fields;
    bool may_have_moved = false;
    uint64_t count = 0;

    /* Its padding goes to the host too. */
    memset(spread, 0, sizeof *spread);
    *fields = clr_fields_of(probes, &output->origin, arrays.expected, arrays.size);
    if ((!output->pixel_size && output->place.origin[0] % fields->element_size) ||
        differs_between_fields(fields, &exact, arrays))
        *fields = clr_fields_of_type((struct clr_type){exact.scalar, 1});
    spread->own_family = exact.scalar->family;
    spread->own_size = exact.scalar->size;
    spread->is_normalized = output->normalized;
    spread->times = 1;
    for (size_t i = 0; i < fields->count; i++) {
        spread->in_place[i] = measure_field(fields, i, arrays);
        count += spread->in_place[i].count;
        may_have_moved |= spread->in_place[i].max_norm > LEAST_MOVE;
    }
    if (!count)
        return false;
    if (clr_is_permutation(fields, arrays.actual, arrays.expected, arrays.size))
        spread->permutations = 1;
    else if (may_have_moved)
        measure_sorted(spread, arrays);
    else
        memcpy(spread->in_any_order, spread->in_place, sizeof spread->in_place);
    return true;
}

static bool are_alike(const struct clr_spread *one, const struct clr_spread *other)
{
    const struct clr_fields *fields = &one->fields;

    if (fields->count != other->fields.count ||
        fields->element_size != other->fields.element_size ||
        one->is_normalized != other->is_normalized || one->own_size != other->own_size)
        return false;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].offset != other->fields.items[i].offset ||
            clr_field_scalar(fields, i) != clr_field_scalar(&other->fields, i))
            return false;
    return true;
}

void clr_spreads_add(GArray *spreads, const struct clr_spread *spread)
{
    for (guint i = 0; i < spreads->len; i++) {
        struct clr_spread *sum = &g_array_index(spreads, struct clr_spread, i);

        if (!are_alike(sum, spread))
            continue;
        sum->times += spread->times;
        sum->permutations += spread->permutations;
        for (size_t field = 0; field < sum->fields.count; field++) {
            clr_field_spread_add(&sum->in_place[field], &spread->in_place[field]);
            clr_field_spread_add(&sum->in_any_order[field], &spread->in_any_order[field]);
        }
        return;
    }
    g_array_append_vals(spreads, spread, 1);
}

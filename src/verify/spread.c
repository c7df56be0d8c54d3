#include "verify/spread.h"

#include "verify/records.h"

#include <math.h>

/* Numbers that are nearer than this part of the largest have not changed places, so sorting them
 * would only cost time. */
#define LEAST_MOVE 1e-4

void clr_field_spread_add(struct clr_field_spread *sum, const struct clr_field_spread *more)
{
    if (!more->count)
        return;
    sum->low = sum->count ? fmin(sum->low, more->low) : more->low;
    sum->high = sum->count ? fmax(sum->high, more->high) : more->high;
    sum->count += more->count;
    sum->ulp = fmax(sum->ulp, more->ulp);
    sum->distance = fmax(sum->distance, more->distance);
    sum->norm = fmax(sum->norm, more->norm);
    sum->max_norm = fmax(sum->max_norm, more->max_norm);
    sum->peak = fmax(sum->peak, more->peak);
    clr_profile_add(&sum->profile, &more->profile);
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

static bool differs_in(const struct clr_fields *fields, size_t field, struct clr_arrays arrays)
{
    for (size_t at = fields->items[field].offset; at < arrays.size; at += fields->element_size)
        if (memcmp(arrays.actual + at, arrays.expected + at, fields->items[field].size) != 0)
            return true;
    return false;
}

static double integer_ulp(const struct clr_scalar *scalar, struct clr_arrays arrays, size_t at,
                          double distance)
{
    double size = fmin(fabs(clr_field_value(scalar, arrays.actual + at)),
                       fabs(clr_field_value(scalar, arrays.expected + at)));

    return size > 0 ? distance / size / clr_precision_of(scalar) : INFINITY;
}

/* Either side may be the expected one later, so the norms are against the smaller. */
static struct clr_field_spread measure_field(const struct clr_fields *fields, size_t field,
                                             struct clr_arrays arrays)
{
    const struct clr_scalar *scalar = clr_field_scalar(fields, field);
    struct clr_field_spread spread = {0};
    long double errors = 0;
    struct side actual;
    struct side expected;
    double peak;

    if (!differs_in(fields, field, arrays))
        return spread;
    actual = measure_side(fields, field, arrays.actual, arrays.size);
    expected = measure_side(fields, field, arrays.expected, arrays.size);
    peak = fmin(actual.peak, expected.peak);
    for (size_t i = field; i < clr_count_numbers(fields, arrays.size); i += fields->count) {
        size_t at = clr_number_offset(fields, i);
        double distance;
        double ulp;

        clr_profile_add_number(&spread.profile, clr_field_value(scalar, arrays.expected + at),
                               peak);
        if (memcmp(arrays.actual + at, arrays.expected + at, scalar->size) == 0)
            continue;
        spread.count++;
        distance = clr_number_distance(fields, arrays.actual, arrays.expected, i);
        if (distance == 0)
            continue;
        ulp = clr_steps_between(scalar, arrays.actual + at, arrays.expected + at);
        spread.ulp = fmax(spread.ulp, ulp);
        spread.distance = fmax(spread.distance, distance);
        errors += (long double)distance * distance;
        if (scalar->family != CLR_REAL)
            ulp = integer_ulp(scalar, arrays, at, distance);
        clr_profile_add_error(&spread.profile, ulp, distance, peak);
    }
    spread.peak = fmax(actual.peak, expected.peak);
    spread.low = fmin(actual.low, expected.low);
    spread.high = fmax(actual.high, expected.high);
    if (spread.distance > 0) {
        spread.norm = (double)sqrtl(errors / fminl(actual.squares, expected.squares));
        spread.max_norm = spread.distance / peak;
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

static void measure_records(struct clr_spread *spread, struct clr_arrays arrays, size_t start)
{
    struct clr_sorted_errors errors = {.fields = &spread->fields,
                                       .is_permutation = spread->permutations};

    for (size_t i = 0; i < spread->fields.count; i++) {
        const struct clr_field_spread *sorted = &spread->in_any_order[i];

        errors.differs[i] = sorted->count;
        errors.largest[i] = (struct clr_distance){.ulp = sorted->ulp, .absolute = sorted->distance};
    }
    spread->torn_records = clr_find_torn_records(&errors, arrays, start);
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
    if (spread->permutations || may_have_moved)
        measure_records(spread, arrays, output->pixel_size ? 0 : output->place.origin[0]);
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
        sum->torn_records |= spread->torn_records;
        for (size_t field = 0; field < sum->fields.count; field++) {
            clr_field_spread_add(&sum->in_place[field], &spread->in_place[field]);
            clr_field_spread_add(&sum->in_any_order[field], &spread->in_any_order[field]);
        }
        return;
    }
    g_array_append_vals(spreads, spread, 1);
}

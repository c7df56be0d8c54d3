#include "verify/closeness.h"

#include <math.h>

/* A number, and its place among all that its type can hold. Both zeros have the same. */
struct element {
    double value;
    clr_wide place;
};

static struct element load(const struct clr_comparator *comparator, const unsigned char *bytes)
{
    const struct clr_scalar *scalar = comparator->scalar;
    struct clr_number number = clr_scalar_load(scalar, bytes);
    uint64_t sign = (uint64_t)1 << (8 * scalar->size - 1);
    uint64_t bits = 0;

    if (!number.is_real) {
        double one = (double)(scalar->family == CLR_SIGNED ? sign - 1 : 2 * sign - 1);

        return (struct element){(double)number.integer / (comparator->is_real ? one : 1),
                                number.integer};
    }
    memcpy(&bits, bytes, scalar->size);
    return (struct element){number.real, bits & sign ? -(clr_wide)(bits ^ sign) : bits};
}

double clr_steps_between(const struct clr_scalar *scalar, const void *one, const void *other)
{
    const struct clr_comparator comparator = {.scalar = scalar};

    return fabs((double)(load(&comparator, one).place - load(&comparator, other).place));
}

/* A double does not hold all the digits of a long, so integers are subtracted as such. */
static double distance_of(const struct clr_comparator *comparator, struct element actual,
                          struct element expected)
{
    return fabs(comparator->is_real ? actual.value - expected.value
                                    : (double)(actual.place - expected.place));
}

/* Returns the index of the rule for the number at this byte, or the count of rules. */
static size_t rule_at(const struct clr_comparator *comparator, size_t at)
{
    size_t index = 0;

    while (index < comparator->bounds.rule_count &&
           !clr_rule_covers(comparator->bounds.rules[index],
                            comparator->first + at / comparator->scalar->size))
        index++;
    return index;
}

static double measure_rule(const struct clr_closeness *closeness, size_t index)
{
    const struct clr_comparator *comparator = closeness->comparator;
    const struct clr_rule *rule = comparator->bounds.rules[index];
    struct clr_arrays arrays = closeness->arrays;
    size_t size = comparator->scalar->size;
    long double errors = 0;
    long double squares = 0;
    double peak = 0;

    for (size_t at = 0; at + size <= arrays.size; at += size) {
        struct element actual = load(comparator, arrays.actual + at);
        struct element expected = load(comparator, arrays.expected + at);
        long double distance = distance_of(comparator, actual, expected);

        if (!isfinite(actual.value) || !isfinite(expected.value) ||
            rule_at(comparator, at) != index || clr_is_padding(closeness, at) ||
            (arrays.left_out && memchr(arrays.left_out + at, 1, size)))
            continue;
        errors += distance * distance;
        squares += (long double)expected.value * expected.value;
        peak = MAX(peak, fabs(expected.value));
    }
    /* Bytes that are `counted` have been found wrong, and a part may not be excused alone. */
    if (!arrays.counted && rule->norm > 0 && errors <= squares * rule->norm * rule->norm)
        return INFINITY;
    return rule->max_norm * peak;
}

void clr_closeness_measure(struct clr_closeness *closeness)
{
    const struct clr_bounds *bounds = &closeness->comparator->bounds;

    for (size_t i = 0; i < bounds->rule_count; i++)
        if (bounds->rules[i]->norm > 0 || bounds->rules[i]->max_norm > 0)
            closeness->reach[i] = measure_rule(closeness, i);
}

static bool is_in_range(const struct clr_rule *rule, struct element element)
{
    return rule->has_range && element.value >= rule->low && element.value <= rule->high;
}

bool clr_is_close(const struct clr_closeness *closeness, size_t actual_at, size_t expected_at,
                  struct clr_distance *largest)
{
    static const struct clr_rule none;
    const struct clr_comparator *comparator = closeness->comparator;
    const struct clr_bounds *bounds = &comparator->bounds;
    size_t index = rule_at(comparator, actual_at);
    const struct clr_rule *rule = index < bounds->rule_count ? bounds->rules[index] : &none;
    struct element actual = load(comparator, closeness->arrays.actual + actual_at);
    struct element expected = load(comparator, closeness->arrays.expected + expected_at);
    double ulp = fabs((double)(actual.place - expected.place));
    double absolute = distance_of(comparator, actual, expected);

    if (rule->ignores || (is_in_range(rule, actual) && is_in_range(rule, expected)))
        return true;
    if (!isfinite(actual.value) || !isfinite(expected.value))
        return (bounds->given || rule->has_bounds) && isnan(actual.value) && isnan(expected.value);
    if (rule->has_bounds && absolute <= closeness->reach[index])
        return true;
    /* A pattern that gives `rtol` is not meant for indices, so integers need their type named. */
    if (!comparator->is_real)
        return absolute <= rule->distance || (rule->type == comparator->scalar &&
                                              absolute <= rule->relative * fabs(expected.value));
    if (bounds->given && (ulp <= bounds->ulp ||
                          absolute <= bounds->absolute + bounds->relative * fabs(expected.value)))
        return true;
    if (rule->has_bounds &&
        (ulp <= rule->ulp || absolute <= rule->absolute + rule->relative * fabs(expected.value)))
        return true;
    largest->ulp = MAX(largest->ulp, ulp);
    largest->absolute = MAX(largest->absolute, absolute);
    return false;
}

/* The two arrays' groups are sorted, and then matched from the lowest up. */
struct sorting {
    const struct clr_closeness *closeness;
    const unsigned char *one, *other;
};

/* Lanes that must be equal, such as an index, order a group before those that may differ. */
enum rank { EQUAL_LANE, BOUNDED_LANE, FREE_LANE };

static enum rank rank_at(const struct clr_closeness *closeness, size_t at)
{
    const struct clr_comparator *comparator = closeness->comparator;
    size_t index = rule_at(comparator, at);
    const struct clr_rule *rule =
        index < comparator->bounds.rule_count ? comparator->bounds.rules[index] : NULL;

    if (clr_is_padding(closeness, at) || (rule && rule->ignores))
        return FREE_LANE;
    return rule && (rule->has_bounds || rule->has_range) ? BOUNDED_LANE : EQUAL_LANE;
}

/* All NaNs come last, whatever their bits. */
static int order_numbers(struct element one, struct element other)
{
    if (isnan(one.value) != isnan(other.value))
        return isnan(one.value) ? 1 : -1;
    return (one.place > other.place) - (one.place < other.place);
}

static int order_groups(const void *one, const void *other, void *context)
{
    const struct sorting *sorting = context;
    const struct clr_comparator *comparator = sorting->closeness->comparator;
    size_t one_at = *(const size_t *)one;
    size_t other_at = *(const size_t *)other;

    for (enum rank rank = EQUAL_LANE; rank < FREE_LANE; rank++) {
        for (size_t i = 0; i < comparator->group; i += comparator->scalar->size) {
            int order = rank_at(sorting->closeness, one_at + i) != rank
                            ? 0
                            : order_numbers(load(comparator, sorting->one + one_at + i),
                                            load(comparator, sorting->other + other_at + i));

            if (order)
                return order;
        }
    }
    return 0;
}

static bool groups_match(const struct clr_closeness *closeness, size_t actual_at,
                         size_t expected_at)
{
    const struct clr_comparator *comparator = closeness->comparator;
    struct clr_arrays arrays = closeness->arrays;
    struct clr_distance unused = {0};
    size_t size = comparator->scalar->size;

    for (size_t i = 0; i < comparator->group; i += size)
        if (!clr_is_padding(closeness, actual_at + i) &&
            memcmp(arrays.actual + actual_at + i, arrays.expected + expected_at + i, size) != 0 &&
            !clr_is_close(closeness, actual_at + i, expected_at + i, &unused))
            return false;
    return true;
}

static void excuse_in_block(const struct clr_closeness *closeness, unsigned char *wrong,
                            size_t begin, size_t end)
{
    struct clr_arrays arrays = closeness->arrays;
    size_t group = closeness->comparator->group;
    g_autoptr(GArray) actual = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) expected = NULL;

    for (size_t at = begin; at + group <= end; at += group)
        if (memchr(wrong + at, 1, group))
            g_array_append_val(actual, at);
    if (actual->len < 2)
        return;
    expected = g_array_copy(actual);
    g_array_sort_with_data(actual, order_groups,
                           &(struct sorting){closeness, arrays.actual, arrays.actual});
    g_array_sort_with_data(expected, order_groups,
                           &(struct sorting){closeness, arrays.expected, arrays.expected});
    for (guint i = 0, j = 0; i < actual->len && j < expected->len;) {
        size_t actual_at = g_array_index(actual, size_t, i);
        size_t expected_at = g_array_index(expected, size_t, j);

        if (groups_match(closeness, actual_at, expected_at)) {
            memset(wrong + actual_at, 0, group);
            i++;
            j++;
        } else if (order_groups(&actual_at, &expected_at,
                                &(struct sorting){closeness, arrays.actual, arrays.expected}) < 0) {
            i++;
        } else {
            j++;
        }
    }
}

void clr_excuse_moved(const struct clr_closeness *closeness, unsigned char *wrong)
{
    size_t size = closeness->arrays.size;
    size_t block = closeness->comparator->block ? closeness->comparator->block : size;

    for (size_t begin = 0; begin < size; begin += block)
        excuse_in_block(closeness, wrong, begin, MIN(begin + block, size));
}

#include "verify/comparator.h"

#include "graph/source/padding.h"
#include "graph/source/source.h"

/* Stretches of this many equal bytes are passed over at once. Each scalar's size divides it. */
enum { STRETCH = 256 };

/* Whether each row of the output consists of whole items of this size. */
static bool has_whole_items(const struct clr_output *output, size_t size)
{
    if (!size || output->size % size)
        return false;
    return output->pixel_size ||
           (output->place.origin[0] % size == 0 && output->extent.size[0] % size == 0 &&
            output->place.row_pitch % size == 0 && output->place.slice_pitch % size == 0);
}

static bool has_padding(const struct clr_layout *layout)
{
    struct clr_spans used = {0};
    struct clr_span gap;
    bool found;

    clr_layout_used(layout, &used);
    found = clr_spans_gap(&used, (struct clr_span){0, layout->element_size}, &gap);
    clr_spans_clear(&used);
    return found;
}

static void take_type(struct clr_comparator *comparator, const struct clr_output *output)
{
    struct clr_bounds *bounds = &comparator->bounds;
    const struct clr_scalar *type = NULL;

    for (size_t i = 0; i < bounds->rule_count && !type; i++)
        type = bounds->rules[i]->type;
    if (!type || type == comparator->scalar || output->pixel_size ||
        !has_whole_items(output, type->size))
        return;
    /* The integers of a struct that is taken as floats would pass as equal NaNs. */
    comparator->is_retyped = true;
    comparator->scalar = type;
    bounds->given = false;
}

/* A rule that does not fit the output's rows is dropped, with the earlier ones that it overrides.
 */
static void place_rules(struct clr_comparator *comparator, const struct clr_output *output,
                        size_t element_size)
{
    struct clr_bounds *bounds = &comparator->bounds;
    size_t size = comparator->scalar->size;
    bool is_one_row = output->pixel_size || output->extent.size[1] * output->extent.size[2] <= 1;
    size_t start = output->pixel_size ? 0 : output->place.origin[0];
    const struct clr_rule *last;
    size_t group;
    size_t unit;

    comparator->first = start / size;
    for (size_t i = 0; i < bounds->rule_count; i++)
        if (bounds->rules[i]->lanes && !is_one_row &&
            !has_whole_items(output, bounds->rules[i]->stride * size))
            bounds->rule_count = i;
    last = bounds->rule_count ? bounds->rules[bounds->rule_count - 1] : NULL;
    if (!last || !last->is_unordered)
        return;
    group = last->group ? last->group * size : MAX(element_size, size);
    unit = last->block ? last->block * size : group;
    if (group % size || unit % group ||
        (is_one_row ? start % unit : !has_whole_items(output, unit)))
        return;
    comparator->group = group;
    comparator->block = last->block * size;
}

struct clr_comparator clr_comparator_by_type(const struct clr_tolerances *tolerances,
                                             struct clr_probe_cache *probes,
                                             const struct clr_output *output)
{
    const struct clr_origin *origin = &output->origin;
    struct clr_comparator comparator = {
        .bounds = clr_bounds_for(tolerances, origin->kernel, origin->argument)};
    struct clr_layout layout;
    struct clr_error unknown;

    /* A type that the compiler cannot tell counts as bytes, which is the strictest. */
    clr_probe_layout(probes, probes ? origin->program : NULL, origin->type, &layout, &unknown);
    comparator.scalar = layout.type.scalar;
    if ((!comparator.scalar || comparator.scalar->size == 1) && !output->pixel_size &&
        tolerances->bytes_as)
        comparator.scalar = tolerances->bytes_as;
    if (!comparator.scalar || !has_whole_items(output, comparator.scalar->size))
        comparator.scalar = clr_scalar_find(CLR_UNSIGNED, 1);
    take_type(&comparator, output);
    place_rules(&comparator, output, output->pixel_size ? output->pixel_size : layout.element_size);
    comparator.is_real = comparator.scalar->family == CLR_REAL || output->normalized;
    if (!output->pixel_size && has_whole_items(output, layout.element_size) && has_padding(&layout))
        comparator.layout = layout;
    return comparator;
}

struct clr_comparator clr_comparator_for(const struct clr_tolerances *tolerances,
                                         struct clr_probe_cache *probes,
                                         const struct clr_output *output)
{
    struct clr_comparator comparator = clr_comparator_by_type(tolerances, probes, output);

    if (comparator.layout.size &&
        (output->origin.has_other_types || clr_origin_may_cast(&output->origin)))
        comparator.layout = (struct clr_layout){0};
    return comparator;
}

bool clr_comparator_is_lenient(const struct clr_comparator *comparator)
{
    const struct clr_bounds *bounds = &comparator->bounds;

    return comparator->layout.size || bounds->rule_count ||
           (comparator->is_real && bounds->ulp + bounds->relative + bounds->absolute > 0);
}

void clr_comparator_clear_padding(const struct clr_comparator *comparator, unsigned char *bytes,
                                  size_t size)
{
    clr_layout_copy_padding(&comparator->layout, NULL, bytes, size);
}

struct comparison {
    struct clr_closeness closeness;
    unsigned char *wrong;
    const unsigned char *has_no_place; /* If given, only bytes that it marks can be wrong. */
    struct clr_mismatch mismatch;
};

static void compare_element(struct comparison *comparison, size_t at)
{
    const struct clr_closeness *closeness = &comparison->closeness;
    const struct clr_comparator *comparator = closeness->comparator;
    struct clr_mismatch *mismatch = &comparison->mismatch;
    struct clr_arrays arrays = closeness->arrays;
    size_t size = comparator->scalar->size;
    uint64_t wrong = 0; /* It has a byte for each of the element's. */

    for (size_t i = at; i < at + size; i++) {
        if (arrays.actual[i] == arrays.expected[i])
            continue;
        if (clr_is_padding(closeness, i))
            mismatch->padding++;
        else if ((arrays.left_out && arrays.left_out[i]) || (arrays.counted && !arrays.counted[i]))
            mismatch->left_out++;
        else
            wrong |= (uint64_t)1 << 8 * (i - at);
    }
    if (!wrong)
        return;
    if ((comparison->has_no_place && !memchr(comparison->has_no_place + at, 1, size)) ||
        ((comparator->is_real || comparator->bounds.rule_count) &&
         clr_is_close(closeness, at, at, &mismatch->distance))) {
        mismatch->tolerated++;
        return;
    }
    if (!mismatch->elements++)
        mismatch->first = at / size;
    mismatch->bytes += (size_t)__builtin_popcountll(wrong);
    if (comparison->wrong)
        memcpy(comparison->wrong + at, &wrong, size);
}

static void compare_elements(struct comparison *comparison, unsigned char *wrong)
{
    struct clr_arrays arrays = comparison->closeness.arrays;
    size_t size = comparison->closeness.comparator->scalar->size;

    comparison->mismatch = (struct clr_mismatch){0};
    comparison->wrong = wrong;
    if (wrong)
        memset(wrong, 0, arrays.size);
    for (size_t begin = 0; begin < arrays.size; begin += STRETCH) {
        size_t end = MIN(begin + STRETCH, arrays.size);

        if (memcmp(arrays.actual + begin, arrays.expected + begin, end - begin) == 0)
            continue;
        for (size_t at = begin; at + size <= end; at += size)
            compare_element(comparison, at);
    }
}

struct clr_mismatch clr_compare_arrays(const struct clr_comparator *comparator,
                                       struct clr_arrays arrays, unsigned char *wrong)
{
    size_t period = comparator->layout.element_size;
    g_autofree unsigned char *is_used = g_malloc(period);
    g_autofree unsigned char *has_no_place = NULL;
    struct comparison comparison = {
        .closeness = {.comparator = comparator, .arrays = arrays, .is_used = is_used}};

    if (is_used)
        clr_comparator_clear_padding(comparator, memset(is_used, 1, period), period);
    clr_closeness_measure(&comparison.closeness);
    if (comparator->group && comparator->bounds.rule_count && !arrays.counted && arrays.size) {
        has_no_place = g_malloc(arrays.size);
        compare_elements(&comparison, has_no_place);
        clr_excuse_moved(&comparison.closeness, has_no_place);
        comparison.has_no_place = has_no_place;
    }
    compare_elements(&comparison, wrong);
    return comparison.mismatch;
}

void clr_append_element(GString *text, const struct clr_comparator *comparator,
                        const unsigned char *array, size_t index)
{
    size_t size = comparator->scalar->size;

    clr_append_literal(text, (struct clr_type){comparator->scalar, 1}, array + index * size, size);
}

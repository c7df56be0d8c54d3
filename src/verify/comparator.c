#include "verify/comparator.h"

#include "graph/source/padding.h"
#include "graph/source/source.h"

#include <math.h>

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

struct clr_comparator clr_comparator_by_type(const struct clr_tolerances *tolerances,
                                             struct clr_probe_cache *probes,
                                             const struct clr_output *output)
{
    const struct clr_origin *origin = &output->origin;
    struct clr_comparator comparator = {.bounds = clr_bounds_for(tolerances, origin->kernel)};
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

    return comparator->layout.size ||
           (comparator->is_real && bounds->ulp + bounds->relative + bounds->absolute > 0);
}

void clr_comparator_clear_padding(const struct clr_comparator *comparator, unsigned char *bytes,
                                  size_t size)
{
    clr_layout_copy_padding(&comparator->layout, NULL, bytes, size);
}

/* A number, and its place among all that its type can hold. Both zeros have the same. */
struct element {
    double value;
    clr_wide place;
};

static struct element load(const struct clr_scalar *scalar, const unsigned char *bytes)
{
    struct clr_number number = clr_scalar_load(scalar, bytes);
    uint64_t sign = (uint64_t)1 << (8 * scalar->size - 1);
    uint64_t bits = 0;

    if (!number.is_real) {
        double one = (double)(scalar->family == CLR_SIGNED ? sign - 1 : 2 * sign - 1);

        return (struct element){(double)number.integer / one, number.integer};
    }
    memcpy(&bits, bytes, scalar->size);
    return (struct element){number.real, bits & sign ? -(clr_wide)(bits ^ sign) : bits};
}

/* For two real numbers that differ. If they are wrong, it raises `largest` to their distance. */
static bool is_close(const struct clr_comparator *comparator, struct clr_arrays arrays, size_t at,
                     struct clr_distance *largest)
{
    const struct clr_bounds *bounds = &comparator->bounds;
    struct element actual = load(comparator->scalar, arrays.actual + at);
    struct element expected = load(comparator->scalar, arrays.expected + at);
    double ulp = fabs((double)(actual.place - expected.place));
    double absolute = fabs(actual.value - expected.value);

    if (!isfinite(actual.value) || !isfinite(expected.value))
        return bounds->given && isnan(actual.value) && isnan(expected.value);
    if (bounds->given && (ulp <= bounds->ulp ||
                          absolute <= bounds->absolute + bounds->relative * fabs(expected.value)))
        return true;
    largest->ulp = MAX(largest->ulp, ulp);
    largest->absolute = MAX(largest->absolute, absolute);
    return false;
}

struct comparison {
    const struct clr_comparator *comparator;
    struct clr_arrays arrays;
    const unsigned char *is_used; /* If given, it marks the layout's bytes that are no padding. */
    unsigned char *wrong;
    struct clr_mismatch mismatch;
};

static void compare_element(struct comparison *comparison, size_t at)
{
    const struct clr_comparator *comparator = comparison->comparator;
    struct clr_mismatch *mismatch = &comparison->mismatch;
    struct clr_arrays arrays = comparison->arrays;
    size_t size = comparator->scalar->size;
    uint64_t wrong = 0; /* It has a byte for each of the element's. */

    for (size_t i = at; i < at + size; i++) {
        if (arrays.actual[i] == arrays.expected[i])
            continue;
        if (comparison->is_used && !comparison->is_used[i % comparator->layout.element_size])
            mismatch->padding++;
        else if ((arrays.left_out && arrays.left_out[i]) || (arrays.counted && !arrays.counted[i]))
            mismatch->left_out++;
        else
            wrong |= (uint64_t)1 << 8 * (i - at);
    }
    if (!wrong)
        return;
    if (comparator->is_real && is_close(comparator, arrays, at, &mismatch->distance)) {
        mismatch->tolerated++;
        return;
    }
    if (!mismatch->elements++)
        mismatch->first = at / size;
    mismatch->bytes += (size_t)__builtin_popcountll(wrong);
    if (comparison->wrong)
        memcpy(comparison->wrong + at, &wrong, size);
}

struct clr_mismatch clr_compare_arrays(const struct clr_comparator *comparator,
                                       struct clr_arrays arrays, unsigned char *wrong)
{
    size_t period = comparator->layout.element_size;
    size_t size = comparator->scalar->size;
    g_autofree unsigned char *is_used = g_malloc(period);
    struct comparison comparison = {
        .comparator = comparator, .arrays = arrays, .is_used = is_used, .wrong = wrong};

    if (is_used)
        clr_comparator_clear_padding(comparator, memset(is_used, 1, period), period);
    if (wrong)
        memset(wrong, 0, arrays.size);
    for (size_t begin = 0; begin < arrays.size; begin += STRETCH) {
        size_t end = MIN(begin + STRETCH, arrays.size);

        if (memcmp(arrays.actual + begin, arrays.expected + begin, end - begin) == 0)
            continue;
        for (size_t at = begin; at + size <= end; at += size)
            compare_element(&comparison, at);
    }
    return comparison.mismatch;
}

void clr_append_element(GString *text, const struct clr_comparator *comparator,
                        const unsigned char *array, size_t index)
{
    size_t size = comparator->scalar->size;

    clr_append_literal(text, (struct clr_type){comparator->scalar, 1}, array + index * size, size);
}

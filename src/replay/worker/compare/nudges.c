#include "replay/worker/compare/nudges.h"

#include <float.h>
#include <math.h>

enum {
    /* A number is round if so many of its last bits are 0, or if it is a whole one that its type
     * holds with bits to spare. */
    ROUND_BITS = 12,
    SPARE_BITS = 2,
    /* Up to one number in so many may be round by chance. */
    ROUND_SHARE = 16,
};

enum shape { FIXED, ROUND, ROUNDED, SHAPES };

/* An integer that is kept in the bits of a float mostly looks like a denormal or a NaN. */
static enum shape shape_of(const struct clr_scalar *scalar, const unsigned char *bytes)
{
    bool is_single = scalar->size == sizeof(float);
    double value = fabs(clr_scalar_load(scalar, bytes).real);
    int digits = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    uint16_t last_bits;

    if (!(value > (is_single ? FLT_MIN : DBL_MIN) && value < (is_single ? FLT_MAX : DBL_MAX) / 2))
        return FIXED;
    memcpy(&last_bits, bytes, sizeof last_bits);
    if (last_bits % (1U << ROUND_BITS) == 0 ||
        (value == floor(value) && ilogb(value) + SPARE_BITS < digits))
        return ROUND;
    return ROUNDED;
}

static bool nudge_field(const struct clr_fields *fields, size_t field, unsigned char *bytes,
                        size_t size, struct clr_nudge nudge, GRand *random)
{
    const struct clr_scalar *scalar = clr_field_scalar(fields, field);
    size_t count = size / fields->element_size;
    size_t counts[SHAPES] = {0};
    enum shape least;

    bytes += fields->items[field].offset;
    for (size_t i = 0; i < count; i++)
        counts[shape_of(scalar, bytes + i * fields->element_size)]++;
    least = counts[ROUND] * ROUND_SHARE <= counts[ROUNDED] ? ROUND : ROUNDED;
    for (size_t i = 0; i < count && counts[ROUNDED]; i++) {
        unsigned char *at = bytes + i * fields->element_size;
        uint64_t bits = 0;

        if (shape_of(scalar, at) < least)
            continue;
        memcpy(&bits, at, scalar->size);
        bits += (uint64_t)(int64_t)g_rand_int_range(random, nudge.least, nudge.most + 1);
        memcpy(at, &bits, scalar->size);
    }
    return counts[ROUNDED];
}

bool clr_nudge_numbers(const struct clr_fields *fields, unsigned char *bytes, size_t size,
                       struct clr_nudge nudge, GRand *random)
{
    bool has_changed = false;

    /* A half has too few bits to give up any. */
    for (size_t i = 0; i < fields->count && size && (nudge.least || nudge.most); i++)
        if (fields->items[i].family == CLR_REAL && fields->items[i].size >= sizeof(float))
            has_changed |= nudge_field(fields, i, bytes, size, nudge, random);
    return has_changed;
}

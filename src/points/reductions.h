/* Numbers from an output. Always on the host and in element order, so that they are the same for
 * every executor and device. */
#ifndef CLR_POINTS_REDUCTIONS_H
#define CLR_POINTS_REDUCTIONS_H

#include "clc/types.h"

/* The scalars of an output, without the padding of three-lane vectors. */
struct clr_values {
    const struct clr_scalar *scalar;
    const unsigned char *bytes;
    size_t count;
    bool padded;
    const unsigned char *recorded;
};

struct clr_reduction {
    const char *name;
    struct clr_number (*reduce)(const struct clr_values *values); /* NULL for the hash */
    bool needs_recording;
};

const struct clr_reduction *clr_find_reduction(const char *name);

struct clr_values clr_values_of(struct clr_type type, const unsigned char *bytes, size_t size);
struct clr_number clr_value_at(const struct clr_values *values, size_t index);

#endif

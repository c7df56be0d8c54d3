/* How far apart drivers have been in one argument, in each measure that a rule can bound. */
#ifndef CLR_VERIFY_SPREAD_H
#define CLR_VERIFY_SPREAD_H

#include "verify/comparator.h"
#include "verify/error_profile.h"
#include "verify/fields.h"

/* One field of all elements. Each measure is the largest over the times that the field differed. */
struct clr_field_spread {
    uint64_t count; /* So many numbers have differed. Without any, the rest is 0. */
    double ulp, distance, norm, max_norm;
    double peak;      /* No finite number was larger. */
    double low, high; /* All finite numbers were in this range. */
    struct clr_error_profile profile;
};

/* It holds no pointers, since it passes from a worker to the host. */
struct clr_spread {
    struct clr_fields fields;
    uint64_t own_family, own_size; /* The comparator takes this type unless a rule gives one. */
    uint64_t is_normalized, is_for_outputs;
    uint64_t times, permutations; /* It has differed so often, and so often only in its order. */
    uint64_t torn_records; /* Bit N - 1 is set if records of N elements have not stayed whole. */
    struct clr_field_spread in_place[CLR_MAX_FIELDS];
    struct clr_field_spread in_any_order[CLR_MAX_FIELDS];
};

/* Measures two arrays of the output's size. Returns false if no number differs. */
bool clr_spread_measure(struct clr_spread *spread, struct clr_probe_cache *probes,
                        const struct clr_output *output, struct clr_arrays arrays);

/* Adds the spread to the one of the array that has the same fields, or else appends it. */
void clr_spreads_add(GArray *spreads, const struct clr_spread *spread);

void clr_field_spread_add(struct clr_field_spread *sum, const struct clr_field_spread *more);

#endif

/* The single numbers inside the values of a series, and the targets that name them. */
#ifndef CLR_INFER_LEAVES_H
#define CLR_INFER_LEAVES_H

#include "infer/host_calls.h"

struct clr_leaf {
    const char *path; /* It is interned, and reads as "", ".gain" or ".taps[2].x". */
    size_t offset;
    const struct clr_scalar *scalar; /* It is NULL for bytes whose type is not known. */
    size_t size;
};

/* Returns an array of them, without any padding. A fill has no type, so each `guess` from 0 on
 * gives another, until the result is NULL. */
GArray *clr_leaves_of(const struct clr_value_series *series, size_t guess,
                      struct clr_probe_cache *probes);

/* Some of a series' values, by their numbers: every `step`th from `first` to `last`. */
struct clr_stride {
    uint64_t first, last, step;
};

/* Returns a text to free. `stride` is NULL for all values, and the program's number is left out
 * unless `calls` has the name in several programs. */
char *clr_leaf_target(const struct clr_host_calls *calls, const struct clr_value_series *series,
                      const struct clr_leaf *leaf, const struct clr_stride *stride);

#endif

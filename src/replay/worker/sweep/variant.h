/* The patches and measures for the points that share their structural values. */
#ifndef CLR_REPLAY_WORKER_SWEEP_VARIANT_H
#define CLR_REPLAY_WORKER_SWEEP_VARIANT_H

#include "patch/patches.h"
#include "points/space.h"
#include "points/verify.h"

/* What all variants of a sweep are made from. */
struct clr_variants {
    struct clr_patch_tools tools;
    const struct clr_sweep_settings *settings;
    const struct clr_space *space;
    struct clr_verification *verification; /* NULL without --verify */
    /* If each structural axis that changes no program gives buffers files of one size, a point's
     * files have so many bytes; else it is 0. clr_variants_check finds this. */
    size_t file_bytes;
};

struct clr_variant {
    struct clr_patches *patches;
    GArray *measures; /* of struct clr_measure */
};

/* Clear it even after a failure. */
int clr_variant_make(struct clr_variant *variant, const struct clr_variants *variants,
                     uint64_t cell, struct clr_error *err);
void clr_variant_clear(struct clr_variant *variant);

bool clr_variant_is_timed(const struct clr_variant *variant);

/* The patches of one point, with no value left open. They are not ready yet. NULL on failure. */
struct clr_patches *clr_patches_of_point(const struct clr_variants *variants, uint64_t point,
                                         struct clr_error *err);

/* Checks each value of each axis: a bad one should not wait for its turn. A source that does not
 * build is no bad value, but a point that fails. */
int clr_variants_check(struct clr_variants *variants, struct clr_error *err);

#endif

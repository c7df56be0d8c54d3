/* The patches of fills: fill:float@3=0.5 gives the pattern of the program's fourth fill. A pattern
 * has no type of its own, so the target names one. */
#ifndef CLR_PATCH_FILLS_H
#define CLR_PATCH_FILLS_H

#include "patch/patch.h"

/* Passes a FILL on, with the patches that choose it. */
int clr_patch_fill(struct clr_patches *patches, const struct clr_op *op, struct clr_sink next,
                   struct clr_error *err);

#endif

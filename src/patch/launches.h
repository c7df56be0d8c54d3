/* Applies the patches of launches, in the order that their formulas need. */
#ifndef CLR_PATCH_LAUNCHES_H
#define CLR_PATCH_LAUNCHES_H

#include "patch/binding.h"

/* Passes the launch on, after the uploads that its patches need and before its readbacks. */
int clr_patch_launch(struct clr_patches *patches, const struct clr_op *op, struct clr_sink next,
                     struct clr_error *err);

/* Whether the lookup names this kernel outright, so that other kernels' formulas can use it. */
bool clr_lookup_follows(const struct clr_patch *lookup, const struct clr_kernel *kernel);

#endif

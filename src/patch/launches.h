/* Applies the patches of arguments and ranges to a launch. */
#ifndef CLR_PATCH_LAUNCHES_H
#define CLR_PATCH_LAUNCHES_H

#include "patch/binding.h"

/* Passes the launch on: after the uploads that its patches need, and before its taps' reads. */
int clr_patch_launch(struct clr_patches *patches, const struct clr_op *op, struct clr_sink next,
                     struct clr_error *err);

#endif

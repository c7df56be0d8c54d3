/* Whether patched values may lead kernels to other addresses than the recorded ones did. */
#ifndef CLR_PATCH_ADDRESSING_H
#define CLR_PATCH_ADDRESSING_H

#include "graph/passes/plan.h"

/* For the ops of a plan's body. */
bool clr_patches_may_change_addresses(const struct clr_plan *plan);

#endif

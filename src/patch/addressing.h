/* Whether patched values may lead kernels to other addresses than the recorded ones did. */
#ifndef CLR_PATCH_ADDRESSING_H
#define CLR_PATCH_ADDRESSING_H

#include "graph/passes/plan.h"

/* For the ops of a plan's body.
 *
 * If points differ only in their pictures, and no launch is patched, each makes just the accesses
 * that the program itself would make with that picture. Then only a pixel that plainly becomes an
 * index counts, and not the pointer arithmetic that most image kernels have. */
bool clr_patches_may_change_addresses(const struct clr_plan *plan, bool only_pictures_vary);

#endif

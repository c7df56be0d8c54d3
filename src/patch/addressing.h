/* Whether a patched value may steer a kernel to other memory than the recorded one did.
 *
 * The answer is no only for kernels that do nothing with their buffers but index them, and whose
 * text shows that patched values reach no index or condition, and that what a point has computed
 * reaches no index. */
#ifndef CLR_PATCH_ADDRESSING_H
#define CLR_PATCH_ADDRESSING_H

#include "graph/op.h"

/* For the ops of a plan's body. */
bool clr_patches_may_change_addresses(const GPtrArray *body);

#endif

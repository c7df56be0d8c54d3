/* Patches launches: each gets its patched arguments, and then the old ones back. */
#ifndef CLR_RECORD_LAYER_LIVE_LAUNCHES_H
#define CLR_RECORD_LAYER_LIVE_LAUNCHES_H

#include "record/layer/state/kernels.h"

/* Returns whether a launch that cannot be patched, such as one in a command buffer, may go on. */
bool live_allows_launch(cl_command_queue queue, struct kernel *kernel,
                        const struct clr_range *range);

void hook_live_launches(cl_icd_dispatch *table);

#endif

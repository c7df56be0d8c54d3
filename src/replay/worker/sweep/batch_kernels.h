/* The rewritten kernels of a batch, in as few builds as their shapes allow. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_KERNELS_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_KERNELS_H

#include "graph/passes/plan.h"
#include "replay/engine/device.h"

struct clr_batch_kernels;

/* Fails, with the reason, if a launch in the body cannot be batched. Builds nothing. */
struct clr_batch_kernels *clr_batch_kernels_new(struct clr_device *device,
                                                const struct clr_plan *plan, struct clr_error *err);
void clr_batch_kernels_free(struct clr_batch_kernels *kernels);

/* About how long the builds will take, from how long the originals took. */
double clr_batch_kernels_build_seconds(const struct clr_batch_kernels *kernels);

/* The rewritten programs do not build if they call it. */
bool clr_batch_kernels_mention_printf(const struct clr_batch_kernels *kernels);

/* The kernel CLR_CHECK_KERNEL; NULL if the body has no launch. */
struct clr_kernel *clr_batch_check_kernel(const struct clr_batch_kernels *kernels);

/* For one of those launches: its kernel, and its range for `points` at once. */
struct clr_kernel *clr_batch_kernel(struct clr_batch_kernels *kernels,
                                    const struct clr_launch *launch, size_t points,
                                    struct clr_range *range);

#endif

/* Decides for each launch of a body whether it runs many points at once, and has the rewritten
 * kernels for that, in as few builds as their shapes allow. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_KERNELS_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_KERNELS_H

#include "replay/worker/sweep/prepared_plan.h"

struct clr_batch_kernels;

/* Builds none of the rewritten programs. */
struct clr_batch_kernels *clr_batch_kernels_new(const struct clr_prepared_plan *prepared);
void clr_batch_kernels_free(struct clr_batch_kernels *kernels);

/* About how long the builds will take, from how long the originals took. */
double clr_batch_kernels_build_seconds(const struct clr_batch_kernels *kernels);

/* Whether the launch at that index of the body is known to loop, even before the builds. */
bool clr_batch_launch_loops(const struct clr_batch_kernels *kernels, guint index);

/* From here on, the launches whose rewritten kernel the driver does not take loop too. */
void clr_batch_kernels_build(struct clr_batch_kernels *kernels);

/* The kernel CLR_CHECK_KERNEL, after the builds. */
struct clr_kernel *clr_batch_check_kernel(const struct clr_batch_kernels *kernels);

/* The rewritten kernel for the launch at that index of the body. NULL if the launch loops. */
struct clr_kernel *clr_batch_kernel(const struct clr_batch_kernels *kernels, guint index);

/* One point's range, in three dimensions, for a launch that does not loop. */
struct clr_range clr_batch_point_range(const struct clr_batch_kernels *kernels,
                                       const struct clr_launch *launch);

/* Tells the user which launches loop, and why. */
void clr_batch_kernels_note_loops(const struct clr_batch_kernels *kernels);

#endif

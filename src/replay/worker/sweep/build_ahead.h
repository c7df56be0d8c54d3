/* Builds the programs of the next variants while the points of one run. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BUILD_AHEAD_H
#define CLR_REPLAY_WORKER_SWEEP_BUILD_AHEAD_H

#include "graph/passes/plan.h"
#include "replay/engine/device.h"
#include "replay/worker/sweep/variant.h"

/* `plan` is that for the first of the points, and shows which programs are needed. *started counts
 * the points of the task whose builds have been started. */
void clr_build_ahead(struct clr_device *device, const struct clr_variants *variants,
                     const struct clr_plan *plan, struct clr_points points, size_t *started);

#endif

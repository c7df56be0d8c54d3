/* Makes a sweep's plan from the ops of a trace, through the patches of a variant. */
#ifndef CLR_REPLAY_WORKER_SWEEP_LOAD_PLAN_H
#define CLR_REPLAY_WORKER_SWEEP_LOAD_PLAN_H

#include "graph/passes/plan.h"
#include "graph/resolve/ops.h"
#include "points/measure.h"
#include "replay/worker/sweep/variant.h"

/* Also gives the measures their sizes, and the recorded bytes that they need. Without --open-loop,
 * it fails if the host may have fed a measured output from a patched one. *refused says that a
 * failure is of that kind, or that the trace has something that no sweep can run. The filter gets
 * each op after the patches. */
int clr_load_plan(struct clr_plan *plan, struct clr_ops *ops, const struct clr_variants *variants,
                  const struct clr_variant *variant, struct clr_filter filter, bool *refused,
                  struct clr_error *err);

#endif

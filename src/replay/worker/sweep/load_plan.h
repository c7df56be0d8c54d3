/* Reads a trace into a sweep's plan, through its patches. */
#ifndef CLR_REPLAY_WORKER_SWEEP_LOAD_PLAN_H
#define CLR_REPLAY_WORKER_SWEEP_LOAD_PLAN_H

#include "graph/passes/plan.h"
#include "points/measure.h"
#include "replay/worker/sweep/variant.h"

/* Also gives the measures their sizes, and the recorded bytes that they need. Unless `open_loop`,
 * fails if the host may have fed a measured output from a patched one. *refused says that a failure
 * is of that kind, or that the trace has something that no sweep can run. The filter gets each op
 * after the patches. */
int clr_load_plan(struct clr_plan *plan, struct clr_reader *reader,
                  const struct clr_variant *variant, struct clr_filter filter, bool open_loop,
                  bool *refused, struct clr_error *err);

#endif

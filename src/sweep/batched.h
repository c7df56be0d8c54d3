/* The batched executor: many points in each launch. */
#ifndef CLR_SWEEP_BATCHED_H
#define CLR_SWEEP_BATCHED_H

#include "sweep/stage.h"

/* Returns 1 once the sink has had all points, or -1. Returns 0, with the reason in `err` and
 * nothing given to the sink, if the sweep cannot be batched or, unless `insist`, would not gain. */
int clr_run_batched(const struct clr_stage *stage, uint64_t begin, uint64_t end, bool insist,
                    struct clr_point_sink sink, struct clr_error *err);

#endif

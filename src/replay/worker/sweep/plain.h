/* The plain executor: one pass over the body for each point, with several points in the queue. */
#ifndef CLR_REPLAY_WORKER_SWEEP_PLAIN_H
#define CLR_REPLAY_WORKER_SWEEP_PLAIN_H

#include "replay/worker/sweep/prepared_plan.h"

/* A point that the driver refuses goes to the sink as failed. Any other fault fails the call. */
int clr_run_plain(const struct clr_prepared_plan *prepared, struct clr_points points,
                  struct clr_point_sink sink, struct clr_error *err);

#endif

/* The times of a point, from the events of the timed launches. */
#ifndef CLR_REPLAY_WORKER_SWEEP_TIMING_H
#define CLR_REPLAY_WORKER_SWEEP_TIMING_H

#include "replay/worker/sweep/prepared_plan.h"

struct clr_timing;

/* NULL if nothing is timed. Call it before the plan's executor has run anything. */
struct clr_timing *clr_timing_new(const struct clr_prepared_plan *prepared, const GArray *measures,
                                  const struct clr_sweep_settings *settings);
void clr_timing_free(struct clr_timing *timing);

/* How often a point runs. */
size_t clr_timing_runs(const struct clr_timing *timing);

/* After each of those runs is enqueued: waits for it. */
int clr_timing_take(struct clr_timing *timing, size_t run, struct clr_error *err);

/* After the last run: gives the result its times. */
void clr_timing_report(struct clr_timing *timing, struct clr_result *result);

#endif

/* Decides which outputs of a plan the device measures. */
#ifndef CLR_REPLAY_WORKER_SWEEP_MEASURE_PLACE_H
#define CLR_REPLAY_WORKER_SWEEP_MEASURE_PLACE_H

#include "replay/worker/sweep/prepared_plan.h"

/* Call these only while no point is queued or waits to be measured. `expected` is about how many
 * points the plan will run. */

/* Moves the measures of an output to the device where that gains, once a trial with one of `points`
 * has given the host's values. Only a fault of the device fails it. */
int clr_place_measures(struct clr_prepared_plan *prepared, GArray *measures,
                       struct clr_points points, uint64_t expected, bool may_batch,
                       struct clr_error *err);

/* For a plan that will not be batched: gives back to the host what gains only in a batch, and lets
 * the device check the guards where that gains. */
void clr_place_for_plain(struct clr_prepared_plan *prepared, GArray *measures, uint64_t expected);

#endif

/* What follows when a point may have gone out of bounds: the repair, and the search for the cause.
 */
#ifndef CLR_REPLAY_WORKER_SWEEP_OUT_OF_BOUNDS_H
#define CLR_REPLAY_WORKER_SWEEP_OUT_OF_BOUNDS_H

#include "replay/worker/sweep/prepared_plan.h"

/* A digest of the memory that points share and that none of them should change. */
int clr_digest_inputs(const struct clr_prepared_plan *prepared, uint64_t *digest,
                      struct clr_error *err);

/* Turns the error into a fault that ends the worker, as a crash does: a new one finds the point
 * and gives it this status. Returns -1. */
int clr_fail_worker(const struct clr_prepared_plan *prepared, struct clr_error *err);

/* Mends the guards. *damage keeps what it has, or else gets what they showed. Ends the worker in
 * that way if the stores may have spoilt any other memory. */
int clr_repair_guards(const struct clr_prepared_plan *prepared, struct clr_damage *damage,
                      struct clr_error *err);

/* Ends the worker in that way unless the shared memory is as the prologue left it. What the
 * measures keep on the device is made anew. */
int clr_check_inputs(const struct clr_prepared_plan *prepared, struct clr_error *err);

/* Both are for the point whose values the body has, on a plan that has been repaired, and may run
 * it again. They give a status to free. The second is for a point whose outputs differed between
 * its two runs, and gives NULL if they do so whatever the guards hold, as with a race. */
int clr_explain_store(const struct clr_prepared_plan *prepared, struct clr_damage damage,
                      char **status, struct clr_error *err);
int clr_explain_difference(const struct clr_prepared_plan *prepared, char **status,
                           struct clr_error *err);

#endif

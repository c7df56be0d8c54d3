/* The batched executor: decides whether batches gain, and checks them against the plain one. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCHED_H
#define CLR_REPLAY_WORKER_SWEEP_BATCHED_H

#include "replay/worker/sweep/row_sender.h"

struct clr_batched;

/* Tries a first batch of `points`, of about `expected` in all. Returns 1 with the executor; 0, with
 * the reason in `err`, if the sweep cannot be batched or, unless `insist`, would not gain; or -1.
 */
int clr_batched_new(struct clr_batched **batched, const struct clr_prepared_plan *prepared,
                    struct clr_points points, uint64_t expected, bool insist,
                    struct clr_error *err);
void clr_batched_free(struct clr_batched *batched);

/* First for those same points. Returns as that does, and takes the points that have rows off the
 * list. */
int clr_run_batched(struct clr_batched *batched, struct clr_points *points,
                    struct clr_row_sender *rows, struct clr_error *err);

#endif

/* The batched executor: decides whether batches gain, and checks them against the plain one. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCHED_H
#define CLR_REPLAY_WORKER_SWEEP_BATCHED_H

#include "replay/worker/sweep/row_sender.h"

struct clr_batched;

enum clr_batch_outcome {
    CLR_BATCH_FAILED = -1,
    CLR_BATCH_WORKS,
    CLR_BATCH_DECLINED, /* The error has the reason, and the plain executor can go on. */
};

/* Tries a first batch of `points`, of about `expected` in all, and sets *batched if that works. It
 * declines if the sweep cannot be batched or, unless `insist`, would not gain. To find that out, it
 * gives the first few points their rows, and takes them off the list. */
enum clr_batch_outcome clr_batched_new(struct clr_batched **batched,
                                       const struct clr_prepared_plan *prepared,
                                       struct clr_points *points, uint64_t expected,
                                       struct clr_row_sender *rows, bool insist,
                                       struct clr_error *err);
void clr_batched_free(struct clr_batched *batched);

/* The first call must be for the points that this leaves. It takes the points that get rows off the
 * list. */
enum clr_batch_outcome clr_run_batched(struct clr_batched *batched, struct clr_points *points,
                                       struct clr_row_sender *rows, struct clr_error *err);

#endif

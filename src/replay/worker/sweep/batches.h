/* Runs points many in each launch: the device works on one batch while the host measures the one
 * before and prepares the next. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCHES_H
#define CLR_REPLAY_WORKER_SWEEP_BATCHES_H

#include "replay/worker/sweep/batch_kernels.h"
#include "replay/worker/sweep/row_sender.h"

enum { CLR_QUEUED_BATCHES = 3 };

struct clr_batches;

/* The kernels must outlive it. NULL, with the reason, if the driver refuses the set-up. */
struct clr_batches *clr_batches_new(const struct clr_prepared_plan *prepared,
                                    struct clr_batch_kernels *kernels, size_t points,
                                    struct clr_error *err);
void clr_batches_free(struct clr_batches *batches);

/* Makes anew all that a store out of bounds may have spoilt in the batches' own memory. Those that
 * were queued must be enqueued again. */
int clr_batches_reset(struct clr_batches *batches, struct clr_error *err);

/* Enqueues up to one batch of points. Batches count from 0, and take the room of earlier ones. */
int clr_batches_enqueue(struct clr_batches *batches, size_t number, struct clr_points points,
                        struct clr_error *err);

/* Waits for that batch. NULL on failure. */
const struct clr_block *clr_batches_collect(struct clr_batches *batches, size_t number,
                                            struct clr_error *err);

#endif

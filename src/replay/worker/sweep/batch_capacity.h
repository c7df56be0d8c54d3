/* The size of a batch. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_CAPACITY_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_CAPACITY_H

#include "replay/worker/sweep/batch_kernels.h"

/* How many points the device's memory and caches suit. Fails, with the reason, below two. */
int clr_batch_capacity(const struct clr_prepared_plan *prepared,
                       const struct clr_batch_kernels *kernels, size_t *points,
                       struct clr_error *err);

#endif

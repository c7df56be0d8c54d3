/* Turns a plan's body into ops that run many points at once. Each per-point allocation is
 * replicated as a whole, so that arguments which alias still do; null and shared buffers stay. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_PLAN_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_PLAN_H

#include "replay/worker/sweep/batch_guards.h"
#include "replay/worker/sweep/batch_kernels.h"

struct clr_batch_plan {
    size_t points;
    GPtrArray *setup;  /* ops to run once */
    GPtrArray *body;   /* ops for each batch */
    GPtrArray *reads;  /* the body's: each gives all points back to back, or one for all */
    GPtrArray *tables; /* by slot: the buffer that takes the batch's values, or NULL */
    struct clr_batch_guards *guards;
};

/* How many points the device's memory and caches suit. Fails, with the reason, below two. */
int clr_batch_capacity(const struct clr_prepared_plan *prepared, size_t *points,
                       struct clr_error *err);

void clr_batch_plan_make(struct clr_batch_plan *batch, const struct clr_prepared_plan *prepared,
                         struct clr_batch_kernels *kernels, size_t points);
void clr_batch_plan_clear(struct clr_batch_plan *batch);

#endif

/* Turns a plan's body into ops that run many points at once. What cannot do so loops over the
 * points, on the same memory. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_PLAN_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_PLAN_H

#include "replay/worker/sweep/batch_kernels.h"
#include "replay/worker/sweep/batch_memory.h"

struct clr_batch_plan {
    const struct clr_prepared_plan *prepared;
    size_t points;
    GPtrArray *setup;  /* ops to run once */
    GPtrArray *body;   /* ops for each batch, which only clr_batch_plan_enqueue can run */
    GHashTable *loops; /* For each MARKER of the body, it has the clr_looped_ops that run there. */
    GPtrArray *reads;  /* the body's: each gives all points back to back, or one for all */
    GPtrArray *tables; /* by slot: the buffer that takes the batch's values, or NULL */
    struct clr_batch_guards *guards;
    struct clr_batch_memory *copies;
};

/* The kernels must be built. */
void clr_batch_plan_make(struct clr_batch_plan *batch, const struct clr_prepared_plan *prepared,
                         struct clr_batch_kernels *kernels, size_t points);
void clr_batch_plan_clear(struct clr_batch_plan *batch);

/* Enqueues the body, with its reads going to `outputs`. `tables` has the host's copy of each table.
 */
int clr_batch_plan_enqueue(const struct clr_batch_plan *batch, const GPtrArray *tables,
                           const GPtrArray *outputs, struct clr_error *err);

#endif

/* The parts of a batch that take more than one command: ops that loop over the points, and launches
 * whose points differ in their local memory. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_LOOPS_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_LOOPS_H

#include "replay/worker/sweep/batch_memory.h"

/* One run of a batch. */
struct clr_batch_run {
    const struct clr_prepared_plan *prepared;
    struct clr_batch_memory *copies;
    size_t points;
    const GPtrArray *tables; /* By slot, it has the host's table of the points' values, or NULL. */
    cl_uint *list;           /* NULL, or the points in the order of their local memory, to free. */
    bool is_refused; /* The device lacks some point's local memory, so no later launch can run. */
};

/* An op of the plan's body that runs for each point, on that point's copies. */
struct clr_looped_op {
    const struct clr_op *op;
    /* A READ is a copy into this buffer, which has the bytes of all points back to back. */
    struct clr_memory *gathered;
};

/* Enqueues all of the struct clr_looped_op for one point, and then for the next. */
int clr_enqueue_loop(struct clr_batch_run *run, const GArray *ops, struct clr_error *err);

/* Enqueues a launch of a rewritten kernel that takes a list of points, once for each row of points
 * with equal local memory. Its range is that of one point, and its local memory has slots. */
int clr_enqueue_by_local_memory(struct clr_batch_run *run, const struct clr_op *op,
                                struct clr_error *err);

#endif

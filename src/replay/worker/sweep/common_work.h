/* Keeps the results of a plan's common work on the device, for the plans of the next values. See
 * graph/passes/plan.h. */
#ifndef CLR_REPLAY_WORKER_SWEEP_COMMON_WORK_H
#define CLR_REPLAY_WORKER_SWEEP_COMMON_WORK_H

#include "graph/passes/plan.h"
#include "replay/engine/executor.h"

/* It starts as zeros. */
struct clr_common_work {
    struct clr_executor *executor;
    GPtrArray *ops; /* the common ops that the executor has run, or NULL */
    /* For the memory that only these ops name, and that is so dropped: 1 + the index of the last.
     */
    GHashTable *last_uses;
    unsigned padded; /* Later plans number their buffers from here: see clr_pad_buffer. */
};

/* Returns the executor for a plan, which it owns. If the work that it has kept is the plan's own
 * common work, that is taken out of the plan. Otherwise the executor is a new one. */
struct clr_executor *clr_common_work_adopt(struct clr_common_work *work, struct clr_plan *plan,
                                           struct clr_device *device, struct clr_reader *reader);

/* Takes the next of the plan's common ops, once it has run. */
void clr_common_work_keep(struct clr_common_work *work, struct clr_op *op);

void clr_common_work_clear(struct clr_common_work *work);

#endif

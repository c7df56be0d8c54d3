/* What all the work of a worker on one sweep shares. */
#ifndef CLR_REPLAY_WORKER_SWEEP_CONTEXT_H
#define CLR_REPLAY_WORKER_SWEEP_CONTEXT_H

#include "graph/resolve/ops.h"
#include "replay/worker/sweep/common_work.h"
#include "replay/worker/sweep/variant.h"

struct clr_sweep_context {
    struct clr_device *device;
    struct clr_reader *reader;
    struct clr_ops *ops;
    struct clr_ops *kept_ops; /* NULL, or for the plans if there are many and `ops` stream */
    struct clr_variants variants;
    size_t columns;                  /* the number of measures in a row */
    struct clr_numbers fatal_trials; /* see markers.h */
    struct clr_common_work common;
    /* By a kernel's name, the microseconds of its first launches in the replay check. */
    GHashTable *first_launches;
    size_t builds_started; /* see clr_build_ahead */
    unsigned logs;         /* how many build logs the user has been shown */
    bool has_hidden_state; /* Some program has variables that its text does not show. */
};

static inline struct clr_ops *clr_ops_for_plans(const struct clr_sweep_context *context)
{
    return context->kept_ops ? context->kept_ops : context->ops;
}

#endif

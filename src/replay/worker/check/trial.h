/* One replay in an experiment, with a wait after each command. It keeps a digest of each output,
 * without the padding in vectors and structs. */
#ifndef CLR_REPLAY_WORKER_CHECK_TRIAL_H
#define CLR_REPLAY_WORKER_CHECK_TRIAL_H

#include "replay/engine/executor.h"
#include "replay/worker/check/findings.h"

struct clr_trial {
    struct clr_inspection *inspection;
    unsigned char filler;

    /* Both may be NULL. The first runs each op in place of clr_trial_execute; the second is a
     * route's. */
    int (*execute)(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err);
    int (*observe)(void *trial, struct clr_resolver *resolver, const struct clr_record *record,
                   struct clr_error *err);
    void *context;
    size_t keep; /* 1 + the number of an output to keep */

    struct clr_executor *executor;
    GArray *digests; /* by output */
    struct clr_output *kept;
};

/* Clear it even after a failure. */
int clr_trial_run(struct clr_trial *trial, struct clr_error *err);
void clr_trial_clear(struct clr_trial *trial);

int clr_trial_execute(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err);

/* Leaves out of later comparisons the outputs in which a repeat differs. */
void clr_trial_forget_unstable(struct clr_trial *trial, const struct clr_trial *repeat);

/* Whether any output is left to compare. */
bool clr_trial_has_output(const struct clr_trial *trial);

/* 1 + the number of the first output that differs; 0 if none does. */
size_t clr_trial_difference(const struct clr_trial *one, const struct clr_trial *other);

#endif

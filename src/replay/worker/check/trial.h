/* One replay in an experiment, with a wait after each command. It keeps a digest of each output,
 * without the padding in vectors and structs. */
#ifndef CLR_REPLAY_WORKER_CHECK_TRIAL_H
#define CLR_REPLAY_WORKER_CHECK_TRIAL_H

#include "replay/engine/playback.h"
#include "replay/worker/check/findings.h"

struct clr_trial {
    struct clr_inspection *inspection;
    unsigned char filler;

    /* Each of these may be empty. The hooks are called around each op. */
    struct clr_filter filter;
    int (*before)(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err);
    int (*after)(struct clr_trial *trial, const struct clr_op *op, struct clr_error *err);
    void *context;
    const size_t *keep; /* This is the number of an output to keep. */

    struct clr_executor *executor;
    GArray *digests; /* These are by output. */
    struct clr_output *kept;
    unsigned char *kept_bytes;
};

/* Clear it even after a failure. */
int clr_trial_run(struct clr_trial *trial, struct clr_error *err);
void clr_trial_clear(struct clr_trial *trial);

/* Leaves out of later comparisons the outputs in which a repeat differs. */
void clr_trial_forget_unstable(struct clr_trial *trial, const struct clr_trial *repeat);

/* Whether any output is left to compare. */
bool clr_trial_has_output(const struct clr_trial *trial);

/* Whether any output differs. Unless `first` is NULL, it gets the number of the first that does. */
bool clr_trials_differ(const struct clr_trial *one, const struct clr_trial *other, size_t *first);

#endif
